#pragma once

#include <map>
#include <optional>
#include <vector>

#include "base/random.h"
#include "protocol/messages.h"
#include "protocol/transport.h"

namespace ikada::client {

// Knows where one shard's replicas are and which one leads, and asks them all when in doubt. A node
// may be silent because thousands of clients are asking, so it asks ever less often.
class Router {
 public:
  // Any of `seeds` can say where the shard is. They must outlive the Router.
  Router(protocol::Transport& transport, const std::vector<Address>& seeds, ShardId shard,
         Random& random);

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

  void handle(Address from, const protocol::Moved& moved, Instant now);

  // A request has gone unanswered for too long.
  void doubt() { confirmed_ = false; }

  // A write has been answered. If that was by the doubted leader, it was only slow.
  void hear_write_reply(Address from);

  // Asks the nodes who leads, as far as that is due.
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

  // The asking of one node.
  struct Inquiry {
    int unanswered = 0;
    Instant next;
    Term hinted_term;  // the latest that it was said to lead
  };

  void confirm(Address leader);
  void note_witness(Address from, const protocol::Moved& moved);
  void follow_hint(Address from, const protocol::Moved& moved, Instant now);
  void ask(Address node, Instant now);

  protocol::Transport& transport_;
  const std::vector<Address>& seeds_;
  ShardId shard_;
  Random& random_;
  bool ever_answered_ = false;
  Membership membership_;
  Term term_;
  std::optional<Address> leader_;
  bool confirmed_ = false;
  std::optional<Witness> best_;
  std::map<Address, Inquiry> inquiries_;  // these two are since the leader was last confirmed
  uint64_t searches_ = 0;
  Instant first_search_;
  Instant last_search_;
  Instant next_search_;
  Instant next_refresh_;
};

}  // namespace ikada::client
