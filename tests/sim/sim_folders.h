#pragma once

#include <map>

#include "dataplane/shards/folders.h"
#include "tests/sim/sim_disk.h"

namespace ikada::sim {

// A node's folders, in which a power cut undoes any change of a name that has not been synced.
class SimFolders final : public dataplane::Folders {
 public:
  explicit SimFolders(SimDisk& disk) : disk_(disk) {}

  Disk& disk() override { return disk_; }
  std::string path_of(dataplane::ShardFile name) const override { return name.name(); }

  bool exists(dataplane::ShardFile name) const override {
    const auto found = entries_.find(name);
    return found != entries_.end() && found->second.exists;
  }

  Expected<> create(dataplane::ShardFile name) override {
    Entry& made = change(name);
    if (!std::exchange(made.exists, true)) made.file.truncate(0);
    return {};
  }

  Expected<File*> open(dataplane::ShardFile name) override { return &file(name); }

  Expected<> remove(dataplane::ShardFile name) override {
    change(name).exists = false;
    return {};
  }

  Expected<> sync(dataplane::Folder folder) override {
    disk_.wait({});
    for (auto& [name, entry] : entries_) {
      if (name.folder() == folder) entry.durably_exists = entry.exists;
    }
    return {};
  }

  // It stays in place, whether or not it exists.
  SimFile& file(dataplane::ShardFile name) { return entry(name).file; }

  void for_each_file(auto visit) {
    for (auto& [name, entry] : entries_) visit(entry.file);
  }

  void cut_power(Random& random) {
    for (auto& [name, entry] : entries_) {
      if (entry.exists != entry.durably_exists && random.chance(0.5)) entry.exists = !entry.exists;
      entry.durably_exists = entry.exists;
    }
  }

  void wipe() {
    for (auto& [name, entry] : entries_) {
      entry.exists = entry.durably_exists = false;
      entry.file.fail_next_flush = entry.file.misdirect_next_write = false;
    }
  }

 private:
  struct Entry {
    Entry(SimDisk& disk, std::string name) : file(disk, std::move(name)) {}

    SimFile file;
    bool exists = false;
    bool durably_exists = false;
  };

  Entry& entry(dataplane::ShardFile name) {
    return entries_.try_emplace(name, disk_, name.name()).first->second;
  }

  // Like any call that blocks, it may meet a power cut.
  Entry& change(dataplane::ShardFile name) {
    disk_.wait({});
    return entry(name);
  }

  SimDisk& disk_;
  std::map<dataplane::ShardFile, Entry> entries_;
};

}  // namespace ikada::sim
