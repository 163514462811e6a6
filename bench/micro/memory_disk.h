#pragma once

#include <algorithm>
#include <map>
#include <vector>

#include "base/aligned_buffer.h"
#include "dataplane/shards/folders.h"

namespace ikada::micro {

// A Disk that copies at once, and completes at its next poll.
class MemoryDisk final : public Disk {
 public:
  void complete_later(Io& io) {
    io = {.pending = true};
    pending_.push_back(&io);
  }

  bool poll() override {
    const bool any = !pending_.empty();
    for (Io* io : pending_) io->pending = false;
    pending_.clear();
    return any;
  }

  void wait(const Io& /*io*/) override { poll(); }
  void wait_for_all() override { poll(); }

 private:
  std::vector<Io*> pending_;
};

class MemoryFile final : public File {
 public:
  explicit MemoryFile(MemoryDisk& disk) : disk_(disk) {}

  const std::string& name() const override { return name_; }
  uint64_t size() const override { return size_; }

  void read(Io& io, uint64_t offset, MutableBytes into) override {
    copy_bytes(into.data(), view(bytes_.slice(offset, into.size())));
    disk_.complete_later(io);
  }

  void write(Io& io, uint64_t offset, std::span<const Bytes> pieces, Durability) override {
    for (const Bytes piece : pieces) {
      copy_bytes(bytes_.slice(offset, piece.size()).data(), piece);
      offset += piece.size();
    }
    allocate(io, offset, 0);
  }

  void sync(Io& io) override { disk_.complete_later(io); }

  void allocate(Io& io, uint64_t offset, uint64_t size) override {
    size_ = std::max(size_, offset + size);
    disk_.complete_later(io);
  }

 private:
  MemoryDisk& disk_;
  std::string name_ = "a file in memory";
  AlignedBuffer bytes_{1024 * kMiB};  // resident only where it is written
  uint64_t size_ = 0;
};

class MemoryFolders final : public dataplane::Folders {
 public:
  using ShardFile = dataplane::ShardFile;

  Disk& disk() override { return disk_; }
  std::string path_of(ShardFile file) const override { return file.name(); }
  bool exists(ShardFile file) const override { return files_.contains(file); }
  Expected<File*> open(ShardFile file) override { return &files_.at(file); }
  Expected<> sync(dataplane::Folder /*folder*/) override { return {}; }

  Expected<> create(ShardFile file) override {
    files_.try_emplace(file, disk_);
    return {};
  }

  Expected<> remove(ShardFile file) override {
    files_.erase(file);
    return {};
  }

 private:
  MemoryDisk disk_;
  std::map<ShardFile, MemoryFile> files_;
};

}  // namespace ikada::micro
