#include "dataplane/replica/reads.h"

#include "protocol/sharding.h"

namespace ikada::dataplane {
namespace {

using namespace protocol;

// By then the client has asked again, or gone.
constexpr Duration kReadPatience = 1s;

// An answer in parts costs a round trip each. But a small pool may never hold all the pages at
// once.
constexpr Duration kPatienceForAllPages = 5ms;

// Larger ones would leave too much of a datagram empty.
constexpr size_t kSmallAnswerBytes = 256;

// Answered reads keep their slots until those before them are gone. With this many slots taken, a
// read that waits for a lock makes way, and its client asks again.
constexpr size_t kCrowdedQueue = 1024;

constexpr size_t kMaxAnswersPerTurn = 128;

// More, and they could evict each other's pages before using them.
constexpr size_t kMaxBlockedReads = 64;

}  // namespace

bool Reads::handle(Address from, const Read& read, Instant now) {
  if (!well_formed(read) || !belongs_to(read, parts_.options.id.shard, parts_.options.shards)) {
    return false;
  }
  if (read.mode == ReadMode::kFromLeader && parts_.raft.leading() == nullptr) {
    return parts_.peers.reply(from, parts_.moved()), true;
  }
  const bool stale = read.mode == ReadMode::kStale || (read.snapshot != 0 && !read.opens);
  RingQueue<Waiting>& queue = stale ? stale_ : linearizable_;
  if (queue.full()) return ++parts_.meter.totals.reads_shed, true;
  Waiting& waiting = queue.push();
  waiting.read.clear();
  waiting = {from, std::move(waiting.read), parts_.meter.profile.turn_began()};
  encode_onto(waiting.read, read);
  if (!stale) waiting.ticket = parts_.raft.request_read(now);
  return true;
}

bool Reads::serve(Instant now) {
  const bool more_stale = serve(stale_, now);
  return serve(linearizable_, now) || more_stale;
}

bool Reads::serve(RingQueue<Waiting>& queue, Instant now) {
  // A replica that has never held the data would say that there is none.
  const bool lacks_data =
      parts_.blank() || (parts_.restoring() && parts_.store.checkpoint().index == Index{});
  // While a rebuild is under way it is the last checkpoint that is read, and that is whole.
  const bool readable = !lacks_data && parts_.store.readable_root() != nullptr &&
                        (parts_.store.rebuilding() || !parts_.machine.mid_transaction());
  size_t answered = 0;
  size_t blocked = 0;
  for (size_t position = 0; readable && position < queue.size(); ++position) {
    Waiting& waiting = queue[position];
    if (waiting.done) continue;
    if (answered == kMaxAnswersPerTurn || blocked == kMaxBlockedReads) break;
    if (&queue == &linearizable_ && !is_ready(waiting)) break;
    if (&queue == &linearizable_ && awaits_locks(waiting)) continue;
    try_to_answer(waiting, now);
    ++(waiting.done ? answered : blocked);
    // Those behind would walk the tree only to miss as well.
    if (!waiting.done && parts_.store.reads_are_saturated()) break;
  }
  for (; !queue.empty(); queue.pop()) {
    Waiting& oldest = queue.front();
    if (oldest.done) continue;
    const bool in_the_way =
        queue.size() >= kCrowdedQueue && oldest.newest_hold && awaits_locks(oldest);
    if (!in_the_way && now < oldest.arrived + kReadPatience) break;
    ++parts_.meter.totals.reads_shed;
  }
  return answered == kMaxAnswersPerTurn;
}

bool Reads::is_ready(Waiting& waiting) const {
  const raft::ReadGrant grant = parts_.raft.read_grant();
  // Fixed at the first grant, so that a replica whose apply lags does not chase later ones.
  if (!waiting.index && waiting.ticket <= grant.ticket) waiting.index = grant.index;
  return waiting.index && !parts_.restoring() && parts_.machine.next_index() > *waiting.index;
}

// A prepared transaction may have been committed by its home, and seen there, before this Get
// began.
bool Reads::awaits_locks(Waiting& waiting) const {
  const storage::Locks& locks = parts_.machine.locks();
  if (!waiting.newest_hold) waiting.newest_hold = locks.newest_hold();
  if (!locks.may_change_anything()) return false;
  const Read read = *decode<Read>(waiting.read);
  const auto* get = std::get_if<Get>(&read.query);
  return get != nullptr && !all_decoded<Bytes>(get->keys.bytes, [&](Bytes key) {
           return !locks.may_change(read.keyspace, {key}, *waiting.newest_hold);
         });
}

// A scan cannot wait in the same way: it needs a moment without any lock, which may never come.
bool Reads::scans_locked_range(const Read& read) const {
  const auto& scan = std::get<Scan>(read.query);
  return parts_.machine.locks().may_change(read.keyspace, {scan.begin, bounded(scan.end)});
}

bool Reads::in_doubt(const Waiting& waiting, const Read& read) const {
  if (read.snapshot != 0) {
    return !waiting.opened_clear && parts_.machine.snapshots().in_doubt(read.snapshot);
  }
  const auto* scan = std::get_if<Scan>(&read.query);
  if (scan == nullptr) return false;
  return scans_locked_range(read) || (scan->no_delete_from != Version{} &&
                                      parts_.machine.last_delete() >= scan->no_delete_from);
}

// Nothing if the read's snapshot is gone.
std::optional<storage::View> Reads::view_for(Waiting& waiting, const Read& read, Instant now) {
  const storage::Root& root = *parts_.store.readable_root();
  const Version newest = parts_.machine.ledger().version;
  if (parts_.store.rebuilding()) {
    // That checkpoint is older than any snapshot, and cannot be kept once the rebuild is over.
    return read.snapshot == 0 ? std::optional(storage::View{root}) : std::nullopt;
  }
  if (read.snapshot == 0) return storage::View{root, newest};
  storage::Snapshots& snapshots = parts_.machine.snapshots();
  const bool doubtful = parts_.machine.locks().may_change_anything(read.keyspace);
  if (read.opens && snapshots.open(read.snapshot, read.keyspace, newest, now, doubtful)) {
    waiting.opened_clear = std::holds_alternative<Scan>(read.query) && !scans_locked_range(read);
  }
  const std::optional<Version> version = snapshots.use(read.snapshot, read.keyspace, now);
  if (!version) return {};
  return storage::View{root, *version, *version == newest ? nullptr : &snapshots};
}

void Reads::try_to_answer(Waiting& waiting, Instant now) {
  if (waiting.blocked_at == parts_.store.events()) return;
  if (!parts_.peers.transport().has_room(waiting.reply_bytes)) return;
  const Read read = *decode<Read>(waiting.read);
  // No snapshot can be taken until the rebuild is over. The client will ask again.
  if (read.opens && parts_.store.rebuilding()) return void(waiting.done = true);
  const std::optional<storage::View> view = view_for(waiting, read, now);
  using enum storage::Queries::OnMiss;
  const auto on_miss = now < waiting.patient_until ? kWaitForAll : kAnswerTheFirst;
  std::optional<ReadReply> reply =
      view ? queries_.answer(*view, read, on_miss) : ReadReply{read.id, Extent::kSnapshotGone};
  if (!reply) {
    waiting.blocked_at = parts_.store.events();
    waiting.patient_until = std::min(waiting.patient_until, now + kPatienceForAllPages);
    return;
  }
  reply->in_doubt = view && in_doubt(waiting, read);
  waiting.reply_bytes = encoded_size(Envelope{{}, *reply});
  if (!parts_.peers.transport().has_room(waiting.reply_bytes)) return;
  if (std::holds_alternative<Get>(read.query)) send_leading_answers(waiting.client, *reply);
  waiting.done = parts_.peers.reply(waiting.client, *reply);
  parts_.meter.answered_read(waiting.arrived, view ? queries_.operations() : 0);
}

// Takes answers off the front of `reply` and fills datagrams with them, until the rest fits the
// open one or starts with a large value. Full datagrams need no fragments, and cross the kernel
// together with those of the client's next reply.
void Reads::send_leading_answers(Address client, ReadReply& reply) {
  const Transport& transport = parts_.peers.transport();
  const size_t header_bytes = encoded_size(Envelope{{}, ReadReply{}});
  Bytes& answers = reply.answers.bytes;
  if (header_bytes + answers.size() <= transport.max_unsplit_bytes()) return;
  while (true) {
    size_t room = transport.room_in_datagram(client);
    if (room < header_bytes + kSmallAnswerBytes) room = transport.max_unsplit_bytes();
    if (header_bytes + answers.size() <= room) return;

    size_t count = 0;
    size_t bytes = 0;
    for (Bytes rest = answers;; ++count, bytes = answers.size() - rest.size()) {
      take_front<Found>(rest);
      const size_t end = answers.size() - rest.size();
      if (end - bytes > kSmallAnswerBytes || header_bytes + end > room) break;
    }
    if (count == 0) return;
    parts_.peers.reply(client, ReadReply{reply.id,
                                         Extent::kContinued,
                                         reply.version,
                                         {answers.substr(0, bytes)},
                                         reply.in_doubt});
    answers.remove_prefix(bytes);
    reply.id += count;
  }
}

}  // namespace ikada::dataplane
