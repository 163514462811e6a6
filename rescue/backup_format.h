#pragma once

// A backup: a preamble, and then records in a chain of checksums. docs/backup.md gives it to the
// byte. It holds rows and no pages, so it outlives any change to the tree's layout.

#include <algorithm>

#include "base/crc32c.h"
#include "base/limits.h"
#include "protocol/chunks.h"

namespace ikada::rescue {

constexpr Bytes kBackupMagic = "IKADABAK";
constexpr uint32_t kBackupVersion = 1;

// Of rows in one record, before compression.
constexpr size_t kMaxBlockBytes = 4 * kMiB;
constexpr size_t kMaxRecordBytes = kMaxBlockBytes + kMiB;

// Leaves a restored cluster room to count on.
constexpr Version kMaxBackedUpVersion{uint64_t{1} << 62};

// The first record.
struct BackupHeader {
  ClusterId cluster;
  uint64_t unix_seconds = 0;
  std::vector<protocol::BackupState> shards;
  bool one_moment = true;  // false if the shards were taken as they came, without a cut

  // The highest version and ticks of any shard, and the rows of all.
  protocol::BackupState latest() const {
    protocol::BackupState all;
    for (const protocol::BackupState& shard : shards) {
      all = {std::max(all.version, shard.version), std::max(all.ticks, shard.ticks),
             all.rows + shard.rows};
    }
    return all;
  }
  uint64_t rows() const { return latest().rows; }

  static auto fields(auto& self) {
    return std::tie(self.cluster, self.unix_seconds, self.shards, self.one_moment);
  }
};

// A shard's next rows, in key order. The blocks of different shards may alternate.
struct RowBlock {
  ShardId shard;
  uint32_t plain_bytes = 0;
  Tail deflated;

  static auto fields(auto& self) { return std::tie(self.shard, self.plain_bytes, self.deflated); }
};

// The last record, without which a backup is cut short.
struct BackupEnd {
  static auto fields(auto&) { return std::tie(); }
};

using BackupRecord = std::variant<BackupHeader, RowBlock, BackupEnd>;

// What comes before each record.
struct RecordHead {
  uint32_t bytes = 0;
  uint64_t checksum = 0;

  static auto fields(auto& self) { return std::tie(self.bytes, self.checksum); }
};

// Each checksum continues the one before it, so no record can be dropped, moved or borrowed.
inline uint64_t next_checksum(uint64_t previous, Bytes record) {
  return crc64(record, crc64(bytes_of(static_cast<uint32_t>(record.size())), previous));
}

}  // namespace ikada::rescue
