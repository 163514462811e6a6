#include "client/write_lane.h"

#include "protocol/two_phase.h"

namespace ikada::client {
namespace {

using namespace protocol;

constexpr size_t kMaxQueuedBytes = 16 * kMiB;
constexpr size_t kLargeReplyBytes = 256 * kKiB;
constexpr Duration kPatiencePerByte = 60ns;

constexpr Duration kFirstPause = 250us;
constexpr Duration kMaxPause = 8ms;

// The cluster evicts the sessions that have been idle longest. Replacing an idle one first spares
// the next write an unknown outcome.
constexpr Duration kIdleSessionLifetime = 10s;

std::string_view why_unknown(const Router& router, bool met_lock) {
  if (met_lock)
    return "the write may have happened: it was waiting for a key that a transaction across shards "
           "has locked";
  if (!router.leader()) return "no answer came in time; the write may have happened";
  return "the write may have happened: the leader answers probes but not this request; it lacks a "
         "majority, is overloaded, or the network drops datagrams as large as the mtu setting";
}

// Its reply may be as large as a reply can be, so it shares its request with nothing.
bool may_return_values(const Operation& operation) {
  if (key_in(operation)) return false;
  const std::optional<Transact> txn = transaction_in(operation);
  const auto fetches_nothing = [](Bytes steps) {
    return all_decoded<Step>(steps,
                             [](const Step& step) { return !std::holds_alternative<Fetch>(step); });
  };
  return txn && !(fetches_nothing(txn->then) && fetches_nothing(txn->otherwise));
}

}  // namespace

WriteLane::WriteLane(Router& router, const LaneOptions& options, uint64_t seed, Order order)
    : router_(router),
      options_(options),
      order_(order),
      max_body_bytes_(entry_payload_limit(router.transport().max_unsplit_bytes()) -
                      encoded_size(Command(Write{}))),
      random_(seed),
      nonce_(random_.next()) {}

bool WriteLane::submit(const Operation& operation, Callback& done, Instant now) {
  const size_t bytes = encoded_size(operation);
  if (bytes_queued_ >= kMaxQueuedBytes) return false;
  replace_idle_session(now);
  const bool alone = may_return_values(operation);
  if (requests_.empty() || alone || requests_.back().alone ||
      !requests_.back().accepts(bytes, max_body_bytes_, now, options_)) {
    if (requests_.full()) return false;
    requests_.push().open(now + options_.timeout);
    requests_.back().alone = alone;
  }
  encode_onto(requests_.back().body, operation);
  requests_.back().callbacks.push_back(std::move(done));
  bytes_queued_ += bytes;
  return true;
}

void WriteLane::replace_idle_session(Instant now) {
  if (requests_.empty() && session_ && now - last_answer_ > kIdleSessionLifetime) lose_session();
}

std::list<Unsent> WriteLane::recall() {
  std::list<Unsent> all;
  for (; !requests_.empty(); requests_.pop()) all.push_back(requests_.front().recall(options_));
  bytes_queued_ = 0;
  return all;
}

void WriteLane::after_all(Callback done) {
  if (requests_.empty()) return done({});
  awaiting_floor_.emplace_back(sequence_at(requests_.size()), std::move(done));
}

SessionId WriteLane::seek_session(Instant now) {
  replace_idle_session(now);
  session_sought_ = !session_;
  return session_;
}

void WriteLane::send(Instant now) {
  if (!std::exchange(session_sought_, false) && requests_.empty()) return;
  if (paused_until_ && now < *paused_until_) return;
  paused_until_.reset();
  const std::optional<Address> leader = router_.leader();
  if (!leader) return router_.search(now);
  if (term_ != router_.term()) {
    term_ = router_.term();
    rewind();
  }
  if (!session_ && order_ == Order::kBySession) return open_session(*leader, now);
  for (; cursor_ < requests_.size() && pacer_.has_room(bytes_in_flight_); ++cursor_) {
    const WriteRequest& request = requests_[cursor_];
    if (request.done) continue;
    const Transport& transport = router_.transport();
    if (transport.backlogged() || !transport.has_room(request.body.size() + kKiB)) return;
    if (is_still_filling(cursor_)) {
      if (last_unfilled_.front() >= floor_) return;
      std::shift_left(last_unfilled_.begin(), last_unfilled_.end(), 1);
      last_unfilled_.back() = sequence_at(cursor_);
    }
    if (!awaits_answer()) quiet_since_ = now;
    bytes_in_flight_ += request.body.size();
    transmit(cursor_, *leader, now);
  }
}

// Such a request leaves at once unless several like it are unanswered. So a trickle of writes is
// not delayed, and a stream does not cost a datagram each.
bool WriteLane::is_still_filling(size_t position) const {
  const WriteRequest& request = requests_[position];
  return options_.batch && position + 1 == requests_.size() && !request.ever_sent &&
         !request.alone && request.body.size() < max_body_bytes_;
}

void WriteLane::open_session(Address leader, Instant now) {
  if (opening_) return;
  opening_ = true;
  quiet_since_ = now;
  router_.send(leader, Submit{}, Command(OpenSession{nonce_, previous_session_}));
}

void WriteLane::transmit(size_t position, Address leader, Instant now) {
  WriteRequest& request = requests_[position];
  request.attempt = next_attempt_++;
  request.sent_at = now;
  request.ever_sent = true;
  const Write write{session_, sequence_at(position), floor_, options_.keyspace,
                    false,    {request.body}};
  router_.send(leader, Submit{request.attempt, {}}, Command(write));
  if (!options_.batch) router_.end_datagram();
}

void WriteLane::rewind() {
  cursor_ = 0;
  bytes_in_flight_ = 0;
  opening_ = false;
  first_attempt_since_rewind_ = next_attempt_;
}

void WriteLane::pause(Instant now) {
  pause_ = std::clamp(2 * pause_, kFirstPause, kMaxPause);
  paused_until_ = now + random_.between(pause_ / 2, pause_);
}

void WriteLane::handle(const SessionOpened& opened, Instant now) {
  if (session_ || opened.nonce != nonce_) return;
  session_ = opened.session;
  opening_ = false;
  last_answer_ = now;
}

bool WriteLane::handle(const WriteReply& reply, Instant now) {
  const size_t position = reply.sequence - floor_;
  const bool is_own = reply.session == session_ && (session_ || order_ == Order::kNone);
  if (!is_own || position >= requests_.size()) return true;
  WriteRequest& request = requests_[position];
  if (request.done || !request.ever_sent) return true;
  last_answer_ = quiet_since_ = now;

  if (reply.verdict == Verdict::kNoSession) {
    lose_session();
  } else if (reply.verdict == Verdict::kGap || reply.verdict == Verdict::kLocked) {
    if (reply.attempt < first_attempt_since_rewind_) return true;
    if (reply.verdict == Verdict::kLocked) pause(now);
    pacer_.lost();
    rewind();
  } else if (reply.verdict == Verdict::kBelowFloor) {
    mark_done(position);
    request.fail(Status::kUnknown,
                 "the write may have happened, but its result has been forgotten");
  } else if (reply.verdict == Verdict::kApplied) {
    if (!well_formed_results(reply.results.bytes, request.callbacks.size())) return false;
    if (reply.attempt == request.attempt) {
      pacer_.measured(now - request.sent_at);
      chase_lost_replies(position, now);
    }
    pacer_.delivered(request.body.size());
    pause_ = {};
    holds_large_reply_ |= reply.results.bytes.size() > kLargeReplyBytes;
    mark_done(position);
    complete(request, reply.results.bytes);
  }
  retire();
  if (requests_.empty() && std::exchange(holds_large_reply_, false)) confirm_replies();
  return true;
}

// Every replica keeps a reply until a later write confirms it, and this client may never make one.
// So it sends an empty one, and gives up on it at once.
void WriteLane::confirm_replies() {
  const std::optional<Address> leader = router_.leader();
  if (!leader || !session_) return;
  router_.send(*leader, Submit{}, Command(Write{session_, floor_, floor_, options_.keyspace}));
  ++floor_;
}

// Replies come in log order, so a request that was sent before an answered one lost its reply.
void WriteLane::chase_lost_replies(size_t answered, Instant now) {
  const std::optional<Address> leader = router_.leader();
  if (!leader || answered >= cursor_) return;
  for (size_t position = 0; position < answered; ++position) {
    const WriteRequest& request = requests_[position];
    if (!request.done && request.attempt < requests_[answered].attempt) {
      transmit(position, *leader, now);
    }
  }
}

void WriteLane::complete(WriteRequest& request, Bytes results) {
  for (const Callback& done : request.callbacks) {
    describe(take_front<OperationResult>(results), result_);
    done(result_);
  }
}

// What was sent under the lost session can no longer be told from a repeat, so it is not resent.
void WriteLane::lose_session() {
  previous_session_ = std::exchange(session_, {});
  nonce_ = random_.next();
  rewind();
  for (size_t position = 0; position < requests_.size(); ++position) {
    WriteRequest& request = requests_[position];
    if (request.ever_sent && !request.done) {
      request.fail(Status::kUnknown, "the session expired; the write may have happened");
    }
  }
}

void WriteLane::mark_done(size_t position) {
  requests_[position].done = true;
  if (position < cursor_) bytes_in_flight_ -= requests_[position].body.size();
}

void WriteLane::retire() {
  for (; !requests_.empty() && requests_.front().done; ++floor_) {
    bytes_queued_ -= requests_.front().body.size();
    requests_.front().close();
    requests_.pop();
    if (cursor_ > 0) --cursor_;
  }
  for (; !awaiting_floor_.empty() && awaiting_floor_.front().first <= floor_;
       awaiting_floor_.pop_front()) {
    awaiting_floor_.front().second({});
  }
}

// Megabytes take their time to be replicated, and sending them again would only add to it.
Instant WriteLane::silence_at() const {
  const size_t oldest_bytes = requests_.empty() ? 0 : requests_.front().body.size();
  return quiet_since_ + pacer_.patience() + kPatiencePerByte * oldest_bytes;
}

void WriteLane::tick(Instant now) {
  bool silent = false;
  while (!requests_.empty() && requests_.front().deadline <= now) {
    WriteRequest& request = requests_.front();
    // With a timeout shorter than the pacer's patience, this is the only sign of silence.
    if (cursor_ > 0) silent = true;
    mark_done(0);
    // Even a refusal proves nothing: the network may have delivered that same send twice.
    if (request.ever_sent) {
      request.fail(Status::kUnknown, why_unknown(router_, pause_ > 0ns));
    } else {
      request.fail(Status::kUnavailable, timeout_reason(router_));
    }
    retire();
  }
  if (silent) router_.doubt();
  // A large request that the leader is still pulling is not silence.
  if (router_.transport().backlogged()) quiet_since_ = now;
  if (!awaits_answer() || now < std::max(silence_at(), extended_to_)) return;
  extended_to_ = Pacer::extended(silence_at(), router_.transport().receiving_since(), now);
  if (now >= extended_to_) {
    pacer_.timed_out();
    router_.doubt();
    rewind();
  }
}

Instant WriteLane::deadline() const {
  if (requests_.empty()) return kNever;
  Instant deadline = requests_.front().deadline;
  if (paused_until_) return std::min(deadline, *paused_until_);
  if (awaits_answer()) deadline = std::min(deadline, std::max(silence_at(), extended_to_));
  return router_.leader() ? deadline : std::min(deadline, router_.next_search());
}

}  // namespace ikada::client
