#pragma once

#include <ikada/settings.h>

#include <deque>

#include "bench/driver.h"

namespace ikada::bench {

// The load generator: connected clients, shared out among threads. The first of those is the one
// that makes and calls it, which it leaves pinned if the layout names cores.
class Generator {
 public:
  // Throws a cli::Failure if the clients cannot connect.
  Generator(const ClientSettings& settings, Layout layout, const NetworkMaker& make_network);

  // `observer` hears of each second once, for all threads together, on any of them.
  Outcome run(const Plan& plan, const SecondObserver& observer = {});

 private:
  Layout layout_;
  std::deque<ClientPool> pools_;
};

}  // namespace ikada::bench
