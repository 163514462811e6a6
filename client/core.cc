#include "client/core.h"

#include "client/coordinator.h"
#include "protocol/sharding.h"

namespace ikada::client {
namespace {

using namespace protocol;

constexpr std::string_view kReadOnly = "the key in these settings is read-only";

bool refuse(const Callback& done, std::string_view reason) {
  done({.status = Status::kRefused, .reason = reason});
  return true;
}

}  // namespace

Core::Core(Port& port, const Clock& clock, std::vector<Address> nodes, const LaneOptions& options,
           uint64_t seed)
    : clock_(clock),
      read_only_(options.read_only),
      max_errands_(options.max_requests),
      random_(seed),
      transport_(port, clock, random_.next()),
      shards_(transport_, std::move(nodes), options, random_),
      errands_(options.timeout, random_),
      scanner_(shards_, errands_, random_) {}

bool Core::write(const Operation& operation, Callback done) { return write(operation, {}, done); }

bool Core::commit(const Txn& txn, WriteOptions options, Callback done) {
  return write(Transact{options.id, txn.guards_, txn.then_, txn.otherwise_}, txn.placed_guards_,
               done);
}

bool Core::write(const Operation& operation, Bytes placed, Callback& done) {
  if (read_only_) return refuse(done, kReadOnly);
  if (const Bytes limit = broken_limit(operation); !limit.empty()) return refuse(done, limit);
  return route(operation, placed, done, now());
}

bool Core::get(Bytes key, ReadOptions options, Callback done, Snapshot* snapshot) {
  if (key.size() > kMaxKeyBytes) return refuse(done, kKeyTooLong);
  return route(key, {options, snapshot}, done, now());
}

bool Core::scan(const Scan& scan, ReadOptions options, Callback done, Snapshot* snapshot) {
  if (scan.limit == 0) return refuse(done, "a scan's limit must be at least 1");
  if (!well_formed(Read{.query = scan})) return refuse(done, kKeyTooLong);
  return route(scan, {options, snapshot}, done, now());
}

bool Core::cut(const KeyRange& range, ReadOptions options, Callback done, Snapshot& snapshot) {
  const Scan scan{range.begin, range.end, 1};
  if (!well_formed(Read{.query = scan})) return refuse(done, kKeyTooLong);
  return start(done, now(), [&](Errand& errand) {
    return scanner_.cut(errand, OwnedScan(scan), options, snapshot);
  });
}

bool Core::route(const Operation& operation, Bytes placed, Callback& done, Instant at) {
  const size_t count = shards_.count();
  if (count == 1) return shards_[{}].writes.submit(operation, done, at);
  if (const std::optional<Bytes> key = key_in(operation)) {
    return shards_[shard_of(*key, count)].writes.submit(operation, done, at);
  }
  const auto& txn = std::get<Transact>(operation);
  if (const std::optional<ShardId> sole = sole_shard_of(txn, count); sole && placed.empty()) {
    return shards_[*sole].writes.submit(operation, done, at);
  }
  SplitTxn split(txn, placed, count);
  if (!split.refusal().empty()) return refuse(done, split.refusal());
  return start(done, at,
               [&](Errand& errand) { return commit_across(errand, shards_, std::move(split)); });
}

bool Core::route(Bytes key, Source source, Callback& done, Instant at) {
  return shards_[shard_of(key, shards_.count())].reads.submit(key, source, done, at);
}

bool Core::route(const Scan& scan, Source source, Callback& done, Instant at) {
  const uint16_t count = shards_.count();
  if (source.snapshot != nullptr) source.snapshot->shards = count;
  if (count > 1 && source.snapshot == nullptr && !source.options.stale) {
    return start(done, at, [&](Errand& errand) {
      return scanner_.strict_page(errand, OwnedScan(scan), source.options);
    });
  }
  if (const std::optional<ShardId> sole = shard_of(Access{scan.begin, bounded(scan.end)}, count)) {
    return shards_[*sole].reads.submit(scan, source, done, at);
  }
  return start(done, at,
               [&](Errand& errand) { return scanner_.page(errand, OwnedScan(scan), source); });
}

// All that was queued so far waits, unsent, in shard 0's lanes.
void Core::reroute() {
  std::list<Unsent> unsent = shards_[{}].writes.recall();
  unsent.merge(shards_[{}].reads.recall(), [](const Unsent& one, const Unsent& other) {
    return one.queued_at < other.queued_at;
  });
  rerouting_ = true;
  for (Unsent& request : unsent) {
    Bytes rest = request.body;
    for (Callback& done : request.callbacks) {
      const Instant at = request.queued_at;
      const bool queued = !request.source ? route(take_front<Operation>(rest), {}, done, at)
                          : request.is_scan
                              ? route(take_front<Scan>(rest), *request.source, done, at)
                              : route(take_front<Bytes>(rest), *request.source, done, at);
      if (!queued) done({Status::kUnavailable, kQueueFull});
    }
  }
  rerouting_ = false;
}

void Core::close(const Snapshot& snapshot) {
  close_unflushed(snapshot);
  transport_.flush();
}

bool Core::receive(Address from, Authority /*sender*/, Bytes message, Instant now) {
  polled_at_ = now;
  const auto envelope = decode<Envelope>(message);
  const size_t count_before = shards_.count();
  const bool valid = envelope && shards_.handle(from, *envelope, now);
  if (shards_.count() != count_before) reroute();
  return valid;
}

bool Core::poll() {
  const bool any = transport_.poll(*this);
  polled_at_ = clock_.now();
  shards_.tick(*polled_at_);
  errands_.tick(*polled_at_);
  polled_at_.reset();
  flush();
  return any;
}

void Core::flush() {
  shards_.send(clock_.now());
  transport_.flush();
}

Instant Core::deadline() const {
  return std::min({transport_.deadline(), shards_.deadline(), errands_.deadline()});
}

}  // namespace ikada::client
