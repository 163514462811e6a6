#pragma once

#include <string>

#include "bench/floor/wire.h"

namespace ikada::floor {

// How many of the client's datagrams are durable: on one node, or, in the leader's reports to the
// client, on a majority. The client's own datagrams are larger, which tells the two apart.
struct Report {
  Party sender;
  uint64_t durable;
};

// An unnamed file in `folder`, written through once so that no later write allocates space.
Descriptor make_log(const std::string& folder);

// Appends each datagram to the log, with one synced write in flight while the next batch gathers.
// The leader first passes it on to the followers. Returns only by throwing.
[[noreturn]] void run_node(Party self, const Wire& wire, const Descriptor& log,
                           size_t datagram_bytes);

}  // namespace ikada::floor
