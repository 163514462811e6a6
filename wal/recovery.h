#pragma once

#include "base/log_outline.h"
#include "wal/batch.h"

namespace ikada::wal {

// The unbroken chain of batches that a log file holds.
struct RecoveredLog {
  LogOutline outline;
  BatchList batches;
  Sequence last_sequence;
  uint32_t last_checksum = 0;
  uint32_t segment_count = 0;

  // Set if the chain breaks before a batch that is known to have been durable. It is the last
  // entry that may have been acknowledged.
  std::optional<LogPosition> lost_through;
};

// Reads the whole file, and blocks.
RecoveredLog recover(DiskFile file, const ControlRecord& control);

}  // namespace ikada::wal
