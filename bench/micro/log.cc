// The log on the real disk, with entries that each fill a datagram.

#include <benchmark/benchmark.h>

#include "base/io/clock.h"
#include "bench/micro/scratch.h"
#include "wal/reader.h"

namespace ikada::micro {
namespace {

constexpr ReplicaId kOwner{{1}, {1}, {}};

// More than is ever in use at once, so that the timed writes all go to recycled segments.
constexpr int64_t kWarmUpEntries = 48 * kMiB / kMaxEntryPayloadBytes;

class DiskLog {
 public:
  DiskLog() : log_(created(file_), kOwner, {}) {}
  ~DiskLog() { file_.drain(); }

  const wal::Log& log() const { return log_; }
  Index last() const { return log_.outline().last().index; }

  // Appends entries, and waits until they are durable.
  void commit(int64_t entries) {
    for (; entries > 0; --entries) {
      while (!log_.has_room(kMaxEntryBytes)) await_write();
      log_.append(last() + 1, {Term{1}, EntryKind::kCommand, payload_});
    }
    while (log_.durable_index() < last()) await_write();
  }

  void forget_all() { log_.compact(last(), last(), 0); }

 private:
  static DiskFile created(const ScratchFile& file) {
    Random random(1);
    wal::Log::create(file.file(), kOwner, {}, random);
    return file.file();
  }

  void await_write() {
    if (log_.disk_full()) throw Fatal("the disk is full");
    log_.flush(log_.durable_index(), clock_.now());
    file_.await_completion();
    log_.poll();
  }

  const std::string payload_ = std::string(kMaxEntryPayloadBytes, 'x');
  SteadyClock clock_;
  ScratchFile file_;
  wal::Log log_;
};

// One iteration is one group commit.
void commit(benchmark::State& state) {
  DiskLog disk_log;
  disk_log.commit(kWarmUpEntries);
  while (state.KeepRunning()) {
    disk_log.forget_all();
    disk_log.commit(state.range(0));
  }
  state.SetItemsProcessed(state.iterations() * state.range(0));
  state.SetBytesProcessed(state.items_processed() * static_cast<int64_t>(kMaxEntryPayloadBytes));
}

// As a leader reads for a follower: recent entries, a datagram at a time.
void read(benchmark::State& state) {
  constexpr int64_t kEntries = 4096;
  DiskLog disk_log;
  disk_log.commit(kEntries);
  wal::Reader reader(disk_log.log());
  while (state.KeepRunningBatch(kEntries)) {
    for (Index next{1}; next <= disk_log.last(); ++next) {
      const EntryRun run = reader.read(next, disk_log.last(), kMaxEntryBytes);
      IKADA_ASSERT(run.count == 1);
    }
  }
  state.SetItemsProcessed(state.iterations());
}

BENCHMARK(commit)
    ->Name("log/commit")
    ->ArgName("entries")
    ->Arg(1)
    ->Arg(32)
    ->Arg(1024)
    ->MeasureProcessCPUTime()
    ->UseRealTime();
BENCHMARK(read)->Name("log/read");

}  // namespace
}  // namespace ikada::micro
