#include <ikada/client.h>

#include <thread>

#include "client/handles.h"

namespace ikada {
namespace {

using client::Core;

constexpr Duration kFirstRetryPause = 200us;
constexpr Duration kMaxBackoff = 20ms;

// A transaction that only reads, and keeps being overtaken, then holds up writers for a moment.
constexpr unsigned kFailedReadsBeforeCut = 2;

}  // namespace

struct Client::Parts : client::Connection {
  using Connection::Connection;

  Result write(const protocol::Operation& operation) {
    return await([&](Core& core, const Callback& done) { return core.write(operation, done); });
  }

  bool write(const protocol::Operation& operation, Callback& done) {
    return submit(
        done, [&](Core& core, Callback taken) { return core.write(operation, std::move(taken)); });
  }
};

Client::Client(const ClientSettings& settings) : parts_(std::make_unique<Parts>(settings)) {}
Client::Client(const ClientSettings& settings, std::unique_ptr<Port> wire)
    : parts_(std::make_unique<Parts>(settings, std::move(wire))) {}
Client::Client(Client&&) noexcept = default;
Client& Client::operator=(Client&&) noexcept = default;
Client::~Client() = default;

// Only a transaction can carry an id, so a single write that has one goes as a transaction.
Result Client::put(std::string_view key, std::string_view value, WriteOptions options) {
  if (options.id.empty()) return parts_->write(protocol::Put{key, value});
  return commit(Txn().put(key, value), options);
}

Result Client::del(std::string_view key, WriteOptions options) {
  if (options.id.empty()) return parts_->write(protocol::Delete{key});
  Result result = commit(Txn().del(key), options);
  const bool absent = result.ok() && !result.steps.at(0).found;
  return absent ? client::failure(protocol::Declined::kNotFound) : result;
}

Result Client::add(std::string_view key, int64_t amount, WriteOptions options) {
  if (options.id.empty()) return parts_->write(protocol::Add{key, amount});
  Result result = commit(Txn().add(key, amount), options);
  if (result.ok()) result.sum = result.steps.at(0).sum;
  return result;
}

Result Client::commit(const Txn& txn, WriteOptions options) {
  return parts_->await(
      [&](Core& core, const Callback& done) { return core.commit(txn, options, done); });
}

Result Client::get(std::string_view key, ReadOptions options) {
  return parts_->await(
      [&](Core& core, const Callback& done) { return core.get(key, options, done); });
}

Result Client::scan(const KeyRange& range, uint32_t limit, ReadOptions options) {
  return parts_->await(
      [&](Core&, const Callback& done) { return scan(range, limit, options, done); });
}

Cursor Client::cursor(const KeyRange& range, ScanOptions options, ReadOptions read) {
  auto owned = std::make_unique<client::SnapshotReader>(*parts_, read, range);
  client::SnapshotReader& reader = *owned;
  return Cursor(std::make_unique<Cursor::Parts>(
      Cursor::Parts{std::move(owned), reader, {range, options, nullptr}}));
}

// A read-only key cannot have its reads checked at the end.
Transaction Client::begin() {
  return Transaction(std::make_unique<Transaction::Parts>(*parts_, parts_->read_only()));
}

Result Client::transact(const std::function<void(Transaction&)>& body) {
  const Instant deadline = parts_->now() + parts_->timeout();
  unsigned failed_reads = 0;
  for (Duration backoff = kFirstRetryPause;; backoff = std::min(2 * backoff, kMaxBackoff)) {
    Transaction transaction(std::make_unique<Transaction::Parts>(
        *parts_, parts_->read_only() || failed_reads >= kFailedReadsBeforeCut));
    const std::optional<Result>& outcome = transaction.parts_->outcome;
    try {
      body(transaction);
    } catch (...) {
      if (outcome || !transaction.parts_->abandon_if_misled()) throw;
    }
    if (!outcome) transaction.commit();
    if (outcome->status != Status::kConflict || parts_->now() + backoff >= deadline)
      return *outcome;
    if (transaction.parts_->draft.writes().empty()) ++failed_reads;
    // At random, so that rivals do not meet again at once.
    std::this_thread::sleep_for(Random(fresh_seed()).between(0ns, backoff));
  }
}

bool Client::put(std::string_view key, std::string_view value, Callback done) {
  return parts_->write(protocol::Put{key, value}, done);
}

bool Client::del(std::string_view key, Callback done) {
  return parts_->write(protocol::Delete{key}, done);
}

bool Client::add(std::string_view key, int64_t amount, Callback done) {
  return parts_->write(protocol::Add{key, amount}, done);
}

bool Client::commit(const Txn& txn, WriteOptions options, Callback done) {
  return parts_->submit(done, [&](Core& core, Callback taken) {
    return core.commit(txn, options, std::move(taken));
  });
}

bool Client::get(std::string_view key, ReadOptions options, Callback done) {
  return parts_->submit(
      done, [&](Core& core, Callback taken) { return core.get(key, options, std::move(taken)); });
}

bool Client::scan(const KeyRange& range, uint32_t limit, ReadOptions options, Callback done) {
  const protocol::Scan scan{range.begin, range.end, limit};
  return parts_->submit(
      done, [&](Core& core, Callback taken) { return core.scan(scan, options, std::move(taken)); });
}

ReadSnapshot Client::snapshot(ReadOptions options) {
  return ReadSnapshot(std::make_unique<ReadSnapshot::Parts>(*parts_, options));
}

void Client::poll(std::chrono::nanoseconds patience) { parts_->poll(patience); }

void Client::flush() {
  parts_->with_core([](Core& core) { core.flush(); });
}

int Client::descriptor() const { return parts_->descriptor(); }

std::chrono::steady_clock::time_point Client::deadline() const {
  Instant deadline = kNever;
  parts_->with_core([&](const Core& core) { deadline = core.deadline(); });
  return deadline;
}

}  // namespace ikada
