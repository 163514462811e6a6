#pragma once

// How a checkpoint travels: to a peer as a snapshot, or to an operator as a backup.

#include "base/codec.h"
#include "base/ids.h"

namespace ikada::protocol {

enum class ChunkKind : uint8_t { kNotYet, kState, kRows, kLastRows, kLast = kLastRows };

// A snapshot is a checkpoint's state, in pieces, and then its rows in key order.
struct Chunk {
  uint64_t transfer = 0;
  uint64_t number = 0;
  ChunkKind kind = ChunkKind::kNotYet;
  Index index;
  Tail bytes;

  static auto fields(auto& self) {
    return std::tie(self.transfer, self.number, self.kind, self.index, self.bytes);
  }
};

enum class BackupMode : uint8_t {
  kLatest,  // holds every write that was acknowledged before it opened
  kStale,   // what the replica has applied will do, so no majority is needed
  kCut,     // as kLatest, and begins once no transaction across shards is half done here

  // Asks for no chunk. It keeps an open transfer open. Before that it holds checkpoints back, so
  // that a cut's can begin at once, and an AdminReply without a refusal says that none is under
  // way.
  kStandBy,
  kLast = kStandBy,
};

// Asks for one chunk of a backup. Chunk 0 opens the transfer. The answer is a Chunk, or an
// AdminReply under the transfer's number that says why there will be none.
struct BackupRequest {
  uint64_t transfer = 0;
  uint64_t number = 0;
  BackupMode mode = BackupMode::kLatest;

  static auto fields(auto& self) { return std::tie(self.transfer, self.number, self.mode); }
};

// Lets go of a backup's checkpoint.
struct CloseBackup {
  uint64_t transfer = 0;

  static auto fields(auto& self) { return std::tie(self.transfer); }
};

// A backup's state. It has no sessions, since no client outlives its cluster.
struct BackupState {
  Version version;     // the last that was given out
  uint64_t ticks = 0;  // by which request ids expire
  uint64_t rows = 0;

  static auto fields(auto& self) { return std::tie(self.version, self.ticks, self.rows); }
};

}  // namespace ikada::protocol
