#pragma once

#include <map>
#include <optional>

#include "client/socket.h"
#include "protocol/messages.h"
#include "protocol/transport.h"

namespace ikada::client {

// Blocking calls to single nodes, for operators' tools. Each is resent until it is answered or its
// patience runs out.
class Admin final : private protocol::Transport::Receiver {
 public:
  // Throws SettingsError.
  explicit Admin(const ClientSettings& settings);

  const std::vector<Address>& configured_nodes() const { return socket_.nodes; }

  // The status of those of `nodes` that answer in time. It returns as soon as all have.
  std::map<Address, protocol::ReplicaStatus> statuses(const std::vector<Address>& nodes,
                                                      Duration patience);

  // These return nothing if `leader` did not answer as leader. A change may have begun even so,
  // and a refusal may be of a resend: only status tells the outcome.
  std::optional<protocol::AdminReply> change_membership(Address leader, Index based_on,
                                                        std::vector<Member> target,
                                                        Duration patience);
  std::optional<protocol::AdminReply> transfer_leadership(Address leader, Term term, NodeId target,
                                                          Duration patience);

  // Sends a Verify command once. Each replica's status later shows its digest under `nonce`.
  void request_digests(Address leader, uint64_t nonce);

 private:
  bool receive(Address from, Authority sender, Bytes message, Instant now) override;

  // Collects in `replies_` the first answer to `request` from each of `nodes`.
  void call(const std::vector<Address>& nodes, const protocol::Message& request, Duration patience);
  std::optional<protocol::AdminReply> call_leader(Address leader, const protocol::Message& request,
                                                  Duration patience);

  Socket socket_;
  protocol::Transport transport_;
  uint64_t id_;
  std::map<Address, protocol::Message> replies_;
};

}  // namespace ikada::client
