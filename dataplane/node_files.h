#pragma once

#include <future>
#include <map>

#include "base/io/uring_disk.h"
#include "dataplane/node.h"
#include "dataplane/shards/folders.h"
#include "dataplane/shards/options.h"

namespace ikada::dataplane {

std::filesystem::path path_of(const NodeSettings& settings, ShardFile file);

// The real Folders. A file that it has opened stays locked against other processes.
class NodeFolders : public Folders {
 public:
  // Both must outlive it.
  NodeFolders(UringDisk& disk, const NodeSettings& settings) : disk_(disk), settings_(settings) {}

  // Opens the files of the replicas that a worker holds, to find out early if it cannot.
  [[nodiscard]] Expected<> open_existing(const WorkerOptions& worker);

  Disk& disk() override { return disk_; }
  std::string path_of(ShardFile file) const override { return dataplane::path_of(settings_, file); }
  bool exists(ShardFile file) const override;
  Expected<> create(ShardFile file) override;
  Expected<File*> open(ShardFile file) override;
  Expected<> remove(ShardFile file) override;
  Expected<> sync(Folder folder) override;

 private:
  UringDisk& disk_;
  const NodeSettings& settings_;
  std::map<ShardFile, File*> open_;
  std::vector<std::future<void>> removals_;
};

// Makes a blank replica of `options.id.shard` in a node that is not running, and opens its files.
[[nodiscard]] Expected<ReplicaFiles> create_replica(UringDisk& disk, const NodeSettings& settings,
                                                    const ReplicaOptions& options);

}  // namespace ikada::dataplane
