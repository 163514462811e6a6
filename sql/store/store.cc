#include "sql/store/store.h"

#include <utility>

#include "base/limits.h"
#include "client/results.h"

namespace ikada::sql {
namespace {

constexpr Duration kWaitForRoom = 1ms;
constexpr size_t kMaxAnsweredBytes = 4 * kMiB;
constexpr int kMaxSnapshotAttempts = 4;

[[noreturn]] void cluster_failure(const Result& result) {
  const std::string reason(result.reason);
  if (result.status == Status::kRefused)
    throw Error(state::kInsufficientResources, "the cluster refused the statement: " + reason);
  throw Error(state::kUnavailable, "the cluster is unavailable: " + reason);
}

}  // namespace

void serialization_failure(const std::string& cause) {
  throw Error(state::kSerializationFailure, "could not serialize access: " + cause,
              "The transaction changed nothing, and may succeed if it is run again.");
}

size_t bytes_in(std::span<const KeyValue> rows) {
  size_t bytes = 0;
  for (const KeyValue& row : rows) bytes += sizeof row + row.key.size() + row.value.size();
  return bytes;
}

Page page_of(Result answer, KeySpan span) {
  if (answer.more) {
    span.stop_at(answer.rows.back().key);
    if (answer.rows.back().version == 0)
      answer.rows.pop_back();  // it only marks how far the scan got
  }
  return {std::move(answer.rows), {std::move(span.begin), std::move(span.end)}, answer.version};
}

Callback Store::into(Result& answer) {
  return [this, &answer](const ResultView& view) {
    answer = client::copy_of(view);
    count_answer(view);
  };
}

Callback Store::into(std::optional<Result>& answer) {
  return [this, &answer](const ResultView& view) {
    if (answered_bytes_ < kMaxAnsweredBytes) {
      answer = client::copy_of(view);
      answered_bytes_ += answer->value.size() + bytes_in(answer->rows);
    }
    count_answer(view);
  };
}

void Store::count_answer(const ResultView& view) {
  if (view.status != Status::kOk && view.status != Status::kNotFound)
    failure_ = client::copy_of(view);
  if (--unanswered_ == 0) pacer_.fiber().wake();
}

void Store::submit(absl::FunctionRef<bool()> call) {
  ++unanswered_;
  while (!call()) pacer_.wait(Instant::clock::now() + kWaitForRoom);
}

// A cancel must not end this wait, since the callbacks point into the caller's frame.
Status Store::await() {
  while (unanswered_ > 0) pacer_.wait(kNever);
  answered_bytes_ = 0;
  const std::optional<Result> failure = std::exchange(failure_, {});
  if (!failure) return Status::kOk;
  if (failure->status != Status::kConflict && failure->status != Status::kUnknown)
    cluster_failure(*failure);
  return failure->status;
}

void Store::ask(ReadSnapshot& snapshot, Bytes key, Result& answer) {
  submit([&] { return snapshot.get(key, into(answer)); });
}

void Store::ask(ReadSnapshot& snapshot, std::span<const std::string> keys, Answers& answers) {
  answers.assign(keys.size(), {});
  for (size_t i = 0; i < keys.size(); ++i)
    submit([&] { return snapshot.get(keys[i], into(answers[i])); });
}

void Store::ask(ReadSnapshot& snapshot, const KeySpan& span, uint32_t limit, Result& answer) {
  submit(
      [&] { return snapshot.scan({span.begin, span.end}, {limit, span.reverse}, into(answer)); });
}

void Store::ask(ReadSnapshot& snapshot, std::span<const KeySpan> spans, uint32_t limit,
                Answers& answers) {
  answers.assign(spans.size(), {});
  for (size_t i = 0; i < spans.size(); ++i) {
    const KeySpan& span = spans[i];
    submit([&] {
      return snapshot.scan({span.begin, span.end}, {limit, span.reverse}, into(answers[i]));
    });
  }
}

bool Store::await_reads() {
  const Status status = await();
  pacer_.check_cancel();
  return status == Status::kOk;
}

void Store::read_once(ReadOptions options, absl::FunctionRef<void(ReadSnapshot&)> ask_from) {
  for (int attempt = 0; attempt < kMaxSnapshotAttempts; ++attempt) {
    ReadSnapshot fresh = snapshot(options);
    ask_from(fresh);
    if (await_reads()) return;
  }
  serialization_failure("no snapshot lasted long enough");
}

Page Store::next_page(KeySpan& rest, uint32_t limit) {
  Result answer;
  read_once({}, [&](ReadSnapshot& snapshot) { ask(snapshot, rest, limit, answer); });
  Page page = page_of(std::move(answer), rest);
  page.advance(rest);
  return page;
}

Result Store::send(const Txn& txn) {
  pacer_.check_cancel();
  Result result;
  submit([&] { return client_.commit(txn, {}, into(result)); });
  await();
  return result;
}

Result Store::commit(const Txn& txn) {
  Result result = send(txn);
  if (result.status != Status::kUnknown) return result;
  throw Error(state::kOutcomeUnknown,
              "the transaction may or may not have committed: " + std::string(result.reason));
}

Result Store::apply(const Txn& txn) {
  Result result = send(txn);
  if (result.status != Status::kUnknown) return result;
  throw Error(state::kUnavailable, "the cluster is unavailable: no majority answered in time");
}

void Store::apply_later(const Txn& txn) {
  std::ignore = client_.commit(txn, {}, [](const ResultView&) {});
}

}  // namespace ikada::sql
