#pragma once

// What comes before and after a run, on one client that batches whatever the settings say. These
// throw a cli::Failure if the cluster does not answer.

#include "bench/driver.h"

namespace ikada::bench {

// Writes every key of the plan once: a balance if it is for transfers, and otherwise its value.
void load(const ClientSettings& settings, const Plan& plan,
          const NetworkMaker& make_network = make_socket_network,
          const SecondObserver& observer = {});

size_t count_shards(const ClientSettings& settings, const NetworkMaker& make_network);

// Reads every account from one snapshot, and returns whether they all exist and add up.
bool total_is_conserved(const ClientSettings& settings, uint64_t accounts,
                        const NetworkMaker& make_network = make_socket_network);

}  // namespace ikada::bench
