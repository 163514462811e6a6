#include "client/admin.h"

#include <algorithm>

#include "base/overloaded.h"
#include "base/random.h"
#include "protocol/commands.h"

namespace ikada::client {
namespace {

using namespace protocol;

constexpr Duration kResendInterval = 50ms;

std::vector<Post> front_doors(const std::vector<Address>& nodes) {
  std::vector<Post> posts(nodes.size());
  std::ranges::transform(nodes, posts.begin(), [](Address node) { return Post{node}; });
  return posts;
}

}  // namespace

Admin::Admin(const ClientSettings& settings)
    : socket_(settings),
      transport_(*socket_.port, socket_.clock, fresh_seed()),
      id_(fresh_seed()) {}

bool Admin::receive(Address from, Authority /*sender*/, Bytes message, Instant /*now*/) {
  auto envelope = decode<Envelope>(message);
  if (!envelope) return false;
  if (const auto* map = std::get_if<MapReply>(&envelope->message)) {
    const bool sound = !map->shards.empty() && map->shards.size() <= kMaxShards &&
                       !std::ranges::contains(map->nodes, 0, &NodeFacts::workers);
    if (!sound) return false;
  }
  const auto is_answer = Overloaded{
      [&](const Moved& moved) { return !moved.sender; },  // there is no replica
      [&]<class Reply>(const Reply& reply) {
        if constexpr (requires { reply.id; }) return reply.id == id_;
        return false;
      },
  };
  if (std::visit(is_answer, envelope->message)) {
    replies_.try_emplace({from, envelope->shard}, std::move(envelope->message));
  }
  return true;
}

void Admin::call(const std::vector<Post>& posts, const std::vector<Post>& awaited,
                 const Message& request, Duration patience) {
  replies_.clear();
  const auto answered = [&](Post post) { return replies_.contains(post); };
  const Instant deadline = socket_.clock.now() + patience;
  for (Instant resend; !std::ranges::all_of(awaited, answered);) {
    const Instant now = socket_.clock.now();
    if (now >= deadline) return;
    if (now >= resend) {
      for (const Post post : posts) {
        if (!answered(post)) transport_.send(post.worker, Envelope{post.shard, request});
      }
      resend = now + kResendInterval;
    }
    transport_.flush();
    socket_.wait(std::min({resend, deadline, transport_.deadline()}));
    transport_.poll(*this);
  }
}

template <class Reply>
std::optional<Reply> Admin::call_one(Post post, const Message& request, Duration patience) {
  call({post}, {post}, request, patience);
  const auto* reply = std::get_if<Reply>(&replies_[post]);
  return reply != nullptr ? std::optional(*reply) : std::nullopt;
}

std::map<Address, MapReply> Admin::maps(const std::vector<Address>& nodes,
                                        const std::vector<Address>& awaited, Duration patience) {
  call(front_doors(nodes), front_doors(awaited), MapRequest{++id_}, patience);
  if (replies_.empty() && !socket_.mismatch.empty()) throw SettingsError(socket_.mismatch);
  std::map<Address, MapReply> maps;
  for (auto& [post, message] : replies_) {
    if (auto* reply = std::get_if<MapReply>(&message)) maps[post.worker] = std::move(*reply);
  }
  return maps;
}

std::map<Post, ReplicaStatus> Admin::statuses(const std::vector<Post>& posts, Duration patience) {
  call(posts, posts, StatusRequest{++id_}, patience);
  std::map<Post, ReplicaStatus> statuses;
  for (auto& [post, message] : replies_) {
    if (auto* reply = std::get_if<StatusReply>(&message)) statuses[post] = std::move(reply->status);
  }
  return statuses;
}

std::optional<ReplicaAdded> Admin::add_replica(Post post, Index based_on, Duration patience) {
  return call_one<ReplicaAdded>(post, AddReplica{++id_, based_on}, patience);
}

std::optional<AdminReply> Admin::change_membership(Post leader, Index based_on,
                                                   std::vector<Member> target, Duration patience) {
  return call_one<AdminReply>(leader, ChangeMembership{++id_, based_on, std::move(target)},
                              patience);
}

std::optional<AdminReply> Admin::transfer_leadership(Post leader, Term term, NodeId target,
                                                     Duration patience) {
  return call_one<AdminReply>(leader, TransferLeadership{++id_, term, target}, patience);
}

void Admin::request_digests(Post leader, uint64_t nonce) {
  transport_.send(leader.worker, Envelope{leader.shard, Submit{}}, Command(Verify{nonce}));
  transport_.flush();
}

}  // namespace ikada::client
