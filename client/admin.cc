#include "client/admin.h"

#include <algorithm>

#include "base/overloaded.h"
#include "base/random.h"
#include "protocol/commands.h"

namespace ikada::client {
namespace {

using namespace protocol;

constexpr Duration kResendInterval = 50ms;

}  // namespace

Admin::Admin(const ClientSettings& settings)
    : socket_(settings),
      transport_(*socket_.port, socket_.clock, fresh_seed()),
      id_(fresh_seed()) {}

bool Admin::receive(Address from, Authority /*sender*/, Bytes message, Instant /*now*/) {
  auto envelope = decode<Envelope>(message);
  if (!envelope) return false;
  if (const auto* map = std::get_if<MapReply>(&envelope->message)) {
    const auto own = std::ranges::find(map->nodes, map->sender, &NodeFacts::id);
    if (own == map->nodes.end() || own->workers == 0) return false;
    nodes_[from] = {own->id, from, own->workers};
  }
  const bool wanted =
      std::visit(Overloaded{
                     [&](const Moved& moved) { return !moved.sender && envelope->shard == shard_; },
                     [&]<class Reply>(const Reply& reply) {
                       if constexpr (requires { reply.id; }) return reply.id == id_;
                       return false;
                     },
                 },
                 envelope->message);
  if (wanted) replies_.try_emplace(from, std::move(envelope->message));
  return true;
}

Address Admin::worker_for(Address node, ShardId shard) const {
  const auto known = nodes_.find(node);
  return known != nodes_.end() ? known->second.address_for(shard) : node;
}

// A node may come back with another number of workers, so silence has that asked again.
void Admin::ask(Address node, ShardId shard, const Message& request, bool again) {
  if (shard && (again || !nodes_.contains(node))) transport_.send(node, Envelope{{}, MapRequest{}});
  if (!shard || nodes_.contains(node))
    transport_.send(worker_for(node, shard), Envelope{shard, request});
}

template <class Reply>
std::map<Address, Reply> Admin::call(const std::vector<Address>& nodes, ShardId shard,
                                     const Message& request, Duration patience) {
  replies_.clear();
  shard_ = shard;
  const auto answered = [&](Address node) { return replies_.contains(worker_for(node, shard)); };
  const Instant deadline = socket_.clock.now() + patience;
  size_t nodes_known = nodes_.size();
  for (Instant resend; !std::ranges::all_of(nodes, answered);) {
    const Instant now = socket_.clock.now();
    if (now >= deadline) break;
    if (std::exchange(nodes_known, nodes_.size()) != nodes_.size() && shard) resend = {};
    if (now >= resend) {
      for (const Address node : nodes) {
        if (!answered(node)) ask(node, shard, request, resend != Instant{});
      }
      resend = now + kResendInterval;
    }
    transport_.flush();
    socket_.wait(std::min({resend, deadline, transport_.deadline()}));
    transport_.poll(*this);
  }
  if (replies_.empty() && !socket_.mismatch.empty()) throw SettingsError(socket_.mismatch);
  std::map<Address, Reply> replies;
  for (const Address node : nodes) {
    if (!answered(node)) continue;
    if (auto* reply = std::get_if<Reply>(&replies_[worker_for(node, shard)]))
      replies[node] = *reply;
  }
  return replies;
}

template <class Reply>
std::optional<Reply> Admin::call_one(Address node, ShardId shard, const Message& request,
                                     Duration patience) {
  auto replies = call<Reply>({node}, shard, request, patience);
  return replies.empty() ? std::nullopt : std::optional(std::move(replies.begin()->second));
}

std::map<Address, MapReply> Admin::maps(const std::vector<Address>& nodes, Duration patience) {
  return call<MapReply>(nodes, {}, MapRequest{++id_}, patience);
}

std::map<Address, ReplicaStatus> Admin::statuses(const std::vector<Address>& nodes,
                                                 Duration patience, ShardId shard) {
  std::map<Address, ReplicaStatus> statuses;
  for (auto& [node, reply] : call<StatusReply>(nodes, shard, StatusRequest{++id_}, patience)) {
    statuses[node] = std::move(reply.status);
  }
  return statuses;
}

std::optional<ReplicaAdded> Admin::add_replica(Address node, Index based_on, Duration patience,
                                               ShardId shard) {
  return call_one<ReplicaAdded>(node, shard, AddReplica{++id_, based_on}, patience);
}

std::optional<AdminReply> Admin::change_membership(Address leader, Index based_on,
                                                   std::vector<Member> target, Duration patience,
                                                   ShardId shard) {
  return call_one<AdminReply>(leader, shard, ChangeMembership{++id_, based_on, std::move(target)},
                              patience);
}

std::optional<AdminReply> Admin::transfer_leadership(Address leader, Term term, NodeId target,
                                                     Duration patience, ShardId shard) {
  return call_one<AdminReply>(leader, shard, TransferLeadership{++id_, term, target}, patience);
}

void Admin::request_digests(Address leader, uint64_t nonce, ShardId shard) {
  transport_.send(worker_for(leader, shard), Envelope{shard, Submit{}}, Command(Verify{nonce}));
  transport_.flush();
}

}  // namespace ikada::client
