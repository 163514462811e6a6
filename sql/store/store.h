#pragma once

#include <absl/functional/function_ref.h>
#include <ikada/client.h>

#include <optional>
#include <span>

#include "protocol/key_span.h"
#include "sql/error.h"
#include "sql/fiber.h"

namespace ikada::sql {

using protocol::KeySpan;

// All the keys of a range at one version, in the order of the scan.
struct Page {
  std::vector<KeyValue> rows;
  KeyRange range;
  uint64_t version = 0;
};

// Makes a Page of a scan's answer, and takes its range off `rest`.
Page take_page(Result answer, KeySpan& rest);

inline KeySpan span_of(KeyRange range) { return {std::move(range.begin), std::move(range.end)}; }

[[noreturn]] void serialization_failure(const std::string& cause);

// One fiber's use of the Client. Calls that wait throw an Error if the cluster cannot answer.
class Store {
 public:
  Store(Client& client, Fiber& fiber) : client_(client), fiber_(fiber) {}

  ReadSnapshot snapshot(ReadOptions options = {}) { return client_.snapshot(options); }

  // The reads that are asked for before await_reads() share a round trip. It returns false if
  // their snapshot is gone.
  void ask(ReadSnapshot& snapshot, Bytes key, Result& answer);
  void ask(ReadSnapshot& snapshot, std::span<const std::string> keys, std::vector<Result>& answers);
  void ask(ReadSnapshot& snapshot, const KeySpan& span, uint32_t limit, Result& answer);
  [[nodiscard]] bool await_reads();

  // Runs `ask_from` on a snapshot of its own, and waits for the answers.
  void read_once(ReadOptions options, absl::FunctionRef<void(ReadSnapshot&)> ask_from);
  Page next_page(KeySpan& rest, uint32_t limit);

  // Both give kOk or kConflict. apply() is for writes that no user can see, so that an unknown
  // outcome is a plain failure.
  Result commit(const Txn& txn);
  Result apply(const Txn& txn);

  // Does not wait, and the write may be lost.
  void apply_later(const Txn& txn);

  // These three throw an Error once the statement has been cancelled. pause() may end early.
  // share() lets other fibers run if this one has had its turn. breathe() is for each row, and
  // does the same now and then.
  void pause(Instant deadline);
  void share();
  void breathe() {
    if (++breaths_ % kRowsPerLookAtClock == 0) share();
  }

  void cancel();
  void forget_cancel() { cancelled_ = false; }
  Fiber& fiber() const { return fiber_; }

 private:
  static constexpr uint32_t kRowsPerLookAtClock = 16;

  void submit(Result& answer, absl::FunctionRef<bool(Callback)> call);
  void check_cancel() const;
  Status await();
  Result send(const Txn& txn);

  Client& client_;
  Fiber& fiber_;
  size_t unanswered_ = 0;
  const Result* failure_ = nullptr;
  Instant turn_began_;
  uint32_t breaths_ = 0;
  bool cancelled_ = false;
};

}  // namespace ikada::sql
