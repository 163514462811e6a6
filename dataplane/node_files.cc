#include "dataplane/node_files.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "base/io/sync_folder.h"
#include "base/io/this_thread.h"
#include "base/shard_ids.h"
#include "dataplane/shards/shelf.h"

namespace ikada::dataplane {
namespace {

namespace fs = std::filesystem;

const fs::path& folder_of(const NodeSettings& settings, Folder folder) {
  if (folder == Folder::kData) return settings.data_folder;
  return folder == Folder::kLog ? settings.log_folder : settings.pages_folder;
}

// A thread inherits its worker's core, where it would take turns with the spinning loop.
void leave_pinned_core() {
  const cpu_set_t common = cores_of_process();
  sched_setaffinity(0, sizeof common, &common);
}

}  // namespace

fs::path path_of(const NodeSettings& settings, ShardFile file) {
  return folder_of(settings, file.folder()) / file.name();
}

Expected<> NodeFolders::open_existing(const WorkerOptions& worker) {
  Shelf shelf(*this);
  for (const ShardId shard : shard_ids(worker.shards())) {
    if (!worker.owns(shard) || shelf.state_of(shard) != Shelf::State::kHeld) continue;
    if (auto files = shelf.open(shard); !files) return fail(files);
  }
  return {};
}

// What cannot be examined must not pass for absent.
bool NodeFolders::exists(ShardFile file) const {
  std::error_code error;
  return fs::status(path_of(file), error).type() != fs::file_type::not_found;
}

Expected<> NodeFolders::create(ShardFile file) {
  const fs::path& folder = folder_of(settings_, file.folder());
  std::error_code error;
  if (fs::create_directories(folder, error)) {
    if (auto synced = sync_folder(folder / ".."); !synced) return synced;
  }
  if (error) return fail("cannot create " + folder.string() + ": " + error.message());
  const std::string path = path_of(file);
  const Descriptor made(::open(path.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR));
  if (made.valid()) return {};
  return fail("cannot open " + path + ": " + errno_text(errno));
}

Expected<File*> NodeFolders::open(ShardFile file) {
  if (const auto known = open_.find(file); known != open_.end()) return known->second;
  return disk_.open(path_of(file), UringDisk::Open::kExisting).transform([&](File* opened) {
    return open_[file] = opened;
  });
}

Expected<> NodeFolders::remove(ShardFile file) {
  const std::string path = path_of(file);
  Descriptor last(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (const auto opened = open_.extract(file)) disk_.close(*opened.mapped());
  if (::unlink(path.c_str()) != 0 && errno != ENOENT) {
    return fail("cannot remove " + path + ": " + errno_text(errno));
  }
  if (!last.valid()) return {};
  // It is the last close that frees the blocks, which for a large file takes seconds.
  std::erase_if(removals_,
                [](const auto& old) { return old.wait_for(0s) == std::future_status::ready; });
  const auto close_elsewhere = [](Descriptor /*closed*/) { leave_pinned_core(); };
  removals_.push_back(std::async(std::launch::async, close_elsewhere, std::move(last)));
  return {};
}

Expected<> NodeFolders::sync(Folder folder) { return sync_folder(folder_of(settings_, folder)); }

Expected<ReplicaFiles> create_replica(UringDisk& disk, const NodeSettings& settings,
                                      const ReplicaOptions& options) {
  NodeFolders folders(disk, settings);
  Random random(fresh_seed());
  return Shelf(folders).create(options, {}, random);
}

}  // namespace ikada::dataplane
