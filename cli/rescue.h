#pragma once

// The commands for bad days. They end as those of cli/commands.h do. docs/backup.md describes each.

#include "cli/commands.h"

namespace ikada::cli {

struct InspectOptions {
  std::filesystem::path folder;
  std::optional<size_t> shard;
  bool entries = false;
  bool keys = false;
  bool json = false;
};

// A `file` of "-" is standard output or input.
void backup(const ClientOptions& client, const std::string& file, bool overwrite);
void check_backup(const std::string& file, bool json);

void restore(const std::string& file, NewCluster cluster);
void recover(const std::vector<std::filesystem::path>& folders, NewCluster cluster, bool yes);
void inspect(const InspectOptions& options);

}  // namespace ikada::cli
