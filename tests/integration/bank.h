#pragma once

#include <ikada/client.h>

#include <atomic>
#include <thread>

#include "base/random.h"
#include "tests/cli/program.h"

namespace ikada::tests {

// Tellers who move money between accounts without pause, each on a thread of its own, and count
// their moves under "moves/". The keys under "account/" start empty, so they always add up to 0.
class Bank {
 public:
  explicit Bank(const std::function<Client()>& connect) {
    for (uint64_t teller = 1; teller <= kTellers; ++teller) {
      tellers_.emplace_back(
          [this, teller, client = connect()](const std::stop_token& stop) mutable {
            for (Random random(teller); !stop.stop_requested();) transfer(client, random, teller);
          });
    }
  }

  // Waits for this many more to be acknowledged, and returns how many have been in all.
  int64_t await_moves(int64_t count) const {
    await("some transfers", [this, goal = acknowledged_ + count] { return acknowledged_ >= goal; });
    return acknowledged_;
  }

 private:
  static constexpr uint64_t kTellers = 4;
  static constexpr uint64_t kAccounts = 2000;

  void transfer(Client& client, Random& random, uint64_t teller) {
    const auto account = [&] { return "account/" + std::to_string(random.below(kAccounts)); };
    const auto amount = static_cast<int64_t>(random.between(1, 100));
    Txn txn;
    txn.add(account(), -amount).add(account(), amount).add("moves/" + std::to_string(teller), 1);
    if (client.commit(txn).ok()) ++acknowledged_;
  }

  std::atomic<int64_t> acknowledged_ = 0;
  std::vector<std::jthread> tellers_;
};

}  // namespace ikada::tests
