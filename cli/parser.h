#pragma once

// Which words of a command line lead to which command. Each command runs as its CLI11 callback.

#include "cli/command_line.h"
#include "cli/node_options.h"

namespace ikada::cli {

// The headings of `ikada --help`.
constexpr const char* kNodeGroup = "Making and running nodes";
constexpr const char* kDataGroup = "Data";
constexpr const char* kClusterGroup = "The cluster";
constexpr const char* kRescueGroup = "Backup and rescue";

// The commands that work on this machine's files, and those that talk to a cluster. Each is for
// one parser in a process.
void add_folder_commands(CLI::App& app);
void add_client_commands(CLI::App& app);

// A new member takes the cluster-wide options from the cluster, so only a new cluster has those.
void add_node_flags(CLI::App& command, NodeFlags& flags, bool cluster_wide_too);

// Lists the commands that `add` adds under `heading`.
void add_under(CLI::App& app, const char* heading, auto add) {
  const auto all = [&] { return app.get_subcommands([](CLI::App*) { return true; }); };
  const size_t before = all().size();
  add();
  const std::vector<CLI::App*> after = all();
  for (CLI::App* command : std::span(after).subspan(before)) command->group(heading);
}

inline CLI::Validator shard_number() { return whole_number(0, kMaxShards - 1); }

inline CLI::Validator not_empty() {
  return {[](const std::string& word) { return word.empty() ? "must not be empty" : ""; }, ""};
}

}  // namespace ikada::cli
