#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "base/bytes.h"
#include "base/error.h"
#include "base/limits.h"

namespace ikada {

// Tracks one disk operation. Its owner keeps it, and the buffers, in place while it is pending.
struct Io {
  bool pending = false;

  // A read met a device error and left zeros, or an allocation found no space.
  bool failed = false;
};

enum class Durability : uint8_t {
  kCached,  // durable only after a sync that starts once this write has completed
  kSynced,  // durable when it completes
};

// A file under direct I/O: offsets, sizes and buffers are multiples of kBlockBytes. Operations
// only start here. They complete in any order, inside Disk::poll().
class File {
 public:
  virtual ~File() = default;

  virtual const std::string& name() const = 0;

  Damage damage_at(uint64_t offset) const {
    return Damage(name() + " is damaged at byte " + std::to_string(offset));
  }

  // May block, so it is for start-up only.
  virtual uint64_t size() const = 0;

  // What lies past the end of the file reads as zeros.
  virtual void read(Io& io, uint64_t offset, MutableBytes into) = 0;

  // Writes `pieces` back to back. The list itself need not outlive the call.
  virtual void write(Io& io, uint64_t offset, std::span<const Bytes> pieces, Durability) = 0;

  virtual void sync(Io& io) = 0;

  // Reserves space, extending the file with zeros.
  virtual void allocate(Io& io, uint64_t offset, uint64_t size) = 0;
};

// The completion queue behind a set of Files. One thread uses it and them. A write or sync that
// fails throws Fatal: a retry can succeed although the data is gone.
class Disk {
 public:
  virtual ~Disk() = default;

  // Submits what was started and completes what has finished. Returns whether anything had.
  virtual bool poll() = 0;

  // These block, so they are for opening and closing only.
  virtual void wait(const Io& io) = 0;
  virtual void wait_for_all() = 0;
};

// A file and the queue that completes its operations.
struct DiskFile {
  Disk& disk;
  File& file;

  void read_now(uint64_t offset, MutableBytes into) const {
    Io io;
    file.read(io, offset, into);
    disk.wait(io);
    if (!io.failed) return;
    // One bad sector must not take its neighbours with it.
    for (size_t at = 0; at < into.size(); at += kBlockBytes) {
      file.read(io, offset + at, into.subspan(at, kBlockBytes));
      disk.wait(io);
    }
  }

  void sync_now() const {
    Io io;
    file.sync(io);
    disk.wait(io);
  }
};

}  // namespace ikada
