#pragma once

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "base/io/disk.h"
#include "base/shard_ids.h"
#include "base/time.h"

namespace ikada::dataplane {

// Which of a worker's replicas have anything to do, so that a turn passes over the rest. One is
// woken by a message, by its deadline, and by the end of a disk operation that it began.
class Agenda {
 public:
  Agenda() { deadlines_.fill(kNever); }

  void wake(ShardId shard) { woken_.add(shard); }
  void wake(ShardSet shards) { woken_.add(shards); }

  // The shards to visit in this turn. One that is woken is visited in the next turn too, since the
  // second half of a turn can leave work for the first.
  ShardSet take(Instant now) {
    if (now >= earliest_) wake_overdue(now);
    ShardSet due = std::exchange(woken_before_, woken_);
    due.add(std::exchange(woken_, {}));
    return due;
  }

  bool has_work() const { return !woken_.empty() || !woken_before_.empty(); }

  void set_deadline(ShardId shard, Instant deadline) {
    deadlines_[shard.value] = deadline;
    earliest_ = std::min(earliest_, deadline);
  }
  Instant deadline() const { return std::ranges::min(deadlines_); }

  void watch(ShardId shard, const Io& io) { watched_.push_back({&io, shard}); }

  // To follow every poll of the disk.
  void note_completions() {
    std::erase_if(watched_, [&](const Watched& watched) {
      if (!watched.io->pending) wake(watched.shard);
      return !watched.io->pending;
    });
  }

  // To follow blocking calls on the shard's files, whose Ios are gone by then.
  void stop_watching(ShardId shard) {
    std::erase_if(watched_, [&](const Watched& watched) { return watched.shard == shard; });
  }

 private:
  struct Watched {
    const Io* io;
    ShardId shard;
  };

  void wake_overdue(Instant now) {
    earliest_ = kNever;
    ShardId shard;
    for (Instant& deadline : deadlines_) {
      if (deadline <= now) wake(shard), deadline = kNever;
      earliest_ = std::min(earliest_, deadline);
      ++shard.value;
    }
  }

  ShardSet woken_;
  ShardSet woken_before_;
  std::array<Instant, kMaxShards> deadlines_{};
  Instant earliest_ = kNever;  // no later than any of them
  std::vector<Watched> watched_;
};

// A File that tells an Agenda whose operations it begins.
class WatchedFile final : public File {
 public:
  WatchedFile(File& file, Agenda& agenda, ShardId shard)
      : file_(file), agenda_(agenda), shard_(shard) {}

  const std::string& name() const override { return file_.name(); }
  uint64_t size() const override { return file_.size(); }
  void read(Io& io, uint64_t offset, MutableBytes into) override {
    file_.read(watched(io), offset, into);
  }
  void write(Io& io, uint64_t offset, std::span<const Bytes> pieces, Durability how) override {
    file_.write(watched(io), offset, pieces, how);
  }
  void sync(Io& io) override { file_.sync(watched(io)); }
  void allocate(Io& io, uint64_t offset, uint64_t size) override {
    file_.allocate(watched(io), offset, size);
  }

 private:
  Io& watched(Io& io) {
    agenda_.watch(shard_, io);
    return io;
  }

  File& file_;
  Agenda& agenda_;
  ShardId shard_;
};

}  // namespace ikada::dataplane
