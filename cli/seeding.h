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

  // Takes the old cluster's last known version, its ticks, and a time at which it was running.
  void begin(Version version, uint64_t ticks, uint64_t unix_seconds);
  void add(Bytes rows);
  void finish();

  // Throws a Failure once SIGINT or SIGTERM has come.
  void heed_signals() const;

  uint64_t rows() { return seeder_->rows(); }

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
