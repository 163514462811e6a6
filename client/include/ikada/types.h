#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace ikada {

enum class Status : uint8_t {
  kOk,           // it happened
  kNotFound,     // there is no such key
  kConflict,     // a guard was false, or a snapshot is gone; starting over may succeed
  kRefused,      // it did not happen, and would not if tried again
  kUnavailable,  // it did not happen
  kUnknown,      // a write that may have happened, or may yet
};

template <class Text>
struct BasicRow {
  Text key;
  Text value;
  uint64_t version = 0;
};

// What one step of a Txn came to.
template <class Text>
struct BasicStep {
  bool found = false;    // from get and del: the key existed
  uint64_t version = 0;  // from get
  Text value;            // from get
  int64_t sum = 0;       // from add
};

template <class Text>
struct BasicResult {
  Status status = Status::kOk;
  std::string_view reason;  // for people, unless kOk; valid for the life of the program

  // Of the write that was made, or that set the value that was read. For a scan, or a Txn that
  // wrote nothing, the newest version of all at that moment. Versions only ever rise, and compare
  // only within a shard: it is 0 for what spans several.
  uint64_t version = 0;

  Text value;                          // from get
  int64_t sum = 0;                     // from add
  std::vector<BasicRow<Text>> rows;    // from scan
  bool more = false;                   // from scan: the range may go on after the last row
  std::vector<BasicStep<Text>> steps;  // from a Txn: one for each step of the branch that ran

  bool ok() const { return status == Status::kOk; }
};

using KeyValue = BasicRow<std::string>;
using Result = BasicResult<std::string>;

// A result whose text is valid only until the callback returns.
using ResultView = BasicResult<std::string_view>;

// It must not throw.
using Callback = std::function<void(const ResultView&)>;

struct ReadOptions {
  bool stale = false;  // answer from what the replica has now, even without a majority
  uint32_t from = 0;   // the id of the node that answers, or 0 to let the client choose

  bool operator==(const ReadOptions&) const = default;
};

struct WriteOptions {
  // The caller's own name for this write, of up to 256 bytes. For at least 24 hours, the same write
  // under the same id, from any client, changes nothing and gets the first one's result. Another
  // write under that id is refused.
  std::string_view id;
};

struct ScanOptions {
  uint64_t limit = UINT64_MAX;
  bool reverse = false;
};

// The keys from `begin` up to but not including `end`. An empty `end` sets no bound.
struct KeyRange {
  std::string begin;
  std::string end;

  static KeyRange with_prefix(std::string_view prefix);

  // Narrows the range to what follows `key`, which is how a scan gets its next page.
  void resume_after(std::string_view key) { begin = std::string(key) + '\0'; }
};

namespace client {
class Core;  // NOLINT(cppcoreguidelines-virtual-class-destructor): it is final
class Draft;
}  // namespace client

// A one-shot transaction: guards, the steps to take if they all hold, and the steps to take
// otherwise. It is decided and applied atomically, in one round trip. A step sees the earlier ones.
//
//   Txn().if_version("a", 7).put("a", "new").add("edits", 1).otherwise().get("a")
class Txn {
 public:
  Txn& if_version(std::string_view key, uint64_t version);
  Txn& if_value(std::string_view key, std::string_view value);
  Txn& if_absent(std::string_view key) { return if_version(key, 0); }

  // The range still has `keys` keys, and none is newer than `version`: what a scan reported. The
  // range must lie within one shard.
  Txn& if_unchanged(const KeyRange& range, uint64_t keys, uint64_t version);

  Txn& get(std::string_view key);
  Txn& put(std::string_view key, std::string_view value);
  Txn& del(std::string_view key);
  Txn& del_range(const KeyRange& range);

  // If the value is not a number, or the sum overflows, the whole transaction is refused.
  Txn& add(std::string_view key, int64_t amount);

  // The steps that follow run only if a guard is false. The status is then kConflict.
  Txn& otherwise();

  // Empties it for reuse, keeping its memory.
  void clear();

 private:
  friend class client::Core;
  friend class client::Draft;

  std::string& branch() { return in_otherwise_ ? otherwise_ : then_; }

  std::string guards_;
  std::string placed_guards_;
  std::string then_;
  std::string otherwise_;
  bool in_otherwise_ = false;
};

}  // namespace ikada
