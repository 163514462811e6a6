#include "cli/backup_file.h"
#include "cli/rescue.h"
#include "cli/seeding.h"

namespace ikada::cli {

void restore(const std::string& file, NewCluster cluster) {
  if (file == "-" || std::filesystem::is_other(file)) {
    refuse("a backup is checked whole before anything is written, so it must be a plain file");
  }
  const rescue::BackupHeader header = BackupFile(file).header();
  warn_unless_one_moment(header);
  cluster.shards = cluster.shards.value_or(header.shards.size());
  cluster.heritage.fill = [&](const std::vector<dataplane::NodeSettings>& nodes) {
    BackupFile(file).verify_checksums();
    BackupFile backup(file);
    Seeding seeding(nodes);
    seeding.begin(backup.header().shards, backup.header().unix_seconds);
    backup.read([&](ShardId shard, Bytes rows) { seeding.add(shard, rows); });
    if (seeding.has_repeats()) refuse(file + " has one key in two shards");
    seeding.finish();
  };
  init(cluster);
}

}  // namespace ikada::cli
