#include "bench/operations.h"

#include <fmt/format.h>

#include "cli/text.h"
#include "client/core.h"
#include "protocol/sharding.h"

namespace ikada::bench {
namespace {

constexpr uint64_t kMaxAmount = 100;

Bytes text_of(const fmt::format_int& number) { return {number.data(), number.size()}; }

}  // namespace

Operations::Operations(const Plan& plan, Share share, uint64_t seed)
    : workload_(plan.workload),
      keys_(plan.keys),
      pairs_(plan.pairs),
      shards_(plan.shards),
      share_(share),
      dataset_(plan.value_bytes),
      random_(seed),
      chooser_(plan.workload.distribution) {}

void Operations::begin(Operation& operation) {
  const bool other = workload_.other_percent > 0 && random_.below(100) < workload_.other_percent;
  operation.kind = other ? workload_.other : workload_.usual;
  operation.reads_left = 0;
  uint64_t& key = operation.sides[0].key;
  switch (operation.kind) {
    case Kind::kRead:
    case Kind::kReadModifyWrite:
      operation.reads_left = 1;
      [[fallthrough]];
    case Kind::kUpdate:
      key = choose_key();
      break;
    case Kind::kInsert:
      key = keys_ + share_.turn(insertions_.begin());
      break;
    case Kind::kScan:
      key = choose_key();
      operation.rows_left = static_cast<uint32_t>(random_.between(1, kMaxScanRows));
      break;
    case Kind::kTransfer:
      begin_transfer(operation);
      break;
    case Kind::kLoadValue:
    case Kind::kLoadBalance:
      key = share_.turn(loaded_++);
  }
}

// The latest keys are this thread's own inserts, since it cannot know how far the others have got.
uint64_t Operations::choose_key() {
  if (workload_.distribution != Distribution::kLatest) return chooser_.draw(random_, keys_);
  const uint64_t position = chooser_.draw(random_, keys_ + insertions_.present());
  return position < keys_ ? position : keys_ + share_.turn(position - keys_);
}

bool Operations::is_wanted_pair(uint64_t payer, uint64_t payee) {
  if (pairs_ == Pairs::kAny) return true;
  const auto shard_of = [&](uint64_t key) {
    return protocol::shard_of(dataset_.key(key), shards_);
  };
  return (shard_of(payer) == shard_of(payee)) == (pairs_ == Pairs::kWithin);
}

void Operations::begin_transfer(Operation& operation) {
  uint64_t payer = 0;
  uint64_t payee = 0;
  do {
    payer = choose_key();
    payee = (payer + 1 + random_.below(keys_ - 1)) % keys_;
  } while (!is_wanted_pair(payer, payee));
  const auto amount = static_cast<int64_t>(random_.between(1, kMaxAmount));
  operation.sides = {{{.key = payer, .balance = -amount}, {.key = payee, .balance = amount}}};
  operation.reads_left = 2;
}

bool Operations::send(const Operation& operation, client::Core& client, Callback done) {
  if (operation.reads_left > 0) {
    const uint64_t next = operation.sides[operation.reads_left - 1].key;
    return client.get(dataset_.key(next), {}, std::move(done));
  }
  const Bytes key = dataset_.key(operation.key());
  switch (operation.kind) {
    case Kind::kScan:
      return client.scan({key, Dataset::kEnd, operation.rows_left}, {}, std::move(done));
    case Kind::kReadModifyWrite:
    case Kind::kTransfer:
      return commit(operation, client, std::move(done));
    case Kind::kLoadBalance:
      return client.write(protocol::Put{key, text_of(fmt::format_int(kOpeningBalance))},
                          std::move(done));
    default:
      return client.write(protocol::Put{key, dataset_.value(operation.key())}, std::move(done));
  }
}

bool Operations::commit(const Operation& operation, client::Core& client, Callback done) {
  const auto replace = [&](const Operation::Side& side, Bytes value) {
    const Bytes key = dataset_.key(side.key);
    txn_.if_version(key, side.version).put(key, value);
  };
  txn_.clear();
  if (operation.kind == Kind::kTransfer) {
    for (const auto& side : operation.sides) replace(side, text_of(fmt::format_int(side.balance)));
  } else {
    replace(operation.sides[0], dataset_.value(operation.key()));
  }
  return client.commit(txn_, {}, std::move(done));
}

Operations::Verdict Operations::receive(Operation& operation, const ResultView& result) {
  if (operation.kind == Kind::kInsert) note_insert(operation.key(), result.ok());
  if (result.status == Status::kNotFound) return Verdict::kWrongRead;
  if (result.status == Status::kConflict) return Verdict::kConflict;
  if (!result.ok()) return Verdict::kFailed;
  if (operation.reads_left > 0) return check_read(operation, result);
  return operation.kind == Kind::kScan ? check_rows(operation, result) : Verdict::kDone;
}

void Operations::note_insert(uint64_t key, bool acknowledged) {
  const uint64_t number = (key - keys_) / share_.threads;
  acknowledged ? insertions_.acknowledge(number) : insertions_.fail(number);
}

Operations::Verdict Operations::check_read(Operation& operation, const ResultView& result) {
  Operation::Side& side = operation.sides[--operation.reads_left];
  side.version = result.version;
  if (operation.kind == Kind::kTransfer) {
    const std::optional<int64_t> balance = cli::parse_integer(result.value);
    if (!balance || __builtin_add_overflow(side.balance, *balance, &side.balance)) {
      return Verdict::kWrongRead;
    }
  } else if (result.value != dataset_.value(side.key)) {
    return Verdict::kWrongRead;
  }
  return operation.kind == Kind::kRead ? Verdict::kDone : Verdict::kContinue;
}

// Every loaded key must be there, with its value. Beyond them lie inserts under way and what
// earlier runs left, which need only be in order.
Operations::Verdict Operations::check_rows(Operation& operation, const ResultView& result) {
  if (result.rows.size() > operation.rows_left) return Verdict::kWrongRead;
  uint64_t& next = operation.sides[0].key;
  for (const auto& row : result.rows) {
    if (next < keys_) {
      if (row.key != dataset_.key(next) || row.value != dataset_.value(next)) {
        return Verdict::kWrongRead;
      }
      ++next;
    } else {
      const std::optional<uint64_t> number = Dataset::number_of(row.key);
      if (!number || *number < next) return Verdict::kWrongRead;
      next = *number + 1;
    }
  }
  operation.rows_left -= static_cast<uint32_t>(result.rows.size());
  if (operation.rows_left == 0) return Verdict::kDone;
  if (result.more) return Verdict::kContinue;
  return next < keys_ ? Verdict::kWrongRead : Verdict::kDone;
}

}  // namespace ikada::bench
