#pragma once

#include <filesystem>
#include <vector>

#include "base/io/descriptor.h"
#include "base/io/disk.h"

namespace ikada::rescue {

// A stopped node's file, opened read-only, on which a log or a store can run all the same: what
// they write goes to a scratch file that has no name. Every operation completes at once.
class Overlay final : public Disk, public File {
 public:
  // The scratch file is in `scratch_folder`, or in memory if that is empty. The node cannot start
  // while this lives. Throws Damage if the file is missing, and Fatal if it cannot be used.
  Overlay(const std::filesystem::path& path, const std::filesystem::path& scratch_folder);

  const std::string& name() const override { return name_; }
  uint64_t size() const override { return size_; }
  void read(Io& io, uint64_t offset, MutableBytes into) override;
  void write(Io& io, uint64_t offset, std::span<const Bytes> pieces, Durability how) override;
  void sync(Io& io) override { io = {}; }
  void allocate(Io& io, uint64_t offset, uint64_t size) override;

  bool poll() override { return false; }
  void wait(const Io& /*io*/) override {}
  void wait_for_all() override {}

  DiskFile file() { return {*this, *this}; }

 private:
  std::string name_;
  Descriptor original_;
  Descriptor scratch_;
  uint64_t size_ = 0;
  std::vector<bool> written_;  // by block
};

}  // namespace ikada::rescue
