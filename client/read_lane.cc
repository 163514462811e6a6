#include "client/read_lane.h"

namespace ikada::client {
namespace {

using namespace protocol;

// What a read counts for in the window. Its reply is what fills buffers, and that size is unknown.
constexpr size_t kBytesPerRead = 2 * kKiB;

constexpr std::string_view kSnapshotTooOld =
    "the snapshot is too old: it sat idle, too much was written meanwhile, or its node is gone";

// After so many, a snapshot's replica is taken for dead. The leader then says that it is gone.
constexpr size_t kMaxSilencesOfPin = 3;

ReadMode mode_of(ReadOptions options, bool pinned) {
  if (options.stale) return ReadMode::kStale;
  return options.from != 0 || pinned ? ReadMode::kFromAnyReplica : ReadMode::kFromLeader;
}

}  // namespace

ReadLane::ReadLane(Router& router, const LaneOptions& options, uint64_t seed)
    : router_(router),
      options_(options),
      max_body_bytes_(std::min(kMaxReadRequestBytes, router.transport().max_unsplit_bytes() -
                                                         encoded_size(Envelope{{}, Read{}}))),
      first_id_(seed) {}

ReadLane::ReadRequest* ReadLane::open(Source source, bool is_scan, Instant now) {
  if (requests_.full()) return nullptr;
  ReadRequest& request = requests_.push();
  request.open(now + options_.timeout);
  request.source = source;
  request.is_scan = is_scan;
  request.in_flight = false;
  request.answered = request.silences = 0;
  return &request;
}

bool ReadLane::submit(Bytes key, Source source, Callback& done, Instant now) {
  ReadRequest* request = requests_.empty() ? nullptr : &requests_.back();
  const bool joins = request != nullptr && !request->is_scan && request->source == source &&
                     request->accepts(encoded_size(key), max_body_bytes_, now, options_);
  if (!joins) request = open(source, false, now);
  if (request == nullptr) return false;
  encode_onto(request->body, key);
  request->callbacks.push_back(std::move(done));
  return true;
}

bool ReadLane::submit(const Scan& scan, Source source, Callback& done, Instant now) {
  ReadRequest* request = open(source, true, now);
  if (request == nullptr) return false;
  encode_onto(request->body, scan);
  request->callbacks.push_back(std::move(done));
  return true;
}

std::list<Unsent> ReadLane::recall() {
  std::list<Unsent> all;
  for (; !requests_.empty(); requests_.pop()) {
    ReadRequest& request = requests_.front();
    Unsent& unsent = all.emplace_back(request.recall(options_));
    unsent.source = request.source;
    unsent.is_scan = request.is_scan;
    if (request.source.snapshot != nullptr) request.source.snapshot->pins.clear();
  }
  return all;
}

Snapshot::Pin* ReadLane::pin_of(Source source) const {
  return source.snapshot != nullptr ? &source.snapshot->pin(router_.shard()) : nullptr;
}

// A snapshot stays on its replica when the leadership moves on.
std::optional<Address> ReadLane::pinned_replica(const ReadRequest& request) const {
  const Snapshot::Pin* pin = pin_of(request.source);
  if (pin == nullptr || pin->id == 0) return {};
  return request.source.options.stale || pin->silences < kMaxSilencesOfPin ? pin->replica
                                                                           : std::nullopt;
}

std::optional<Address> ReadLane::route(const ReadRequest& request) const {
  const ReadOptions options = request.source.options;
  if (const std::optional<Address> pinned = pinned_replica(request)) return pinned;
  if (options.from != 0) return router_.address_of(NodeId{options.from});
  return options.stale ? router_.any_node() : router_.leader();
}

void ReadLane::send(Instant now) {
  if (term_ != router_.term()) {
    term_ = router_.term();
    for (size_t position = 0; position < requests_.size(); ++position) land(position);
  }
  searching_ = false;
  for (size_t position = cursor_; position < requests_.size(); ++position) {
    const ReadRequest& request = requests_[position];
    if (!request.done && !request.in_flight) {
      if (!pacer_.has_room(in_flight_ * kBytesPerRead)) break;
      const std::optional<Address> to = route(request);
      searching_ |= !to;
      if (to) transmit(position, *to, now);
    }
    if (!searching_) cursor_ = position + 1;
  }
  if (searching_ || (in_flight_ > 0 && !router_.leader())) router_.search(now);
}

void ReadLane::transmit(size_t position, Address to, Instant now) {
  ReadRequest& request = requests_[position];
  Read read{first_id_ + position * kIdsPerRequest + request.answered,
            mode_of(request.source.options, pinned_replica(request).has_value()),
            options_.keyspace,
            0,
            false,
            Get{{request.body}}};
  if (const Snapshot::Pin* pin = pin_of(request.source)) {
    read.snapshot = pin->id;
    read.opens = pin->id != 0 && !pin->version;
  }
  if (request.is_scan) read.query = *decode<Scan>(request.body);
  router_.send(to, read);
  if (!options_.batch) router_.end_datagram();
  request.sent_at = now;
  request.ever_sent = request.in_flight = true;
  ++in_flight_;
  next_check_ = std::min(next_check_, now + pacer_.patience());
}

// The request is no longer in flight. Unless it is done, it will be sent again.
void ReadLane::land(size_t position) {
  if (!std::exchange(requests_[position].in_flight, false)) return;
  --in_flight_;
  cursor_ = std::min(cursor_, position);
}

bool ReadLane::handle(Address from, const ReadReply& reply, Instant now) {
  const uint64_t offset = reply.id - first_id_;
  const size_t position = offset / kIdsPerRequest;
  if (position >= requests_.size()) return true;
  ReadRequest& request = requests_[position];
  const size_t first_key = offset % kIdsPerRequest;
  if (request.done || !request.ever_sent || first_key < request.answered) return true;
  const bool is_last = reply.extent != Extent::kContinued;
  if (first_key > request.answered) {
    // A part before this one is lost. Once the last has come, the missing keys are asked for again.
    if (is_last) land(position);
    return true;
  }

  if (is_last) {
    if (request.in_flight) pacer_.measured(now - request.sent_at);
    pacer_.delivered(kBytesPerRead);
  }
  bool well_formed = true;
  if (fits_snapshot(request, from, reply)) {
    well_formed =
        request.is_scan ? answer_scan(request, reply) : answer_get(request, reply.answers.bytes);
  } else {
    request.fail(Status::kConflict, kSnapshotTooOld, request.answered);
  }
  if (is_last || request.done) land(position);
  retire();
  return well_formed;
}

// A resent first read can open the snapshot on two replicas, at two versions. The first to answer
// counts.
bool ReadLane::fits_snapshot(const ReadRequest& request, Address from,
                             const ReadReply& reply) const {
  if (reply.extent == Extent::kSnapshotGone) return false;
  Snapshot::Pin* pin = pin_of(request.source);
  if (pin == nullptr) return true;
  if (!pin->version) *pin = {pin->id, reply.version, from};
  if (from == pin->replica) pin->silences = 0;
  pin->in_doubt |= reply.in_doubt;
  return pin->version == reply.version;
}

bool ReadLane::answer_get(ReadRequest& request, Bytes answers) {
  size_t count = request.answered;
  const auto asked_for = [&](const Found&) { return ++count <= request.callbacks.size(); };
  if (!all_decoded<Found>(answers, asked_for)) return false;

  Bytes keys = request.body;
  for (; request.answered < count; ++request.answered) {
    take_front<Bytes>(keys);
    const auto found = take_front<Found>(answers);
    const bool absent = found.version == Version{};
    request.callbacks[request.answered]({.status = absent ? Status::kNotFound : Status::kOk,
                                         .reason = absent ? kNoSuchKey : "",
                                         .version = found.version.value,
                                         .value = found.value});
  }
  request.body.erase(0, request.body.size() - keys.size());
  request.done = request.body.empty();
  return true;
}

bool ReadLane::answer_scan(ReadRequest& request, const ReadReply& reply) {
  ResultView result{.version = reply.version.value, .more = reply.extent == Extent::kPartial};
  const bool well_formed = all_decoded<Row>(reply.answers.bytes, [&](const Row& row) {
    result.rows.push_back({row.key, row.value, row.version.value});
    return true;
  });
  if (!well_formed || (result.more && result.rows.empty())) return false;
  request.done = true;
  request.callbacks.front()(result);
  return true;
}

void ReadLane::retire() {
  for (; !requests_.empty() && requests_.front().done; first_id_ += kIdsPerRequest) {
    requests_.front().close();
    requests_.pop();
    if (cursor_ > 0) --cursor_;
  }
}

std::string_view ReadLane::why_unanswered(const ReadRequest& request) const {
  if (request.source.options.from == 0 || !router_.ever_answered()) return timeout_reason(router_);
  return route(request)
             ? "the chosen node did not answer in time"
             : "the chosen node is not a member of the cluster, or holds no replica of that shard";
}

void ReadLane::tick(Instant now) {
  while (!requests_.empty() && requests_.front().deadline <= now) {
    ReadRequest& request = requests_.front();
    // With a timeout shorter than the pacer's patience, this is the only sign of silence.
    const bool silent = request.in_flight;
    land(0);
    request.fail(Status::kUnavailable, why_unanswered(request), request.answered);
    if (silent) router_.doubt();
    retire();
  }
  if (now < next_check_) return;

  next_check_ = kNever;
  const size_t in_flight_before = in_flight_;
  const Instant receiving_since = router_.transport().receiving_since();
  for (size_t position = 0; position < requests_.size(); ++position) {
    ReadRequest& request = requests_[position];
    if (!request.in_flight) continue;
    const Instant due = Pacer::extended(request.sent_at + pacer_.patience(), receiving_since, now);
    if (due > now) {
      next_check_ = std::min(next_check_, due);
      continue;
    }
    // A chosen node may have come back with other workers, which the leader would know.
    request.source.options.from == 0 ? router_.doubt() : router_.refresh(now);
    ++request.silences;
    if (Snapshot::Pin* pin = pin_of(request.source))
      pin->silences = std::max(pin->silences, request.silences);
    land(position);
  }
  if (in_flight_ < in_flight_before) pacer_.timed_out();
}

Instant ReadLane::deadline() const {
  if (requests_.empty()) return kNever;
  const Instant deadline = std::min(requests_.front().deadline, next_check_);
  return searching_ ? std::min(deadline, router_.next_search()) : deadline;
}

}  // namespace ikada::client
