#pragma once

#include "dataplane/node.h"
#include "rescue/seeder.h"

namespace ikada::cli {

// The data of a cluster that `restore` or `recover` makes. Unless it is finished, it removes all
// that it wrote. It writes nothing outside the nodes' folders, which must not exist yet.
class Seeding {
 public:
  explicit Seeding(std::vector<dataplane::NodeSettings> nodes);

  // A place for files that have no name.
  const std::filesystem::path& scratch_folder() const { return own_.of_nodes.front(); }

  // Takes the last known state of each old shard, and a time at which the old cluster was running.
  void begin(const std::vector<protocol::BackupState>& old, uint64_t unix_seconds);
  void add(ShardId from, Bytes rows);
  void finish();

  // Throws a Failure once a signal to stop has come.
  void heed_signals() const;

  uint64_t rows() const { return seeder_->rows(); }
  bool has_repeats() const { return seeder_->has_repeats(); }

 private:
  // Those that were made here, and so are safe to remove.
  struct OwnFolders {
    OwnFolders() = default;
    OwnFolders(const OwnFolders&) = delete;
    OwnFolders& operator=(const OwnFolders&) = delete;
    ~OwnFolders();

    std::filesystem::path of_cluster;
    std::vector<std::filesystem::path> of_nodes;
  };

  void keep_inside(dataplane::NodeSettings& node, std::filesystem::path& folder, const char* file);

  std::vector<dataplane::NodeSettings> nodes_;
  const std::atomic<bool>& stop_;
  OwnFolders own_;
  std::vector<std::string> moves_;  // that are left to the operator
  Version version_;
  std::optional<rescue::Seeder> seeder_;
};

}  // namespace ikada::cli
