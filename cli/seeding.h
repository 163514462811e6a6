#pragma once

#include "dataplane/node.h"
#include "rescue/seeder.h"

namespace ikada::cli {

// The data of a cluster that `restore` or `recover` makes. Unless it is finished, it removes all
// that it wrote. It writes nothing outside the nodes' folders, which must not exist yet.
class Seeding {
 public:
  explicit Seeding(std::vector<dataplane::NodeSettings> nodes);
  Seeding(const Seeding&) = delete;
  Seeding& operator=(const Seeding&) = delete;
  ~Seeding();

  // A place for files that have no name.
  const std::filesystem::path& scratch_folder() const { return folders_.front(); }

  // Takes the old cluster's last known version, its ticks, and a time at which it was running.
  void begin(Version version, uint64_t ticks, uint64_t unix_seconds);
  void add(Bytes rows);
  void finish();

  // Throws a Failure once SIGINT or SIGTERM has come.
  void heed_signals() const;

  uint64_t rows() { return seeder_->rows(); }

 private:
  void keep_inside(dataplane::NodeSettings& node, std::filesystem::path& folder, const char* file);

  std::vector<dataplane::NodeSettings> nodes_;
  const std::atomic<bool>& stop_;
  std::vector<std::filesystem::path> folders_;
  bool made_cluster_folder_;
  std::vector<std::string> moves_;  // that are left to the operator
  Version version_;
  std::optional<rescue::Seeder> seeder_;
  bool finished_ = false;
};

}  // namespace ikada::cli
