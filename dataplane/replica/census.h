#pragma once

#include <map>

#include "dataplane/replica/parts.h"

namespace ikada::dataplane {

// Asks the other replicas how they are, while this one needs them outside Raft: to found the
// cluster, to find a snapshot, or to know whether a repair can come at all.
class Census {
 public:
  explicit Census(Parts& parts) : parts_(parts) {}

  void handle(NodeId from, const Hello& hello);
  void handle(NodeId from, const HelloReply& reply, Instant now);

  // Throws Fatal if this replica is damaged and no healthy peer answers.
  void advance(Instant now);

  struct Source {
    NodeId node;
    Index applied;
  };

  // A peer that lately said it could supply a snapshot this new.
  std::optional<Source> source_for(Index at_least, Instant now) const;

  // The founders that this blank replica has not yet heard from.
  std::vector<NodeId> missing_founders() const;

 private:
  struct Answer {
    HelloReply reply;
    Instant at;
  };

  void ask(Instant now);
  void try_to_found();
  void give_up_if_hopeless(Instant now);

  Parts& parts_;
  std::map<NodeId, Answer> answers_;
  Instant next_ask_;
  std::optional<Instant> hopeless_at_;
};

}  // namespace ikada::dataplane
