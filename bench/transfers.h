#pragma once

// The transfer workload: accounts that hold a balance each, and whose total must never change.

#include <ikada/client.h>

#include <array>

#include "base/random.h"
#include "bench/dataset.h"

namespace ikada::bench {

constexpr int64_t kOpeningBalance = 1000;

// Gives every account its opening balance.
Result open_accounts(const ClientSettings& settings, uint64_t accounts);

// Reads every account from one snapshot, and returns whether they all exist and add up. Throws a
// Failure if they cannot be read.
bool total_is_conserved(const ClientSettings& settings, uint64_t accounts);

// One transfer, a request at a time: it reads one account, then the other, then writes both on
// condition that neither has changed.
class Transfer {
 public:
  // Picks two different accounts, and an amount.
  void begin(Random& random, uint64_t accounts);
  bool under_way() const { return under_way_; }

  // Queues the next request, unless the client has no room. `scratch` is shared to keep its memory.
  [[nodiscard]] bool send(Client& client, Dataset& dataset, Txn& scratch, Callback done) const;

  // Takes the answer to that request. Returns false if a read found no balance.
  [[nodiscard]] bool receive(const ResultView& result);

 private:
  struct Side {
    uint64_t account;
    int64_t balance;  // the change, until the account has been read
    uint64_t version;
  };

  bool reading() const { return reads_ < sides_.size(); }

  std::array<Side, 2> sides_{};
  size_t reads_ = 0;
  bool under_way_ = false;
};

}  // namespace ikada::bench
