#pragma once

#include <functional>

#include "rescue/backup_format.h"

namespace ikada::rescue {

// Turns rows into the bytes of a backup, in constant memory.
class BackupWriter {
 public:
  using Sink = std::function<void(Bytes)>;

  BackupWriter(const BackupHeader& header, Sink sink);

  // Takes a shard's next Rows, encoded back to back in at most kMaxBlockBytes.
  void add(ShardId shard, Bytes rows);

  // Only this makes the backup whole.
  void finish() { write(BackupEnd{}); }

 private:
  void write(const BackupRecord& record);

  Sink sink_;
  uint64_t checksum_;
  std::string deflated_;
  std::string record_;
};

}  // namespace ikada::rescue
