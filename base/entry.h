#pragma once

#include <cstdint>

#include "base/bytes.h"
#include "base/ids.h"
#include "base/limits.h"

namespace ikada {

// A command that is larger than one entry is a run of kPart entries closed by a kCommand. A change
// of leader may cut such a run short; the next leader's kNoOp then discards it.
enum class EntryKind : uint8_t { kNoOp, kCommand, kPart, kMembership, kLast = kMembership };

// One Raft log entry. It has the same encoding on the wire, in memory and on disk.
struct Entry {
  Term term;
  EntryKind kind = EntryKind::kNoOp;
  Bytes payload;

  static auto fields(auto& self) { return std::tie(self.term, self.kind, self.payload); }
};

constexpr size_t kMaxEntryHeaderBytes = sizeof(Term) + sizeof(EntryKind) + 2;
constexpr size_t kMaxEntryBytes = kMaxEntryHeaderBytes + kMaxEntryPayloadBytes;

// Consecutive entries, encoded back to back.
struct EntryRun {
  Bytes bytes;
  uint32_t count = 0;
};

// The longest prefix of well-formed `entries` within both limits, but never less than one entry.
EntryRun leading_entries(Bytes entries, uint64_t max_count, size_t max_bytes);

}  // namespace ikada
