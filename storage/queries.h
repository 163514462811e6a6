#pragma once

#include "protocol/messages.h"
#include "storage/snapshots.h"
#include "storage/tree_reader.h"

namespace ikada::storage {

// What a read sees: a tree as of `version`. If the tree has moved on, `past` has what it replaced.
struct View {
  Root root;
  Version version;
  const Snapshots* past = nullptr;
};

// Answers clients' reads.
class Queries {
 public:
  explicit Queries(TreeReader& reader) : reader_(reader) {}

  // What a Get does when some of its leaves are still on the disk.
  enum class OnMiss : uint8_t { kAnswerTheFirst, kWaitForAll };

  // The reply, valid until the next call, or nothing while pages are being read. A reply stops
  // early rather than grow large. Throws Damage.
  std::optional<protocol::ReadReply> answer(const View& view, const protocol::Read& read,
                                            OnMiss on_miss = OnMiss::kAnswerTheFirst);

  // How many operations the last reply answers: each key of a Get, or one Scan.
  size_t operations() const { return operations_; }

 private:
  // Each fills `answers_`, and returns whether that is all of them.
  bool fill(const View& view, Keyspace keyspace, const protocol::Get& get, OnMiss on_miss);
  bool fill(const View& view, Keyspace keyspace, const protocol::Scan& scan);
  bool scan_past(const View& view, const TreeReader::Range& range,
                 const TreeReader::Visitor& visit);

  TreeReader& reader_;
  KeyBatch keys_;
  protocol::KeySpan span_;
  std::string last_skipped_;
  std::string answers_;
  size_t operations_ = 0;
};

// Reads a whole tree as Rows with their tree keys, a piece at a time.
class RowCursor {
 public:
  RowCursor(TreeReader& reader, const Root& root) : reader_(&reader), root_(root) {}

  // Appends rows until `rows` has reached `max_bytes`. Throws Damage.
  TreeReader::ScanEnd read(std::string& rows, size_t max_bytes);

 private:
  TreeReader* reader_;
  Root root_;
  std::string next_key_;
};

}  // namespace ikada::storage
