#pragma once

#include <absl/functional/function_ref.h>
#include <ikada/client.h>

#include <optional>
#include <span>

#include "protocol/key_span.h"
#include "sql/pacer.h"

namespace ikada::sql {

using protocol::KeySpan;

// All the keys of a range at one version, in the order of the scan.
struct Page {
  std::vector<KeyValue> rows;
  KeyRange range;
  uint64_t version = 0;

  // Takes its range off the front of the span.
  void advance(KeySpan& rest) const {
    rest.reverse ? rest.end = range.begin : rest.begin = range.end;
  }
};

size_t bytes_in(std::span<const KeyValue> rows);

// From the answer to a scan of that span.
Page page_of(Result answer, KeySpan span);

inline KeySpan span_of(KeyRange range) { return {std::move(range.begin), std::move(range.end)}; }

[[noreturn]] void serialization_failure(const std::string& cause);

// To many reads in one round trip. So that large rows cannot fill the memory, those that come after
// the first few MiB are left out, and must be asked for again.
using Answers = std::vector<std::optional<Result>>;

// One fiber's use of the Client. Calls that wait throw an Error if the cluster cannot answer.
class Store {
 public:
  Store(Client& client, Fiber& fiber) : client_(client), pacer_(fiber) {}

  ReadSnapshot snapshot(ReadOptions options = {}) { return client_.snapshot(options); }

  // The reads that are asked for before await_reads() share a round trip. It returns false if
  // their snapshot is gone.
  void ask(ReadSnapshot& snapshot, Bytes key, Result& answer);
  void ask(ReadSnapshot& snapshot, std::span<const std::string> keys, Answers& answers);
  void ask(ReadSnapshot& snapshot, const KeySpan& span, uint32_t limit, Result& answer);
  void ask(ReadSnapshot& snapshot, std::span<const KeySpan> spans, uint32_t limit,
           Answers& answers);
  [[nodiscard]] bool await_reads();

  // Runs `ask_from` on a snapshot of its own, and waits for the answers.
  void read_once(ReadOptions options, absl::FunctionRef<void(ReadSnapshot&)> ask_from);
  // Takes the page off `rest`.
  Page next_page(KeySpan& rest, uint32_t limit);

  // Both give kOk or kConflict. apply() is for writes that no user can see, so that an unknown
  // outcome is a plain failure.
  Result commit(const Txn& txn);
  Result apply(const Txn& txn);

  // Does not wait, and the write may be lost.
  void apply_later(const Txn& txn);

  Pacer& pacer() { return pacer_; }

 private:
  Callback into(Result& answer);
  Callback into(std::optional<Result>& answer);
  void count_answer(const ResultView& view);
  void submit(absl::FunctionRef<bool()> call);
  Status await();
  Result send(const Txn& txn);

  Client& client_;
  Pacer pacer_;
  size_t unanswered_ = 0;
  size_t answered_bytes_ = 0;
  std::optional<Result> failure_;
};

}  // namespace ikada::sql
