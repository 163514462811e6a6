#include "cli/parser.h"
#include "cli/rescue.h"
#include "cli/text.h"

namespace ikada::cli {
namespace {

// Where the parser leaves what it reads.
struct FolderArguments {
  NewCluster cluster;
  std::filesystem::path folder;
  bool json = false;
  std::string role;
  std::string backup;
  std::vector<std::filesystem::path> survivors;
  bool yes = false;
  InspectOptions inspect;
};

// The flag may also come before the command's name.
bool wants_json(const CLI::App& app) { return app.count("--json") > 0; }

// The cluster checks them against its nodes, and says why they are impossible.
void add_counts(CLI::App& command, NewCluster& cluster) {
  command
      .add_option("--shards", cluster.shards,
                  fmt::format("How many shards, from 1 to {}", kMaxShards))
      ->transform(whole_number());
  command
      .add_option("--replicas", cluster.replicas,
                  "Voters of each shard: one on every node unless given")
      ->transform(whole_number());
}

void add_cluster_options(CLI::App& command, NewCluster& cluster) {
  command.add_option("DIR", cluster.folder, "The cluster's folder")->required()->check(not_empty());
  add_counts(command, cluster);
  add_node_flags(command, cluster.flags, true);
}

void add_addresses(CLI::App& command, NewCluster& cluster,
                   const std::string& otherwise = "three on loopback") {
  command.add_option("--node", cluster.addresses, "A node; without any, " + otherwise)
      ->type_name("IP:PORT")
      ->allow_extra_args(false);
}

void add_node_folder(CLI::App& command, std::filesystem::path& folder) {
  command.add_option("FOLDER", folder, "The node's folder, such as DIR/node1")->required();
}

void add_node_commands(CLI::App& app, FolderArguments& args) {
  NewCluster& cluster = args.cluster;
  CLI::App* command = app.add_subcommand("init", "Write the folders of a new cluster");
  add_cluster_options(*command, cluster);
  add_addresses(*command, cluster);
  command->callback([&] { init(cluster); });

  command = app.add_subcommand("serve", "Run one node in the foreground");
  add_node_folder(*command, args.folder);
  command->callback([&] { serve(args.folder); });

  command = app.add_subcommand("dev", "Run a whole cluster on this machine, until Ctrl-C");
  add_cluster_options(*command, cluster);
  command->add_option("--nodes", cluster.nodes, "How many nodes: 3 unless given")
      ->transform(whole_number(1, kMaxNodes));
  command->add_option("--port", cluster.port, "Their UDP port: 7400 unless given")
      ->transform(whole_number(1, UINT16_MAX));
  command->add_flag("--dpdk", cluster.virtual_network, "Use DPDK on a virtual network, as root");
  command->add_flag_callback(
      "--memif", [&] { cluster.memif = cluster.virtual_network = true; },
      "The same, with shared memory between the nodes and to ikada-bench");
  command->callback([&] { dev(cluster); });

  command = app.add_subcommand("doctor", "Check this machine for a node; changes nothing");
  add_node_folder(*command, args.folder);
  command->add_flag("--json", args.json, "Print JSON");
  command->callback([&] { run_doctor(args.folder, args.json || wants_json(app)); });
}

void add_key_commands(CLI::App& app, FolderArguments& args) {
  CLI::App& key = *app.add_subcommand("key", "Rotate a key: add, switch, withdraw");
  key.require_subcommand(1);
  const auto add_step = [&](const char* name, const char* description, auto step) {
    CLI::App* command = key.add_subcommand(name, description);
    command->add_option("DIR", args.folder, "The cluster's folder")->required();
    command->add_option("ROLE", args.role, "peer, admin, read-write or read-only")->required();
    command->callback([&args, step] { step(args.folder, args.role); });
  };
  add_step("add", "Make a second key, valid beside the first", add_key);
  add_step("switch", "Put the second key to use", switch_key);
  add_step("withdraw", "End the key that is not in use", withdraw_key);
}

void add_rescue_commands(CLI::App& app, FolderArguments& args) {
  CLI::App* command = app.add_subcommand("restore", "Make a new cluster from a backup");
  command->add_option("FILE", args.backup, "The backup")->required();
  add_cluster_options(*command, args.cluster);
  add_addresses(*command, args.cluster);
  command->callback([&] { restore(args.backup, args.cluster); });

  command = app.add_subcommand("recover", "Make a new cluster from the survivors of a lost one");
  command->add_option("FOLDER", args.survivors, "Each stopped survivor's folder")->required();
  command->add_option("--into", args.cluster.folder, "The new cluster's folder")
      ->type_name("DIR")
      ->required()
      ->check(not_empty());
  add_addresses(*command, args.cluster, "one at each survivor's address");
  command->add_flag("--yes", args.yes, "Do not ask");
  add_counts(*command, args.cluster);
  add_node_flags(*command, args.cluster.flags, true);
  command->callback([&] { recover(args.survivors, args.cluster, args.yes); });

  command = app.add_subcommand("inspect", "Print and check a stopped node's files");
  InspectOptions& options = args.inspect;
  add_node_folder(*command, options.folder);
  command->add_option("--shard", options.shard, "Only this shard's")->transform(shard_number());
  CLI::Option* entries = command->add_flag("--entries", options.entries, "List the log's entries");
  CLI::Option* keys = command->add_flag("--keys", options.keys, "List the checkpoint's keys");
  command->add_flag("--json", options.json, "Print JSON")
      ->excludes(entries, keys->excludes(entries));
  command->callback([&] {
    options.json |= wants_json(app);
    inspect(options);
  });
}

}  // namespace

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

void add_folder_commands(CLI::App& app) {
  static FolderArguments args;
  add_under(app, kNodeGroup, [&] {
    add_node_commands(app, args);
    add_key_commands(app, args);
  });
  add_under(app, kRescueGroup, [&] { add_rescue_commands(app, args); });
}

}  // namespace ikada::cli
