#pragma once

// The bodies of protocol::PeerMessage.

#include "dataplane/metrics.h"
#include "protocol/chunks.h"
#include "raft/messages.h"

namespace ikada::dataplane {

struct Hello {
  Incarnation asker;

  static auto fields(auto& self) { return std::tie(self.asker); }
};

struct HelloReply {
  Incarnation asker;  // proves that this was written after the asker's log was created
  Incarnation own;
  Term term;
  Index applied;
  bool blank = false;  // it holds nothing of any cluster
  bool healthy = false;
  bool can_supply = false;  // its store is whole, even if its log is not

  static auto fields(auto& self) {
    return std::tie(self.asker, self.own, self.term, self.applied, self.blank, self.healthy,
                    self.can_supply);
  }
};

// Asks for one chunk of a snapshot. Chunk 0 opens the transfer, and each later one is asked for
// once its predecessor has been taken in.
struct ChunkRequest {
  uint64_t transfer = 0;
  uint64_t number = 0;
  Index at_least;

  static auto fields(auto& self) { return std::tie(self.transfer, self.number, self.at_least); }
};

using protocol::Chunk;
using protocol::ChunkKind;

using PeerBody = std::variant<raft::Message, Hello, HelloReply, ChunkRequest, Chunk>;

inline bool is_raft_reply(const PeerBody& body) {
  const auto* message = std::get_if<raft::Message>(&body);
  return message != nullptr && raft::is_reply(*message);
}

}  // namespace ikada::dataplane
