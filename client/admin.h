#pragma once

#include <map>
#include <optional>

#include "client/socket.h"
#include "protocol/messages.h"
#include "protocol/transport.h"

namespace ikada::client {

// Blocking calls to single nodes, for operators' tools. Each is resent until it is answered or its
// patience runs out. Nodes are named by their base addresses, and the call goes to the worker that
// owns the shard.
class Admin final : private protocol::Transport::Receiver {
 public:
  // Throws SettingsError.
  explicit Admin(const ClientSettings& settings);

  const std::vector<Address>& configured_nodes() const { return socket_.nodes; }

  // What those of `nodes` that answer in time know of the cluster. It returns as soon as all have.
  std::map<Address, protocol::MapReply> maps(const std::vector<Address>& nodes, Duration patience);

  // The same for their replicas of a shard. A node that has none is left out.
  std::map<Address, protocol::ReplicaStatus> statuses(const std::vector<Address>& nodes,
                                                      Duration patience, ShardId shard = {});

  // Has `node` make a blank replica, for the committed membership at `based_on`. The learner that
  // it returns must be added by a change that is based on that very index.
  std::optional<protocol::ReplicaAdded> add_replica(Address node, Index based_on, Duration patience,
                                                    ShardId shard = {});

  // These return nothing if `leader` did not answer as leader. A change may have begun even so,
  // and a refusal may be of a resend: only status tells the outcome.
  std::optional<protocol::AdminReply> change_membership(Address leader, Index based_on,
                                                        std::vector<Member> target,
                                                        Duration patience, ShardId shard = {});
  std::optional<protocol::AdminReply> transfer_leadership(Address leader, Term term, NodeId target,
                                                          Duration patience, ShardId shard = {});

  // Sends a Verify command once. Each replica's status later shows its digest under `nonce`. For
  // a shard other than 0, `leader` must have answered an earlier call.
  void request_digests(Address leader, uint64_t nonce, ShardId shard = {});

 private:
  bool receive(Address from, Authority sender, Bytes message, Instant now) override;

  // The first answer to `request` from each of `nodes`.
  template <class Reply>
  std::map<Address, Reply> call(const std::vector<Address>& nodes, ShardId shard,
                                const protocol::Message& request, Duration patience);
  template <class Reply>
  std::optional<Reply> call_one(Address node, ShardId shard, const protocol::Message& request,
                                Duration patience);
  void ask(Address node, ShardId shard, const protocol::Message& request, bool again);
  Address worker_for(Address node, ShardId shard) const;

  Socket socket_;
  protocol::Transport transport_;
  uint64_t id_;
  ShardId shard_;  // of the call under way
  std::map<Address, protocol::NodeFacts> nodes_;
  std::map<Address, protocol::Message> replies_;
};

}  // namespace ikada::client
