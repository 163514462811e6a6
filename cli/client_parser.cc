#include "cli/data.h"
#include "cli/parser.h"
#include "cli/rescue.h"
#include "cli/sql_url.h"

namespace ikada::cli {
namespace {

// Where the parser leaves what it reads.
struct ClientArguments {
  ClientOptions client;

  std::string key;
  std::string value;
  std::string path;
  std::string request_id;
  Selection keys;
  bool all_keys = false;
  ScanOptions scan;
  bool raw = false;

  NewMember member;
  std::string address;
  NodeId node;
  NodeId other_node;
  std::optional<size_t> shard;
  std::optional<std::string> sought_key;
  std::optional<size_t> replicas;
  bool dry_run = false;
  bool read_only = false;

  bool check = false;
  bool overwrite = false;

  WriteOptions write() const { return {.id = request_id}; }
};

CLI::Validator node_id() { return whole_number(1, UINT32_MAX); }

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
      ->transform(node_id());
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

CLI::App* with_stale(CLI::App* command, ReadOptions& read) {
  command->add_flag("--stale", read.stale, "Accept old data; works without a majority");
  return command;
}

CLI::App* with_file(CLI::App* command, std::string& path) {
  command->add_option("FILE", path, "The file, or - for standard input")->required();
  return command;
}

void add_write_commands(CLI::App& app, ClientArguments& args) {
  const auto writer = [&](const char* name, const char* description, std::function<void()> run) {
    CLI::App* command = add_client_command(app, name, description, std::move(run));
    command->add_option("--id", args.request_id, "A name for this write: a repeat changes nothing")
        ->check(not_empty());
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

void add_read_commands(CLI::App& app, ClientArguments& args) {
  const auto reader = [&](const char* name, const char* description, std::function<void()> run) {
    return with_stale(add_client_command(app, name, description, std::move(run)), args.client.read);
  };
  const auto run_get = [&] { get(args.client, args.key, args.raw); };
  with_key(reader("get", "Print a value", run_get), args.key)
      ->add_flag("--raw", args.raw, "Print no newline after the value");
  const auto run_dump = [&] { dump(args.client, args.keys); };
  with_selection(reader("dump", "Print one snapshot as JSON Lines", run_dump), args.keys);

  const auto run_scan = [&] { scan(args.client, args.keys, args.scan); };
  CLI::App* scanner = reader("scan", "Print keys and values, in key order", run_scan);
  with_selection(scanner, args.keys)->add_flag("--reverse", args.scan.reverse, "Last key first");
  scanner->add_option("--limit", args.scan.limit, "At most this many keys")
      ->transform(whole_number())
      ->type_name("N");
}

CLI::App* with_node(CLI::App* command, NodeId& node, const char* name = "NODE") {
  command->add_option(name, node.value, "A node's id")->required()->transform(node_id());
  return command;
}

void add_member_commands(CLI::App& app, ClientArguments& args) {
  CLI::App& member = *add_client_command(app, "member", "List and change the nodes", {});
  member.require_subcommand(1);
  add_client_command(member, "list", "Print the members", [&] { list_members(args.client); });

  const auto admit = [&] { add_member(args.client, args.member); };
  CLI::App* adder = add_client_command(member, "add", "Prepare a new node and take it in", admit);
  adder->add_option("ADDRESS", args.member.address, "IP:PORT")->required()->check(not_empty());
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

void add_shard_commands(CLI::App& app, ClientArguments& args) {
  CLI::App& shard =
      *add_client_command(app, "shard", "List the shards and move their replicas", {});
  shard.require_subcommand(1);
  const auto list = [&] { list_shards(args.client, args.sought_key); };
  add_client_command(shard, "list", "Print who leads and holds each shard", list)
      ->add_option_function<std::string>(
          "--key", [&](const std::string& key) { args.sought_key = key; }, "Only this key's shard");

  const auto move = [&] { move_shard(args.client, *args.shard, args.node, args.other_node); };
  CLI::App* mover = add_client_command(shard, "move", "Move one replica to another node", move);
  mover->add_option("SHARD", args.shard, "A shard's number")->required()->transform(shard_number());
  with_node(with_node(mover, args.node, "FROM"), args.other_node, "TO");

  const auto level = [&] { rebalance(args.client, args.replicas, args.dry_run); };
  CLI::App* leveller = add_client_command(shard, "rebalance", "Spread the replicas evenly", level);
  leveller->add_option("--replicas", args.replicas, "Also change the voters of each shard")
      ->transform(whole_number(1, kMaxVoters));
  leveller->add_flag("--dry-run", args.dry_run, "Only print the moves");
}

void add_cluster_commands(CLI::App& app, ClientArguments& args) {
  add_client_command(app, "status", "Show how every node is doing", [&] { status(args.client); });
  add_client_command(app, "verify", "Compare the replicas' contents", [&] { verify(args.client); });
  add_client_command(app, "sql-url", "Print a URL for psql", [&] { sql_url(args.client); });
  add_member_commands(app, args);
  add_shard_commands(app, args);

  CLI::App& leader = *add_client_command(app, "leader", "Choose the leader", {});
  leader.require_subcommand(1);
  const auto transfer = [&] { transfer_leadership(args.client, args.node, args.shard); };
  with_node(add_client_command(leader, "transfer", "Make a node the leader", transfer), args.node)
      ->add_option("--shard", args.shard, "Of this shard, and not of all in which it votes")
      ->transform(shard_number());

  add_client_command(app, "client-config", "Print current settings for a client", [&] {
    client_config(args.client, args.read_only);
  })->add_flag("--read-only", args.read_only, "With a key that cannot write");
}

void add_backup_command(CLI::App& app, ClientArguments& args) {
  CLI::App* command = add_client_command(app, "backup", "Write a backup, or check one", [&] {
    args.check ? check_backup(args.path, args.client.json)
               : backup(args.client, args.path, args.overwrite);
  });
  command->add_option("FILE", args.path, "The backup, or - for a pipe")
      ->required()
      ->check(not_empty());
  command->add_flag("--check", args.check, "Read FILE and check it; needs no cluster")
      ->excludes(command->add_flag("--overwrite", args.overwrite, "Replace FILE if it exists"));
  with_stale(command, args.client.read);
}

}  // namespace

void add_client_commands(CLI::App& app) {
  static ClientArguments args;
  add_client_options(app, args.client);
  add_under(app, kDataGroup, [&] {
    add_write_commands(app, args);
    add_read_commands(app, args);
  });
  add_under(app, kClusterGroup, [&] { add_cluster_commands(app, args); });
  add_under(app, kRescueGroup, [&] { add_backup_command(app, args); });
}

}  // namespace ikada::cli
