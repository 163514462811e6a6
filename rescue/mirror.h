#pragma once

#include <list>
#include <vector>

#include "base/io/disk.h"

namespace ikada::rescue {

// Several files on one Disk, written as one, so that a tree is built once for all its replicas.
class Mirror final : public Disk, public File {
 public:
  Mirror(Disk& disk, std::vector<File*> files) : disk_(disk), files_(std::move(files)) {}

  const std::string& name() const override { return files_.front()->name(); }
  uint64_t size() const override { return files_.front()->size(); }
  void read(Io& io, uint64_t offset, MutableBytes into) override;
  void write(Io& io, uint64_t offset, std::span<const Bytes> pieces, Durability how) override;
  void sync(Io& io) override;
  void allocate(Io& io, uint64_t offset, uint64_t size) override;

  bool poll() override;
  void wait(const Io& io) override;
  void wait_for_all() override;

  // Blocks until some operation has completed, if any is under way.
  void wait_for_one();

 private:
  struct Operation {
    Io* whole;
    std::vector<Io> parts;
  };

  // Calls `start(File&, Io&)` for each of the first `copies` files.
  void fan_out(Io& io, size_t copies, auto start);

  Disk& disk_;
  std::vector<File*> files_;
  std::list<Operation> operations_;
};

}  // namespace ikada::rescue
