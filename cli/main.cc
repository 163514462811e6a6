// The command line of `ikada`: which words lead to which of cli/commands.h.

#include "cli/command_line.h"
#include "cli/commands.h"
#include "cli/data.h"
#include "cli/rescue.h"
#include "cli/sql_url.h"
#include "cli/text.h"

namespace ikada::cli {
namespace {

// Where the parser leaves what it reads.
struct Arguments {
  ClientOptions client;
  NewCluster cluster;
  NewMember member;
  std::string key;
  std::string value;
  std::string address;
  NodeId node;
  NodeId other_node;
  std::optional<size_t> shard;
  std::optional<std::string> sought_key;
  bool dry_run = false;
  std::string role;
  bool read_only = false;
  bool raw = false;
  std::string path;
  std::string request_id;
  Selection keys;
  bool all_keys = false;
  ScanOptions scan;
  RescueOptions rescue;

  WriteOptions write() const { return {.id = request_id}; }
};

const CLI::Range kNodeIds(1U, std::numeric_limits<uint32_t>::max());
const CLI::Range kShardNumbers(size_t{0}, kMaxShards - 1);
const CLI::Validator kNotEmpty(
    [](const std::string& word) { return word.empty() ? "must not be empty" : ""; }, "");

void add_client_options(CLI::App& app, ClientOptions& options) {
  app.add_option("--config", options.config, "The cluster's client.toml or admin.toml")
      ->envname("IKADA_CONFIG")
      ->type_name("FILE");
  app.add_flag("--json", options.json, "Print JSON");
  const auto set_timeout = [&options](double seconds) {
    options.timeout = seconds_of("--timeout", seconds);
  };
  app.add_option_function<double>("--timeout", set_timeout, "How long to keep trying")
      ->type_name("SECONDS");
  app.add_option("--from", options.read.from, "The node that answers a read")
      ->type_name("NODE")
      ->check(kNodeIds.description(""));
}

// A new member takes the cluster-wide options from the cluster, so only a new cluster has those.
void add_node_flags(CLI::App& command, NodeFlags& flags, bool cluster_wide_too) {
  for (const NodeOption& option : node_options()) {
    if (option.scope == NodeOption::Scope::kCluster && !cluster_wide_too) continue;
    const std::string flag(option.flag);
    const std::string comment(option.comment);
    if (const auto* usual = std::get_if<bool>(&option.example)) {
      const auto flip = [&flags, &option, usual] {
        flags[option.name] = {*usual ? "false" : "true"};
      };
      command.add_flag_callback(flag, flip, comment)->group("Settings for node.toml");
    } else {
      command.add_option(flag, comment)
          ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)
          ->each([&flags, &option](const std::string& word) { flags[option.name].push_back(word); })
          ->type_name(std::holds_alternative<int64_t>(option.example) ? "N" : "TEXT")
          ->group("Settings for node.toml");
    }
  }
}

// The cluster checks them against its nodes, and says why they are impossible.
void add_counts(CLI::App& command, NewCluster& cluster) {
  const CLI::Validator unsigned_number(
      [](const std::string& word) { return parse_integer(word) >= 0 ? "" : "must be a count"; },
      "");
  command
      .add_option("--shards", cluster.shards,
                  fmt::format("How many shards, from 1 to {}", kMaxShards))
      ->check(unsigned_number);
  command
      .add_option("--replicas", cluster.replicas,
                  "Voters of each shard: one on every node unless given")
      ->check(unsigned_number);
}

void add_cluster_options(CLI::App& command, NewCluster& cluster) {
  command.add_option("DIR", cluster.folder, "The cluster's folder")->required()->check(kNotEmpty);
  add_counts(command, cluster);
  add_node_flags(command, cluster.flags, true);
}

void add_addresses(CLI::App& command, NewCluster& cluster,
                   const std::string& otherwise = "three on loopback") {
  command.add_option("--node", cluster.addresses, "A node; without any, " + otherwise)
      ->type_name("IP:PORT")
      ->allow_extra_args(false);
}

void add_node_commands(CLI::App& app, NewCluster& cluster) {
  CLI::App* command = app.add_subcommand("init", "Write the folders of a new cluster");
  add_cluster_options(*command, cluster);
  add_addresses(*command, cluster);
  command->callback([&] { init(cluster); });

  command = app.add_subcommand("serve", "Run one node in the foreground");
  command->add_option("FOLDER", cluster.folder, "The node's folder, such as DIR/node1")->required();
  command->callback([&] { serve(cluster.folder); });

  command = app.add_subcommand("dev", "Run a whole cluster on this machine, until Ctrl-C");
  add_cluster_options(*command, cluster);
  command->add_option("--nodes", cluster.nodes, "How many nodes: 3 unless given")
      ->check(CLI::Range(size_t{1}, kMaxNodes));
  command->add_option("--port", cluster.port, "Their UDP port: 7400 unless given")
      ->check(CLI::Range(1, 65'535));
  command->add_flag("--dpdk", cluster.virtual_network, "Use DPDK on a virtual network, as root");
  command->add_flag_callback(
      "--memif", [&] { cluster.memif = cluster.virtual_network = true; },
      "The same, with shared memory between the nodes and to ikada-bench");
  command->callback([&] { dev(cluster); });
}

void add_doctor_command(CLI::App& app, Arguments& args) {
  CLI::App* command =
      app.add_subcommand("doctor", "Check this machine for a node; changes nothing");
  command->add_option("FOLDER", args.path, "The node's folder, such as DIR/node1")->required();
  command->add_flag("--json", args.client.json, "Print JSON");
  command->callback([&] { run_doctor(args.path, args.client.json); });
}

CLI::App* add_client_command(CLI::App& parent, const char* name, const char* description,
                             std::function<void()> run) {
  return parent.add_subcommand(name, description)
      ->fallthrough()
      ->footer("Also takes --config, --json, --timeout and --from; see `ikada --help`.")
      ->callback(std::move(run));
}

CLI::App* with_key(CLI::App* command, std::string& key) {
  command->add_option("KEY", key, "Put -- before one that starts with a dash")->required();
  return command;
}

CLI::App* with_selection(CLI::App* command, Selection& keys) {
  command->add_option("PREFIX", keys.prefix, "Only the keys that start with this");
  command->add_option("--begin", keys.bounds.begin, "Only this key and those after it");
  command->add_option("--end", keys.bounds.end, "Only the keys before this one");
  return command;
}

CLI::App* with_file(CLI::App* command, std::string& path) {
  command->add_option("FILE", path, "The file, or - for standard input")->required();
  return command;
}

void add_write_commands(CLI::App& app, Arguments& args) {
  const auto writer = [&](const char* name, const char* description, std::function<void()> run) {
    CLI::App* command = add_client_command(app, name, description, std::move(run));
    command->add_option("--id", args.request_id, "A name for this write: a repeat changes nothing")
        ->check(kNotEmpty);
    return command;
  };
  const auto run_put = [&] { put(args.client, args.key, args.value, args.write()); };
  with_key(writer("put", "Set a key's value", run_put), args.key)
      ->add_option("VALUE", args.value, "The value, or - for standard input")
      ->required();
  const auto run_del = [&] { del(args.client, args.key, args.write()); };
  with_key(writer("del", "Delete a key", run_del), args.key);
  const auto run_add = [&] { add(args.client, args.key, args.value, args.write()); };
  with_key(writer("add", "Add to a number and print the sum", run_add), args.key)
      ->add_option("N", args.value, "A whole number, which may be negative")
      ->required();
  const auto run_range = [&] { del_range(args.client, args.keys, args.all_keys, args.write()); };
  with_selection(writer("del-range", "Delete many keys at once", run_range), args.keys)
      ->add_flag("--all", args.all_keys, "Every key");
  const auto run_txn = [&] { txn(args.client, args.path, args.write()); };
  with_file(writer("txn", "Run a transaction that is written in JSON", run_txn), args.path);
  const auto run_load = [&] { load(args.client, args.path); };
  with_file(add_client_command(app, "load", "Write the rows of a dump", run_load), args.path);
}

void add_read_commands(CLI::App& app, Arguments& args) {
  const auto reader = [&](const char* name, const char* description, std::function<void()> run) {
    CLI::App* command = add_client_command(app, name, description, std::move(run));
    command->add_flag("--stale", args.client.read.stale,
                      "Accept old data; works without a majority");
    return command;
  };
  const auto run_get = [&] { get(args.client, args.key, args.raw); };
  with_key(reader("get", "Print a value", run_get), args.key)
      ->add_flag("--raw", args.raw, "Print no newline after the value");
  const auto run_dump = [&] { dump(args.client, args.keys); };
  with_selection(reader("dump", "Print one snapshot as JSON Lines", run_dump), args.keys);

  const auto run_scan = [&] { scan(args.client, args.keys, args.scan); };
  CLI::App* scanner = reader("scan", "Print keys and values, in key order", run_scan);
  with_selection(scanner, args.keys)->add_flag("--reverse", args.scan.reverse, "Last key first");
  const auto set_limit = [&](const std::string& word) {
    const int64_t limit = parse_integer(word).value_or(-1);
    if (limit < 0) refuse("--limit must be a whole number, 0 or more");
    args.scan.limit = limit;
  };
  scanner->add_option_function<std::string>("--limit", set_limit, "At most this many keys")
      ->type_name("N");
}

CLI::App* with_node(CLI::App* command, NodeId& node, const char* name = "NODE") {
  command->add_option(name, node.value, "A node's id")->required()->check(kNodeIds.description(""));
  return command;
}

void add_member_commands(CLI::App& app, Arguments& args) {
  CLI::App& member = *add_client_command(app, "member", "List and change the nodes", {});
  member.require_subcommand(1);
  add_client_command(member, "list", "Print the members", [&] { list_members(args.client); });

  const auto admit = [&] { add_member(args.client, args.member); };
  CLI::App* adder = add_client_command(member, "add", "Prepare a new node and take it in", admit);
  adder->add_option("ADDRESS", args.member.address, "IP:PORT")->required()->check(kNotEmpty);
  adder->add_flag("--learner", args.member.learner, "Give it the data, but no vote");
  CLI::App* replacer = add_client_command(member, "replace", "Swap a node for a new one", admit);
  with_node(replacer, args.member.replaces)
      ->add_option("ADDRESS", args.member.address, "IP:PORT; the old node's unless given");
  for (CLI::App* command : {adder, replacer}) {
    command->add_option("--dir", args.member.folder, "Where to write the new node's folder");
    add_node_flags(*command, args.member.flags, false);
  }

  const auto remove = [&] { remove_member(args.client, args.node); };
  with_node(add_client_command(member, "remove", "Take a node out", remove), args.node);
  const auto move = [&] { move_member(args.client, args.node, args.address); };
  with_node(add_client_command(member, "move", "Change a node's address", move), args.node)
      ->add_option("ADDRESS", args.address, "Its new IP:PORT")
      ->required();
}

void add_shard_commands(CLI::App& app, Arguments& args) {
  CLI::App& shard =
      *add_client_command(app, "shard", "List the shards and move their replicas", {});
  shard.require_subcommand(1);
  const auto list = [&] { list_shards(args.client, args.sought_key); };
  add_client_command(shard, "list", "Print who leads and holds each shard", list)
      ->add_option_function<std::string>(
          "--key", [&](const std::string& key) { args.sought_key = key; }, "Only this key's shard");

  const auto move = [&] { move_shard(args.client, *args.shard, args.node, args.other_node); };
  CLI::App* mover = add_client_command(shard, "move", "Move one replica to another node", move);
  mover->add_option("SHARD", args.shard, "A shard's number")->required()->check(kShardNumbers);
  with_node(with_node(mover, args.node, "FROM"), args.other_node, "TO");

  const auto level = [&] { rebalance(args.client, args.cluster.replicas, args.dry_run); };
  CLI::App* leveller = add_client_command(shard, "rebalance", "Spread the replicas evenly", level);
  leveller->add_option("--replicas", args.cluster.replicas, "Also change the voters of each shard")
      ->check(CLI::Range(size_t{1}, kMaxVoters));
  leveller->add_flag("--dry-run", args.dry_run, "Only print the moves");
}

void add_key_commands(CLI::App& app, Arguments& args) {
  add_client_command(app, "client-config", "Print current settings for a client", [&] {
    client_config(args.client, args.read_only);
  })->add_flag("--read-only", args.read_only, "With a key that cannot write");

  CLI::App& key = *app.add_subcommand("key", "Rotate a key: add, switch, withdraw");
  key.require_subcommand(1);
  const auto add_step = [&](const char* name, const char* description, auto step) {
    CLI::App* command = key.add_subcommand(name, description);
    command->add_option("DIR", args.cluster.folder, "The cluster's folder")->required();
    command->add_option("ROLE", args.role, "peer, admin, read-write or read-only")->required();
    command->callback([&args, step] { step(args.cluster.folder, args.role); });
  };
  add_step("add", "Make a second key, valid beside the first", add_key);
  add_step("switch", "Put the second key to use", switch_key);
  add_step("withdraw", "End the key that is not in use", withdraw_key);
}

void add_admin_commands(CLI::App& app, Arguments& args) {
  add_client_command(app, "status", "Show how every node is doing", [&] { status(args.client); });
  add_client_command(app, "verify", "Compare the replicas' contents", [&] { verify(args.client); });
  add_client_command(app, "sql-url", "Print a URL for psql", [&] { sql_url(args.client); });
  add_member_commands(app, args);
  add_shard_commands(app, args);
  add_key_commands(app, args);

  CLI::App& leader = *add_client_command(app, "leader", "Choose the leader", {});
  leader.require_subcommand(1);
  const auto transfer = [&] { transfer_leadership(args.client, args.node, args.shard); };
  with_node(add_client_command(leader, "transfer", "Make a node the leader", transfer), args.node)
      ->add_option("--shard", args.shard, "Of this shard, and not of all in which it votes")
      ->check(kShardNumbers);
}

void add_rescue_commands(CLI::App& app, Arguments& args) {
  RescueOptions& options = args.rescue;
  CLI::App* command = add_client_command(app, "backup", "Write a backup, or check one", [&] {
    options.check ? check_backup(options.file, args.client.json) : backup(args.client, options);
  });
  command->add_option("FILE", options.file, "The backup, or - for a pipe")
      ->required()
      ->check(kNotEmpty);
  command->add_flag("--check", options.check, "Read FILE and check it; needs no cluster")
      ->excludes(command->add_flag("--overwrite", options.overwrite, "Replace FILE if it exists"));
  command->add_flag("--stale", args.client.read.stale, "Accept old data; works without a majority");

  command = app.add_subcommand("restore", "Make a new cluster from a backup");
  command->add_option("FILE", options.file, "The backup")->required();
  add_cluster_options(*command, args.cluster);
  add_addresses(*command, args.cluster);
  command->callback([&] { restore(options.file, args.cluster); });

  command = app.add_subcommand("recover", "Make a new cluster from the survivors of a lost one");
  command->add_option("FOLDER", options.folders, "Each stopped survivor's folder")->required();
  command->add_option("--into", args.cluster.folder, "The new cluster's folder")
      ->type_name("DIR")
      ->required()
      ->check(kNotEmpty);
  add_addresses(*command, args.cluster, "one at each survivor's address");
  command->add_flag("--yes", options.yes, "Do not ask");
  add_counts(*command, args.cluster);
  add_node_flags(*command, args.cluster.flags, true);
  command->callback([&] { recover(options, args.cluster); });

  command = app.add_subcommand("inspect", "Print and check a stopped node's files");
  command->add_option("FOLDER", options.folders, "The node's folder")->required()->expected(1);
  command->add_option("--shard", options.shard, "Only this shard's")->check(kShardNumbers);
  CLI::Option* entries = command->add_flag("--entries", options.entries, "List the log's entries");
  CLI::Option* keys = command->add_flag("--keys", options.keys, "List the checkpoint's keys");
  command->add_flag("--json", args.client.json, "Print JSON")
      ->excludes(entries, keys->excludes(entries));
  command->callback([&] { inspect(options, args.client.json); });
}

void parse_and_run(int argc, char** argv) {
  Arguments args;
  CLI::App app("Ikada, a replicated key-value store. To try it: ikada dev DIR", "ikada");
  app.set_version_flag("--version", "ikada " IKADA_VERSION);
  app.require_subcommand(0, 1);
  add_client_options(app, args.client);
  add_node_commands(app, args.cluster);
  add_doctor_command(app, args);
  add_write_commands(app, args);
  add_read_commands(app, args);
  add_admin_commands(app, args);
  add_rescue_commands(app, args);
  if (parse_command_line(app, argc, argv) && app.get_subcommands().empty()) {
    refuse("name a command\n\n" + app.help());
  }
}

}  // namespace
}  // namespace ikada::cli

int main(int argc, char** argv) {
  return ikada::cli::run_program("ikada", [&] { ikada::cli::parse_and_run(argc, argv); });
}
