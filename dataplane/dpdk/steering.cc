#include "dataplane/dpdk/steering.h"

#include <rte_errno.h>
#include <rte_flow.h>

#include <array>

namespace ikada::dpdk {
namespace {

// Whole fields and a bare Ethernet item, which is all that simple five-tuple filters take.
Expected<> add_rule(uint16_t port_id, Address to, uint16_t queue) {
  rte_flow_item_ipv4 ip{};
  rte_flow_item_ipv4 ip_mask{};
  ip.hdr.dst_addr = rte_cpu_to_be_32(to.ip);
  ip_mask.hdr.dst_addr = UINT32_MAX;
  rte_flow_item_udp udp{};
  rte_flow_item_udp udp_mask{};
  udp.hdr.dst_port = rte_cpu_to_be_16(to.port);
  udp_mask.hdr.dst_port = UINT16_MAX;
  const std::array<rte_flow_item, 4> pattern{{
      {.type = RTE_FLOW_ITEM_TYPE_ETH},
      {.type = RTE_FLOW_ITEM_TYPE_IPV4, .spec = &ip, .mask = &ip_mask},
      {.type = RTE_FLOW_ITEM_TYPE_UDP, .spec = &udp, .mask = &udp_mask},
      {.type = RTE_FLOW_ITEM_TYPE_END},
  }};
  const rte_flow_action_queue target{queue};
  const std::array<rte_flow_action, 2> actions{
      {{RTE_FLOW_ACTION_TYPE_QUEUE, &target}, {RTE_FLOW_ACTION_TYPE_END}}};
  const rte_flow_attr incoming{.ingress = 1};
  rte_flow_error error{};
  if (rte_flow_create(port_id, &incoming, pattern.data(), actions.data(), &error)) return {};
  return fail(error.message != nullptr ? error.message : rte_strerror(rte_errno));
}

}  // namespace

Expected<> steer(uint16_t port_id, const Workers& workers) {
  for (size_t worker = 0; worker < workers.count; ++worker) {
    auto added = add_rule(port_id, workers.address_of(worker), static_cast<uint16_t>(worker));
    if (added) continue;
    rte_flow_error ignored{};
    if (worker > 0) rte_flow_flush(port_id, &ignored);
    return added;
  }
  return {};
}

}  // namespace ikada::dpdk
