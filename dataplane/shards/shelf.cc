#include "dataplane/shards/shelf.h"

#include "dataplane/replica/replica.h"

namespace ikada::dataplane {
namespace {

using enum FileKind;

// Whether a replica has ever run on this file. One that has, has grown past its first blocks.
bool has_been_used(const File& file) { return file.size() > TwinRecord::kBlocks * kBlockBytes; }

// A write that finds no space would stop the node, with all its other shards.
Expected<> reserve_first_blocks(DiskFile file) {
  Io io;
  file.file.allocate(io, 0, TwinRecord::kBlocks * kBlockBytes);
  file.disk.wait(io);
  if (io.failed) return fail("there is no space for " + file.file.name() + ": its disk is full");
  return {};
}

}  // namespace

Shelf::State Shelf::state_of(ShardId shard) const {
  if (folders_.exists({kDropped, shard})) return State::kDropped;
  return folders_.exists({kStarted, shard}) ? State::kHeld : State::kNeverHeld;
}

Expected<File*> Shelf::open_file(ShardFile file) {
  if (folders_.exists(file)) return folders_.open(file);
  return fail(folders_.path_of(file) +
              " is missing, although this node has run before; mount its " +
              "disk, or if the data is lost, bring the machine back with 'ikada member replace'");
}

Expected<ReplicaFiles> Shelf::open(ShardId shard) {
  const auto log = open_file({kLog, shard});
  if (!log) return fail(log);
  const auto pages = open_file({kPages, shard});
  if (!pages) return fail(pages);
  return ReplicaFiles{{folders_.disk(), **log}, {folders_.disk(), **pages}};
}

Expected<> Shelf::mark(ShardFile marker) {
  return folders_.create(marker).and_then([&] { return folders_.sync(Folder::kData); });
}

Expected<> Shelf::remove_data(ShardId shard) {
  return folders_.remove({kLog, shard}).and_then([&] { return folders_.remove({kPages, shard}); });
}

Expected<ReplicaFiles> Shelf::create(const ReplicaOptions& options, Index since, Random& random) {
  const ShardId shard = options.id.shard;
  const bool dropped = state_of(shard) == State::kDropped;
  auto files = (dropped ? remove_data(shard) : Expected<>())
                   .and_then([&] { return folders_.create({kLog, shard}); })
                   .and_then([&] { return folders_.create({kPages, shard}); })
                   .and_then([&] { return open(shard); });
  if (!files) return files;
  // Files that hold data are never formatted, whoever they belong to. Opening them tells.
  if (!has_been_used(files->log.file) && !has_been_used(files->pages.file)) {
    for (const DiskFile file : {files->log, files->pages}) {
      if (auto reserved = reserve_first_blocks(file); !reserved) return fail(reserved);
    }
    Replica::create(options, *files, random, since);
  }
  return folders_.sync(Folder::kLog)
      .and_then([&] { return folders_.sync(Folder::kPages); })
      .and_then([&] { return mark({kStarted, shard}); })
      .and_then([&] {
        if (!dropped) return Expected<>();
        return folders_.remove({kDropped, shard}).and_then([&] {
          return folders_.sync(Folder::kData);
        });
      })
      .transform([&] { return *files; });
}

// The marker stays, or a founder would found the shard a second time.
Expected<> Shelf::drop(ShardId shard) {
  return mark({kDropped, shard}).and_then([&] { return remove_data(shard); });
}

}  // namespace ikada::dataplane
