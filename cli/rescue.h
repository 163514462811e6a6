#pragma once

// The commands for bad days. They end as those of cli/commands.h do. docs/backup.md describes each.

#include "cli/commands.h"

namespace ikada::cli {

struct RescueOptions {
  std::string file;                            // a backup, or "-"
  std::vector<std::filesystem::path> folders;  // of stopped nodes
  std::optional<size_t> shard;
  bool check = false;
  bool overwrite = false;
  bool yes = false;
  bool entries = false;
  bool keys = false;
};

void backup(const ClientOptions& client, const RescueOptions& options);
void check_backup(const std::string& file, bool json);
void restore(const std::string& file, NewCluster cluster);
void recover(const RescueOptions& options, NewCluster cluster);
void inspect(const RescueOptions& options, bool json);

}  // namespace ikada::cli
