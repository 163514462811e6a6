#pragma once

#include <netinet/in.h>

#include <cstdint>

namespace ikada {

constexpr bool is_loopback(uint32_t ip) { return ip >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET; }

// Where a node at `ip` serves its own machine. Nodes that share a machine on loopback differ in
// their UDP addresses, and so in these.
constexpr uint32_t loopback_for(uint32_t ip) { return is_loopback(ip) ? ip : INADDR_LOOPBACK; }

}  // namespace ikada
