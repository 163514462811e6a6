#pragma once

#include "protocol/two_phase.h"
#include "protocol/write_set.h"
#include "storage/request_ids.h"

namespace ikada::storage {

// Runs one Transact at a time, in slices. It first decides the whole outcome without changing
// anything, and only then writes, so that nothing ever has to be undone.
class Transactor {
 public:
  // The spare space is enough for a transaction that writes no more keys than this.
  static constexpr size_t kSmallKeys = 256;

  struct Terms {
    Keyspace keyspace;
    bool disk_full = false;
    size_t max_reply_bytes = kMaxReplyBytes;
    bool trial = false;                       // it only works out the result
    const protocol::Decide* whole = nullptr;  // if other shards have prepared the rest of it
  };

  Transactor(Editor& editor, RequestIds& ids) : editor_(editor), ids_(ids) {}

  // `txn` must be well formed, and its bytes must stay in place until it has ended.
  void begin(const protocol::Transact& txn, const Terms& terms);
  void abandon() { stage_ = Stage::kIdle; }

  bool running() const { return stage_ != Stage::kIdle; }

  // Whether the tree may hold some of its writes and not others.
  bool writing() const { return stage_ >= Stage::kEraseRanges; }

  // Goes on until it has ended, needs a page, or has used up `fuel`, of which each key takes one.
  // At the end it appends its OperationResult to `results`, and returns true. Throws Damage.
  bool resume(int64_t& fuel, std::string& results);

  // Of the one that ended last. One that was declined, or recalled by its id, took no effect.
  bool guards_held() const { return guards_held_; }
  bool took_effect() const { return took_effect_; }

 private:
  enum class Stage : uint8_t { kIdle, kRecall, kGuards, kSteps, kEraseRanges, kWriteKeys, kFile };

  // Each returns whether it got to its end.
  bool run_stage();
  bool recall();
  bool check_guards();
  bool take_steps();
  bool erase_ranges();
  bool write_keys();
  bool file();

  // Each returns whether the guard holds, or nothing if it must wait.
  std::optional<bool> check(const protocol::VersionIs& guard);
  std::optional<bool> check(const protocol::ValueIs& guard);
  std::optional<bool> check(const protocol::RangeUnchanged& guard);

  // Each returns false if it must wait.
  bool take(const protocol::Put& put);
  bool take(const protocol::Delete& erase);
  bool take(const protocol::Add& add);
  bool take(const protocol::Fetch& fetch);
  bool take(const protocol::DeleteRange& range);

  void read_ahead();
  template <class GuardOrStep>
  void gather_reads();

  void adopt(Bytes others_result);
  Version next_version() const;
  std::optional<Value> read_own(Bytes key);
  void decide();
  void conclude(const protocol::OperationResult& result);
  uint64_t fingerprint() const;
  void spend(size_t value_bytes) { fuel_ -= static_cast<int64_t>(1 + value_bytes / 256); }

  Editor& editor_;
  RequestIds& ids_;
  protocol::Transact txn_;
  Terms terms_;
  Stage stage_ = Stage::kIdle;
  int64_t fuel_ = 0;

  Bytes pending_;  // the guards, and then the steps, that are still to come
  bool guards_held_ = true;
  bool took_effect_ = false;
  std::optional<protocol::Declined> declined_;
  bool walking_ = false;
  protocol::KeySpan span_;
  uint64_t keys_seen_ = 0;
  std::string doomed_;
  KeyBatch ahead_;

  protocol::WriteSet writes_;
  protocol::WriteSet::Ranges::const_iterator next_range_;
  protocol::WriteSet::Keys::const_iterator next_key_;
  std::string step_results_;
  std::string record_;  // the fingerprint, then the result
};

}  // namespace ikada::storage
