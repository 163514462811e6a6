#pragma once

#include <optional>
#include <vector>

#include "protocol/messages.h"
#include "protocol/transport.h"

namespace ikada::client {

// Knows where the cluster's nodes are and which one leads, and asks them all when in doubt.
class Router {
 public:
  Router(protocol::Transport& transport, std::vector<Address> seeds);

  template <class... Ts>
  void send(Address to, protocol::Message message, const Ts&... tail) {
    transport_.send(to, protocol::Envelope{{}, std::move(message)}, tail...);
  }
  void end_datagram() { transport_.end_datagram(); }
  const protocol::Transport& transport() const { return transport_; }

  // Set only once that node has itself claimed to lead, and until it falls silent.
  std::optional<Address> leader() const { return confirmed_ ? leader_ : std::nullopt; }
  Term term() const { return term_; }

  std::optional<Address> address_of(NodeId node) const;

  // The leader or, once searching has found none, the best-informed node that answers.
  std::optional<Address> any_node() const;
  bool ever_answered() const { return best_.has_value(); }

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

  protocol::Transport& transport_;
  std::vector<Address> seeds_;
  Membership membership_;
  Term term_;
  std::optional<Address> leader_;
  bool confirmed_ = false;
  std::optional<Witness> best_;
  uint64_t searches_ = 0;  // since the leader was last confirmed
  Instant next_search_;
  Instant next_refresh_;
};

}  // namespace ikada::client
