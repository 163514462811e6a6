#pragma once

#include <vector>

#include "dataplane/replica/options.h"
#include "dataplane/replica/peer_messages.h"
#include "dataplane/shards/courier.h"

namespace ikada::dataplane {

// Sends a replica's messages, to clients by address and to other replicas by id.
class Peers {
 public:
  Peers(Courier& courier, const ReplicaOptions& options, const wal::Log& log);

  // The log's members or, until it has any, the founders.
  const std::vector<Member>& members() const;
  const std::vector<Member>& founders() const { return founders_; }
  void set_founders(std::vector<Member> founders) { founders_ = std::move(founders); }

  // A replica whose log is behind may not know its leader's address, or may know an old one.
  void heard(NodeId node, Address from);

  bool send(NodeId to, const PeerBody& body);
  bool reply(Address to, protocol::Message message) {
    return courier_.send(to, protocol::Envelope{self_.shard, std::move(message)});
  }

  // To the leader of another shard. A Submit's attempt must be this replica's shard, which is how
  // the WriteReply finds its way back.
  void send_to_shard(ShardId shard, const protocol::Message& message) {
    courier_.send_to_shard(shard, message);
  }

  const protocol::Transport& transport() const { return courier_.transport(); }
  const Atlas& atlas() const { return courier_.atlas(); }

  // How many bytes of entries fit one datagram.
  size_t max_append_bytes() const;

 private:
  struct Sighting {
    NodeId node;
    Address address;
  };

  std::optional<Address> address_of(NodeId node) const;

  Courier& courier_;
  ReplicaId self_;
  Incarnation incarnation_;
  const LogOutline& log_;
  std::vector<Member> founders_;
  std::vector<Sighting> sightings_;
  Index sightings_since_;  // the membership that they override
};

}  // namespace ikada::dataplane
