// The command line of `ikada`: which words lead to which of cli/commands.h.

#include "cli/command_line.h"
#include "cli/commands.h"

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
  bool raw = false;
};

const CLI::Range kNodeIds(1U, std::numeric_limits<uint32_t>::max());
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

void add_cluster_options(CLI::App& command, NewCluster& cluster) {
  command.add_option("DIR", cluster.folder, "The cluster's folder")->required()->check(kNotEmpty);
  command.add_option("--shards", cluster.shards, "How many shards: 1 in this version");
  add_node_flags(command, cluster.flags, true);
}

void add_node_commands(CLI::App& app, NewCluster& cluster) {
  CLI::App* command = app.add_subcommand("init", "Write the folders of a new cluster");
  add_cluster_options(*command, cluster);
  command->add_option("--node", cluster.addresses, "A node; without any, three on loopback")
      ->type_name("IP:PORT")
      ->allow_extra_args(false);
  command->add_option("--replicas", cluster.replicas, "Copies of a shard: one on every node");
  command->callback([&] { init(cluster); });

  command = app.add_subcommand("serve", "Run one node in the foreground");
  command->add_option("FOLDER", cluster.folder, "The node's folder, such as DIR/node1")->required();
  command->callback([&] { serve(cluster.folder); });

  command = app.add_subcommand("dev", "Run a whole cluster on this machine, until Ctrl-C");
  add_cluster_options(*command, cluster);
  command->add_option("--nodes", cluster.nodes, "How many nodes: 3 unless given")
      ->check(CLI::Range(size_t{1}, kMaxVoters));
  command->add_option("--port", cluster.port, "Their UDP port: 7400 unless given")
      ->check(CLI::Range(1, 65'535));
  command->add_flag("--dpdk", cluster.virtual_network, "Use DPDK on a virtual network, as root");
  command->callback([&] { dev(cluster); });
}

CLI::App* add_client_command(CLI::App& parent, const char* name, const char* description,
                             std::function<void()> run) {
  return parent.add_subcommand(name, description)
      ->fallthrough()
      ->footer("Also takes --config, --json, --timeout and --from; see `ikada --help`.")
      ->callback(std::move(run));
}

void add_data_commands(CLI::App& app, Arguments& args) {
  const auto keyed = [&](const char* name, const char* description, std::function<void()> run) {
    CLI::App* command = add_client_command(app, name, description, std::move(run));
    command->add_option("KEY", args.key, "Put -- before one that starts with a dash")->required();
    return command;
  };
  keyed("put", "Set a key's value", [&] { put(args.client, args.key, args.value); })
      ->add_option("VALUE", args.value, "The value, or - for standard input")
      ->required();
  CLI::App* getter = keyed("get", "Print a value", [&] { get(args.client, args.key, args.raw); });
  getter->add_flag("--raw", args.raw, "Print no newline after the value");
  keyed("del", "Delete a key", [&] { del(args.client, args.key); });
  keyed("add", "Add to a number and print the sum", [&] { add(args.client, args.key, args.value); })
      ->add_option("N", args.value, "A whole number, which may be negative")
      ->required();
  CLI::App* scanner = add_client_command(app, "scan", "Print keys and values, in key order",
                                         [&] { scan(args.client, args.key); });
  scanner->add_option("PREFIX", args.key, "Only the keys that start with this");
  for (CLI::App* reader : {getter, scanner}) {
    reader->add_flag("--stale", args.client.read.stale,
                     "Accept old data; works without a majority");
  }
}

CLI::App* with_node(CLI::App* command, NodeId& node) {
  command->add_option("NODE", node.value, "A node's id")
      ->required()
      ->check(kNodeIds.description(""));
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

void add_admin_commands(CLI::App& app, Arguments& args) {
  add_client_command(app, "status", "Show how every node is doing", [&] { status(args.client); });
  add_client_command(app, "verify", "Compare the replicas' contents", [&] { verify(args.client); });
  add_member_commands(app, args);

  CLI::App& leader = *add_client_command(app, "leader", "Choose the leader", {});
  leader.require_subcommand(1);
  const auto transfer = [&] { transfer_leadership(args.client, args.node); };
  with_node(add_client_command(leader, "transfer", "Make a node the leader", transfer), args.node);
}

void parse_and_run(int argc, char** argv) {
  Arguments args;
  CLI::App app("Ikada, a replicated key-value store. To try it: ikada dev DIR", "ikada");
  app.set_version_flag("--version", "ikada " IKADA_VERSION);
  app.require_subcommand(0, 1);
  add_client_options(app, args.client);
  add_node_commands(app, args.cluster);
  add_data_commands(app, args);
  add_admin_commands(app, args);
  if (parse_command_line(app, argc, argv) && app.get_subcommands().empty()) {
    refuse("name a command\n\n" + app.help());
  }
}

}  // namespace
}  // namespace ikada::cli

int main(int argc, char** argv) {
  return ikada::cli::run_program("ikada", [&] { ikada::cli::parse_and_run(argc, argv); });
}
