#pragma once

#include <map>
#include <optional>

#include "client/socket.h"
#include "protocol/messages.h"
#include "protocol/transport.h"

namespace ikada::client {

// One shard's place on one node. A node's map says which of its workers that is.
struct Post {
  Address worker;
  ShardId shard;

  auto operator<=>(const Post&) const = default;
};

// Blocking calls to single nodes, for operators' tools. Each is resent until it is answered or its
// patience runs out.
class Admin final : private protocol::Transport::Receiver {
 public:
  // Throws SettingsError.
  explicit Admin(const ClientSettings& settings);

  const std::vector<Address>& configured_nodes() const { return socket_.nodes; }

  // What those of `nodes` that answer in time know of the cluster. It returns as soon as all of
  // `awaited` have.
  std::map<Address, protocol::MapReply> maps(const std::vector<Address>& nodes,
                                             const std::vector<Address>& awaited,
                                             Duration patience);

  // The status of the replicas that are at `posts`, and answer in time.
  std::map<Post, protocol::ReplicaStatus> statuses(const std::vector<Post>& posts,
                                                   Duration patience);

  std::optional<protocol::ReplicaAdded> add_replica(Post post, Index based_on, Duration patience);

  // These return nothing if `leader` did not answer as leader. A change may have begun even so,
  // and a refusal may be of a resend: only status tells the outcome.
  std::optional<protocol::AdminReply> change_membership(Post leader, Index based_on,
                                                        std::vector<Member> target,
                                                        Duration patience);
  std::optional<protocol::AdminReply> transfer_leadership(Post leader, Term term, NodeId target,
                                                          Duration patience);

  // Sends a Verify command once. Each replica's status later shows its digest under `nonce`.
  void request_digests(Post leader, uint64_t nonce);

 private:
  bool receive(Address from, Authority sender, Bytes message, Instant now) override;

  // Collects in `replies_` the first answer to `request` from each of `posts`.
  void call(const std::vector<Post>& posts, const std::vector<Post>& awaited,
            const protocol::Message& request, Duration patience);
  template <class Reply>
  std::optional<Reply> call_one(Post post, const protocol::Message& request, Duration patience);

  Socket socket_;
  protocol::Transport transport_;
  uint64_t id_;
  std::map<Post, protocol::Message> replies_;
};

}  // namespace ikada::client
