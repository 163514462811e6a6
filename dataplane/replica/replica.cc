#include "dataplane/replica/replica.h"

#include "base/overloaded.h"

namespace ikada::dataplane {
namespace {

using namespace protocol;

// Prefetched together: enough to overlap many misses, and few enough to stay in the cache.
constexpr size_t kApplyRunBytes = 16 * kKiB;

// Bounds how long acknowledgements and heartbeats wait behind apply.
constexpr size_t kApplyBytesPerTurn = 64 * kKiB;

// A replica that has come back to a shard replays memberships in which its node had a vote under
// another incarnation. If it took that for its own, it could elect itself beside the real leader.
bool has_only_a_former_vote(const Parts& parts) {
  if (parts.log.since() == Index{}) return false;
  const auto votes_in = [&](const Membership& membership) {
    const Member* own = membership.find(parts.options.id.node);
    return own != nullptr && own->votes() && own->incarnation == parts.log.incarnation();
  };
  const LogOutline& log = parts.log.outline();
  return !votes_in(log.membership()) && !votes_in(log.membership_at(parts.raft.commit()));
}

}  // namespace

void Replica::create(const ReplicaOptions& options, ReplicaFiles files, Random& random,
                     Index since) {
  storage::Store::create(files.pages, options.id);
  wal::Log::create(files.log, options.id, options.log, random, since);
}

Replica::Replica(const ReplicaOptions& options, ReplicaFiles files, Courier& courier,
                 const Clock& clock, Random& random, Counters& counters, Meter& meter)
    : parts_(options, files, courier, clock, random, counters, meter),
      apply_reader_(parts_.log),
      intake_(parts_),
      reads_(parts_),
      census_(parts_),
      snapshot_source_(parts_),
      restorer_(parts_, census_),
      digester_(parts_),
      compactor_(parts_),
      settler_(parts_),
      log_watchdog_(options.disk_patience),
      apply_watchdog_(options.disk_patience) {
  if (parts_.log.owed()) ++counters.repairs;
}

void Replica::administer(Address from, uint64_t id, auto change) {
  raft::Leader* leader = parts_.raft.leading();
  if (leader == nullptr) return void(parts_.peers.reply(from, parts_.moved()));
  const Expected<> begun = change(*leader);
  parts_.peers.reply(from, AdminReply{id, begun ? "" : begun.error().message});
}

bool Replica::handle(Address from, const Message& message, Instant now) {
  bool valid = true;
  std::visit(
      Overloaded{
          [&](const PeerMessage& peer) { valid = handle_peer(from, peer, now); },
          [&](const Submit& submit) { valid = intake_.handle(from, submit); },
          [&](const Read& read) { valid = reads_.handle(from, read, now); },
          [&](const WriteReply& reply) { valid = settler_.handle(reply); },
          [&](const CloseSnapshot& close) { parts_.machine.snapshots().close(close.snapshot); },
          [&](const BackupRequest& ask) { snapshot_source_.handle(from, ask, now); },
          [&](const CloseBackup& close) { snapshot_source_.handle(from, close); },
          [&](const Locate&) { parts_.peers.reply(from, parts_.moved()); },
          [&](const StatusRequest& ask) {
            parts_.peers.reply(from, StatusReply{ask.id, status()});
          },
          [&](const ChangeMembership& change) {
            administer(from, change.id, [&](raft::Leader& leader) {
              return leader.change_membership(change.based_on, change.target);
            });
          },
          [&](const TransferLeadership& transfer) {
            administer(from, transfer.id, [&](raft::Leader& leader) -> Expected<> {
              if (transfer.term != parts_.raft.term()) return fail("the leader has changed");
              return leader.transfer_to(transfer.target).transform([&] {
                chosen_term_ = transfer.term + (transfer.target == parts_.options.id.node ? 0 : 1);
              });
            });
          },
          [&](const auto&) { valid = false; },
      },
      message);
  return valid;
}

bool Replica::is_misaddressed(const PeerMessage& message, const PeerBody& body) const {
  if (is_raft_reply(body)) {
    const Member* sender = parts_.raft.membership().find(message.from);
    return sender != nullptr && sender->incarnation != message.incarnation;
  }
  if (!message.incarnation || message.incarnation == parts_.log.incarnation()) return false;
  if (!parts_.log.outline().membership().members.empty() || parts_.log.since() != Index{})
    return true;
  throw Fatal("the cluster knows node " + std::to_string(message.to.value) +
              " with other data than " + parts_.log.name() +
              " holds, so this node was wiped and has forgotten its votes; " +
              "bring the machine back under a new id with 'ikada member replace'");
}

bool Replica::handle_peer(Address from, const PeerMessage& message, Instant now) {
  const NodeId self = parts_.options.id.node;
  const auto body = decode<PeerBody>(message.body.bytes);
  if (!body || message.to != self || message.from == self || !message.from) return false;
  if (is_misaddressed(message, *body)) return false;
  parts_.peers.heard(message.from, from);
  bool valid = true;
  std::visit(Overloaded{
                 [&](const raft::Message& raft) {
                   valid = raft::well_formed(raft);
                   if (valid) parts_.raft.handle(message.from, raft, now);
                 },
                 [&](const Hello& hello) { census_.handle(message.from, hello); },
                 [&](const HelloReply& reply) { census_.handle(message.from, reply, now); },
                 [&](const ChunkRequest& ask) { snapshot_source_.handle(message.from, ask, now); },
                 [&](const Chunk& chunk) { valid = restorer_.handle(chunk, now); },
             },
             *body);
  return valid;
}

void Replica::replicate(Instant now) {
  parts_.log.poll();
  census_.advance(now);
  intake_.tick(now);
  const Index durable = parts_.log.durable_index();
  log_watchdog_.observe(durable.value, durable < parts_.log.outline().last().index, now);
  parts_.raft.flush(now,
                    {parts_.machine.applied(), parts_.restoring(),
                     retiring_ || stalled() || has_only_a_former_vote(parts_), parts_.disk_full()});
  const raft::Leader* leader = parts_.raft.leading();
  parts_.log.hold_after(leader != nullptr ? leader->released() : parts_.log.outline().last().index);
  parts_.log.flush(parts_.raft.commit(), now);
  parts_.meter.replicated(parts_.raft, parts_.log.outline().last().index, durable);
}

void Replica::guard(auto work) {
  try {
    work();
  } catch (const Damage& damage) {
    parts_.store.note_damage(damage);
    restorer_.abandon();
  }
}

bool Replica::serve(Instant now) {
  Profile& profile = parts_.meter.profile;
  guard([&] { parts_.store.poll(now); });
  profile.enter(Stage::kApply);
  guard([&] { restorer_.advance(now); });
  bool more = apply();
  profile.enter(Stage::kRead);
  parts_.meter.applied(parts_.machine.applied());
  guard([&] {
    more |= reads_.serve(now);
    profile.enter(Stage::kCheckpoint);
    more |= digester_.advance(now);
    snapshot_source_.advance(now);
  });
  more |= parts_.machine.snapshots().tidy(now);
  compactor_.advance(now, digester_.expects_retry(now) || snapshot_source_.expects_cut(now));
  settler_.advance(now);
  intake_.set_budget(compactor_.overdue());
  more |= intake_.resume();
  const bool behind = !parts_.restoring() && parts_.machine.next_index() <= parts_.raft.commit();
  apply_watchdog_.observe(parts_.machine.progress(), behind, now);
  parts_.store.flush(now);
  next_turn_ = next_multiple(now, parts_.options.timing.heartbeat);
  return more;
}

bool Replica::apply() {
  storage::StateMachine& machine = parts_.machine;
  for (size_t bytes = 0; bytes < kApplyBytesPerTurn;) {
    const Index commit = parts_.raft.commit();
    if (machine.next_index() > commit || machine.blocked() || parts_.restoring()) return false;
    const EntryRun run = apply_reader_.read(machine.next_index(), commit, kApplyRunBytes);
    if (run.count == 0) return false;
    bool finished = false;
    guard([&] { finished = machine.apply(run.bytes, intake_); });
    if (!finished) return !machine.blocked();
    bytes += run.bytes.size();
  }
  return true;
}

// The slower timers, such as retries and the scrub, make do with a turn every heartbeat.
Instant Replica::deadline() const {
  return std::min({parts_.raft.deadline(), parts_.log.deadline(), next_turn_});
}

void Replica::close() { parts_.log.close(parts_.raft.commit()); }

}  // namespace ikada::dataplane
