#include "cli/backup_file.h"
#include "cli/rescue.h"
#include "cli/seeding.h"

namespace ikada::cli {

void restore(const std::string& file, NewCluster cluster) {
  if (file == "-" || std::filesystem::is_other(file)) {
    refuse("a backup is checked whole before anything is written, so it must be a plain file");
  }
  cluster.heritage.fill = [&](const std::vector<dataplane::NodeSettings>& nodes) {
    BackupFile(file).verify_checksums();
    BackupFile backup(file);
    const protocol::BackupState latest = backup.header().latest();
    Seeding seeding(nodes);
    seeding.begin(latest.version, latest.ticks, backup.header().unix_seconds);
    backup.read([&](Bytes rows) { seeding.add(rows); });
    if (seeding.rows() != backup.header().rows()) refuse(file + " has one key in two shards");
    seeding.finish();
  };
  init(cluster);
}

}  // namespace ikada::cli
