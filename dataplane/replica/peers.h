#pragma once

#include <vector>

#include "base/log_outline.h"
#include "dataplane/replica/options.h"
#include "dataplane/replica/peer_messages.h"
#include "protocol/messages.h"
#include "protocol/transport.h"

namespace ikada::dataplane {

// Sends a replica's messages, to clients by address and to other replicas by id.
class Peers {
 public:
  Peers(protocol::Transport& transport, const ReplicaOptions& options, const LogOutline& log);

  // The log's members or, until it has any, the founders.
  const std::vector<Member>& members() const;
  const std::vector<Member>& founders() const { return founders_; }
  void set_founders(std::vector<Member> founders) { founders_ = std::move(founders); }

  // A replica whose log is behind may not know its leader's address, or may know an old one.
  void heard(NodeId node, Address from);

  bool send(NodeId to, const PeerBody& body);
  bool reply(Address to, protocol::Message message) {
    return transport_.send(to, protocol::Envelope{self_.shard, std::move(message)});
  }

  const protocol::Transport& transport() const { return transport_; }

  // How many bytes of entries fit one datagram.
  size_t max_append_bytes() const;

 private:
  struct Sighting {
    NodeId node;
    Address address;
  };

  protocol::Transport& transport_;
  ReplicaId self_;
  const LogOutline& log_;
  std::vector<Member> founders_;
  std::vector<Sighting> sightings_;
  Index sightings_since_;  // the membership that they override
};

}  // namespace ikada::dataplane
