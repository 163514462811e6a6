#pragma once

#include <list>
#include <vector>

#include "base/io/disk.h"
#include "base/random.h"
#include "tests/sim/timeline.h"

namespace ikada::sim {

// Thrown through a node that loses power while it is blocked on its disk.
struct PowerCut {};

class SimDisk;

// A file that knows which of its blocks would survive a power cut.
class SimFile final : public File {
 public:
  SimFile(SimDisk& disk, std::string name) : disk_(disk), name_(std::move(name)) {}

  const std::string& name() const override { return name_; }
  uint64_t size() const override { return blocks_.size() * kBlockBytes; }
  void read(Io& io, uint64_t offset, MutableBytes into) override;
  void write(Io& io, uint64_t offset, std::span<const Bytes> pieces, Durability) override;
  void sync(Io& io) override;
  void allocate(Io& io, uint64_t offset, uint64_t size) override;

  // These bypass the queue and the cache.
  std::string contents() const;
  void overwrite(uint64_t offset, Bytes bytes);
  void flip_bit(uint64_t offset, unsigned bit = 0);
  void make_unreadable(uint64_t offset) { blocks_.at(offset / kBlockBytes).unreadable = true; }
  void truncate(uint64_t size) { blocks_.resize(size / kBlockBytes); }

  bool hung = false;                  // nothing on this file completes
  bool misdirect_next_write = false;  // it lands somewhere else in the file
  bool fail_next_flush = false;       // a sync or synced write fails, and drops what was cached

 private:
  friend class SimDisk;

  // An empty string stands for zeros.
  struct Block {
    std::string visible;
    std::string durable;
    uint64_t cached_since = 0;  // the write that made them differ
    bool unreadable = false;
  };

  bool copy_out(uint64_t offset, MutableBytes into) const;
  void cache(uint64_t offset, Bytes bytes);
  void persist(uint64_t offset, uint64_t size, uint64_t through_write);
  void lose_cache(Random& random, double keep);

  SimDisk& disk_;
  std::string name_;
  std::vector<Block> blocks_;
  uint64_t writes_ = 0;
};

// A disk with a volatile cache, whose operations complete in a random order.
class SimDisk final : public Disk {
 public:
  static constexpr size_t kSectorBytes = 512;

  SimDisk(const Timeline& timeline, uint64_t seed) : timeline_(timeline), random_(seed) {}

  bool poll() override;
  void wait(const Io& io) override;
  void wait_for_all() override;

  Instant next_completion() const;
  bool idle() const { return operations_.empty(); }

  // The process dies. Its writes reach the cache, and the cache lives on.
  void abandon_operations();

  // Any subset of the sectors that were cached or being written survives.
  void cut_power();

  Duration min_latency = 50us;
  Duration max_latency = 200us;
  bool full = false;
  double power_cut_while_blocked = 0;  // the chance, for each wait

 private:
  friend class SimFile;

  struct Operation {
    enum class Kind : uint8_t { kRead, kWrite, kSyncedWrite, kSync, kAllocate };

    Kind kind;
    SimFile* file;
    Io* io;
    uint64_t offset = 0;
    uint64_t size = 0;
    MutableBytes into;
    std::vector<Bytes> pieces;
    std::string bytes;
    uint64_t writes_before = 0;
    Instant due;
  };

  void start(Operation operation);
  void complete(std::list<Operation>::iterator position);
  void land(Operation& write);

  const Timeline& timeline_;
  Random random_;
  std::list<Operation> operations_;
  std::vector<SimFile*> written_files_;
};

}  // namespace ikada::sim
