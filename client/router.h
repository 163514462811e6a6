#pragma once

#include <optional>
#include <vector>

#include "protocol/messages.h"
#include "protocol/transport.h"

namespace ikada::client {

// Knows where one shard's replicas are and which one leads, and asks them all when in doubt.
class Router {
 public:
  // Any of `seeds` can say where the shard is. They must outlive the Router.
  Router(protocol::Transport& transport, const std::vector<Address>& seeds, ShardId shard);

  ShardId shard() const { return shard_; }
  const std::vector<Member>& members() const { return membership_.members; }

  template <class... Ts>
  void send(Address to, protocol::Message message, const Ts&... tail) {
    transport_.send(to, protocol::Envelope{shard_, std::move(message)}, tail...);
  }
  void end_datagram() { transport_.end_datagram(); }
  const protocol::Transport& transport() const { return transport_; }

  // Set only once that node has itself claimed to lead, and until it falls silent.
  std::optional<Address> leader() const { return confirmed_ ? leader_ : std::nullopt; }
  Term term() const { return term_; }

  std::optional<Address> address_of(NodeId node) const;

  // The leader or, once searching has found none, the best-informed node that answers.
  std::optional<Address> any_node() const;
  bool ever_answered() const { return ever_answered_; }

  void handle(Address from, const protocol::Moved& moved);

  // A request has gone unanswered for too long.
  void doubt() { confirmed_ = false; }

  // Asks every node who leads, unless it did so a moment ago.
  void search(Instant now);

  // Asks the leader now and then who the members are, so that they are known when it dies.
  void refresh(Instant now);

  Instant next_search() const { return next_search_; }

 private:
  struct Witness {
    Address address;
    std::pair<Term, Index> knowledge;  // its term, and the entry that set its membership
    uint64_t heard_in_search;
  };

  void note_witness(Address from, const protocol::Moved& moved);
  void follow_hint(Address from, const protocol::Moved& moved);

  protocol::Transport& transport_;
  const std::vector<Address>& seeds_;
  ShardId shard_;
  bool ever_answered_ = false;
  Membership membership_;
  Term term_;
  std::optional<Address> leader_;
  bool confirmed_ = false;
  std::optional<Witness> best_;
  Term hinted_term_;       // of the last hint that was followed in this search
  uint64_t searches_ = 0;  // since the leader was last confirmed
  Instant next_search_;
  Instant next_refresh_;
};

}  // namespace ikada::client
