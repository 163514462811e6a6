#include "sql/store/store.h"

#include <utility>

#include "client/results.h"

namespace ikada::sql {
namespace {

constexpr Duration kWaitForRoom = 1ms;
constexpr Duration kTurn = 1ms;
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

Page take_page(Result answer, KeySpan& rest) {
  Page page{std::move(answer.rows), {rest.begin, rest.end}, answer.version};
  if (!answer.more) {
    rest.end = rest.begin;
    return page;
  }
  rest.pass(page.rows.back().key);
  if (page.rows.back().version == 0) page.rows.pop_back();  // it only marks how far the scan got
  if (rest.reverse) {
    page.range.begin = rest.end;
  } else {
    page.range.end = rest.begin;
  }
  return page;
}

void Store::submit(Result& answer, absl::FunctionRef<bool(Callback)> call) {
  const auto done = [this, &answer](const ResultView& view) {
    answer = client::copy_of(view);
    if (!answer.ok() && answer.status != Status::kNotFound) failure_ = &answer;
    if (--unanswered_ == 0) fiber_.wake();
  };
  ++unanswered_;
  while (!call(done)) fiber_.wait(Instant::clock::now() + kWaitForRoom);
}

// A cancel must not end this wait, since the callbacks point into the caller's frame.
Status Store::await() {
  while (unanswered_ > 0) fiber_.wait(kNever);
  turn_began_ = Instant::clock::now();
  const Result* failure = std::exchange(failure_, nullptr);
  if (failure == nullptr) return Status::kOk;
  if (failure->status != Status::kConflict && failure->status != Status::kUnknown)
    cluster_failure(*failure);
  return failure->status;
}

void Store::ask(ReadSnapshot& snapshot, Bytes key, Result& answer) {
  submit(answer, [&](Callback done) { return snapshot.get(key, std::move(done)); });
}

void Store::ask(ReadSnapshot& snapshot, std::span<const std::string> keys,
                std::vector<Result>& answers) {
  answers.resize(keys.size());
  for (size_t i = 0; i < keys.size(); ++i) ask(snapshot, keys[i], answers[i]);
}

void Store::ask(ReadSnapshot& snapshot, const KeySpan& span, uint32_t limit, Result& answer) {
  submit(answer, [&](Callback done) {
    return snapshot.scan({span.begin, span.end}, {limit, span.reverse}, std::move(done));
  });
}

bool Store::await_reads() {
  const Status status = await();
  check_cancel();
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
  return take_page(std::move(answer), rest);
}

Result Store::send(const Txn& txn) {
  check_cancel();
  Result result;
  submit(result, [&](Callback done) { return client_.commit(txn, {}, std::move(done)); });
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

void Store::pause(Instant deadline) {
  check_cancel();
  fiber_.wait(deadline);
  turn_began_ = Instant::clock::now();
}

void Store::share() {
  if (Instant::clock::now() >= turn_began_ + kTurn) pause(Instant{});
}

void Store::cancel() {
  if (!std::exchange(cancelled_, true)) fiber_.wake();
}

void Store::check_cancel() const {
  if (cancelled_) throw Error(state::kCanceled, "canceling statement due to user request");
}

}  // namespace ikada::sql
