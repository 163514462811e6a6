#include "dataplane/worker.h"

#include "protocol/authority.h"

namespace ikada::dataplane {
namespace {

using namespace protocol;

template <class... Kinds>
bool is_any_of(const Message& message) {
  return (std::holds_alternative<Kinds>(message) || ...);
}

}  // namespace

Worker::Worker(WorkerOptions options, Folders& folders, Port& wire, link::LinkOptions link,
               const Clock& clock, uint64_t seed)
    : options_(std::move(options)),
      disk_(folders.disk()),
      random_(seed),
      profile_(clock),
      atlas_(options_, clock.now()),
      port_(wire, clock, knowing_nodes(std::move(link))),
      transport_(port_, clock, random_.next()),
      courier_(transport_, atlas_, options_.address()),
      gossip_(options_, atlas_, courier_),
      tenants_(options_, folders, {courier_, agenda_, profile_, clock, random_}) {
  tenants_.open_all();
  // With one shard, its membership says as much.
  if (options_.index == 0 && options_.shards() > 1) {
    address_book_.emplace(folders, options_.replica.id, atlas_, clock.now());
  }
}

link::LinkOptions Worker::knowing_nodes(link::LinkOptions link) const {
  link.self = options_.address();
  link.is_node = [this](Address address) { return atlas_.is_worker(address); };
  return link;
}

const Replica* Worker::replica(ShardId shard) const {
  const Tenant* tenant = tenants_.find(shard);
  return tenant != nullptr ? tenant->replica() : nullptr;
}

void Worker::for_replicas(ShardSet shards, auto work) {
  shards.for_each([&](ShardId shard) {
    if (Tenant* tenant = tenants_.find(shard)) tenant->run(work);
  });
}

bool Worker::poll() {
  profile_.begin_turn(Stage::kDisk);
  const bool had_work = disk_.poll() || was_busy_;
  agenda_.note_completions();
  const Instant began = profile_.enter(Stage::kReceive);
  // Any replica may be waiting for room in the transport.
  const bool was_backlogged = !transport_.has_room(kMaxMessageBytes);
  courier_.deliver_local_messages(*this, began);
  bool busy = transport_.poll(*this);
  if (was_backlogged && busy) agenda_.wake(tenants_.held());

  // Entries leave for the followers and the disk before any time is spent on applying.
  const Instant now = profile_.enter(Stage::kReplicate);
  balancer_.advance(now);
  visited_ = agenda_.take(now);
  if (options_.shards() == 1) visited_ = tenants_.held();
  if (now >= gossip_.deadline()) mention_members(now);
  gossip_.advance(now);
  if (address_book_) address_book_->advance();
  for_replicas(visited_, [&](Replica& replica) {
    if (retiring_) replica.retire();
    replica.replicate(now);
  });
  busy |= flush();

  for_replicas(visited_, [&](Replica& replica) {
    const ShardId shard = replica.parts().options.id.shard;
    if (replica.serve(now)) agenda_.wake(shard);
    agenda_.set_deadline(shard, replica.deadline());
    take_note_of(replica, now);
  });
  busy |= flush();
  visited_.for_each([&](ShardId shard) { tenants_.drop_if_removed(shard); });
  profile_.end_turn(had_work || busy);
  return was_busy_ = busy || agenda_.has_work() || courier_.has_local_messages();
}

bool Worker::flush() {
  profile_.enter(Stage::kSend);
  transport_.flush();
  profile_.enter(Stage::kDisk);
  visited_.for_each([&](ShardId shard) {
    if (Tenant* tenant = tenants_.find(shard)) tenant->meter().replied();
  });
  if (!disk_.poll()) return false;
  agenda_.note_completions();
  return true;
}

Instant Worker::deadline() const {
  return std::min({transport_.deadline(), gossip_.deadline(), agenda_.deadline()});
}

// The Atlas has only committed members, and a replica may need others in order to commit.
void Worker::mention_members(Instant now) {
  for_replicas(tenants_.held(), [&](const Replica& replica) {
    for (const Member& member : replica.parts().peers.members()) atlas_.mention(member, now);
  });
}

void Worker::take_note_of(const Replica& replica, Instant now) {
  const Parts& parts = replica.parts();
  const ShardId shard = parts.options.id.shard;
  bool news = atlas_.learn_leader(shard, parts.raft.term(), parts.raft.leader());
  news |=
      atlas_.learn_membership(shard, parts.log.outline().membership_at(parts.raft.commit()), now);
  news |= atlas_.learn_choice(shard, replica.chosen_term());
  if (news && parts.raft.leading() != nullptr) gossip_.announce(shard);
}

void Worker::report(Report& report) const {
  report.taken = last_turn();
  report.worker = profile_.metrics();
  report.datagrams_received = port_.incoming().datagrams;
  report.datagrams_sent = port_.outgoing().datagrams;
  report.bytes_received = port_.incoming().bytes;
  report.bytes_sent = port_.outgoing().bytes;
  report.datagrams_dropped = transport_.dropped();
  report.setup = options_.replica.setup;
  lookout_.report(report.views);
  report.shards.resize(tenants_.held().size());
  auto next = report.shards.begin();
  tenants_.held().for_each(
      [&](ShardId shard) { tenants_.find(shard)->report(*next++, report.taken); });
}

void Worker::ask_for_pulses() {
  lookout_.ask();
  transport_.flush();
}

void Worker::retire() {
  if (std::exchange(retiring_, true)) return;
  gossip_.retire();
  agenda_.wake(tenants_.held());
  for_replicas(tenants_.held(), [&](const Replica& replica) {
    const raft::Raft& raft = replica.parts().raft;
    if (raft.leading() != nullptr && raft.membership().members.size() > 1) {
      led_.add(replica.parts().options.id.shard);
    }
  });
}

bool Worker::has_handed_over() const {
  bool all = true;
  led_.for_each([&](ShardId shard) {
    const Replica* former = replica(shard);
    if (former == nullptr) return;
    all &= former->parts().raft.leader() && former->parts().raft.leading() == nullptr;
  });
  return all;
}

void Worker::close() {
  tenants_.held().for_each([&](ShardId shard) { tenants_.find(shard)->close(); });
}

bool Worker::receive(Address from, Authority sender, Bytes message, Instant now) {
  profile_.enter(Stage::kHandle, now);
  const auto envelope = decode<Envelope>(message);
  return envelope && envelope->shard.value < options_.shards() &&
         may_send(sender, envelope->message) &&
         handle(from, sender, envelope->shard, envelope->message, now);
}

bool Worker::handle(Address from, Authority sender, ShardId shard, const Message& message,
                    Instant now) {
  if (const auto* gossip = std::get_if<GossipMessage>(&message)) {
    return gossip_.handle(from, shard, gossip->body.bytes, lookout_, now);
  }
  if (const auto* ask = std::get_if<MapRequest>(&message)) {
    return courier_.send(from, Envelope{shard, atlas_.map(ask->id)}), true;
  }
  if (const auto* ask = std::get_if<AddReplica>(&message); ask && options_.owns(shard)) {
    const Expected<Member> added = tenants_.add(shard, ask->based_on);
    const ReplicaAdded reply{ask->id, added ? "" : added.error().message, added.value_or(Member{})};
    return courier_.send(from, Envelope{shard, reply}), true;
  }
  // These answer Peers::send_to_shard().
  if (sender == Authority::kPeer && is_any_of<Moved, WriteReply>(message)) {
    const auto* reply = std::get_if<WriteReply>(&message);
    if (reply == nullptr || reply->attempt >= options_.shards()) return reply == nullptr;
    shard = {static_cast<uint16_t>(reply->attempt)};
  }
  Tenant* tenant = tenants_.find(shard);
  if (tenant == nullptr || !tenant->takes(message)) return stand_in(from, shard, message);
  bool valid = true;
  tenant->run([&](Replica& replica) { valid = replica.handle(from, message, now); });
  agenda_.wake(shard);
  return valid;
}

// Answers for a replica that is elsewhere, or that cannot answer.
bool Worker::stand_in(Address from, ShardId shard, const Message& message) {
  const Tenant* tenant = tenants_.find(shard);
  if (const auto* ask = std::get_if<StatusRequest>(&message); ask && tenant != nullptr) {
    return courier_.send(from, Envelope{shard, StatusReply{ask->id, tenant->status()}}), true;
  }
  if (!is_any_of<Locate, Submit, Read, StatusRequest, ChangeMembership, TransferLeadership,
                 BackupRequest, AddReplica>(message)) {
    return is_any_of<PeerMessage, WriteReply, CloseSnapshot, CloseBackup>(message);
  }
  const ShardFacts& facts = atlas_[shard];
  if (facts.membership.members.empty()) return true;
  courier_.send(from,
                Envelope{shard, atlas_.moved(shard, facts.term, {}, facts.leader,
                                             facts.membership.index, facts.membership.members)});
  return true;
}

}  // namespace ikada::dataplane
