#include "dataplane/node_network.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/io/udp_port.h"
#include "dataplane/dpdk/drivers.h"

namespace ikada::dataplane {

NodeNetwork::NodeNetwork(const NodeSettings& settings)
    : settings_(settings), workers_{settings.address, settings.workers, settings.cores} {
  if (settings.dpdk) exchange_.emplace(workers_);
}

Expected<std::unique_ptr<Port>> NodeNetwork::open_guest_port() {
  if (exchange_) return exchange_->add_guest(settings_.mtu);
  return UdpPort::open({}, settings_.mtu);
}

Expected<> NodeNetwork::start() {
  if (!settings_.dpdk) return {};
  auto opened = dpdk::Interface::open(*settings_.dpdk, workers_, settings_.mtu);
  if (!opened) return fail(opened);
  interface_ = *std::move(opened);
  drivers_ = dpdk::drivers_in_use();
  return {};
}

Expected<WorkerPort> NodeNetwork::open_port(size_t worker, const Clock& clock) {
  if (interface_) {
    auto port = std::make_unique<dpdk::IpPort>(interface_->stack(worker, clock),
                                               exchange_->take_line(worker));
    dpdk::IpPort* relay = port.get();
    return WorkerPort{std::move(port), relay};
  }
  auto port = UdpPort::open(workers_.address_of(worker), settings_.mtu);
  if (port) return WorkerPort{*std::move(port)};
  if (worker == 0) return fail(port);
  return fail(fmt::format("each worker takes the next UDP port, and worker {} {}", worker,
                          port.error().message));
}

std::string NodeNetwork::description() const {
  if (!interface_) return workers_.count == 1 ? "a UDP socket" : "UDP sockets";
  std::string text = fmt::format("DPDK: {}", fmt::join(settings_.dpdk->devices, " and "));
  for (const std::string& line : interface_->steering()) text += "; " + line;
  return text;
}

}  // namespace ikada::dataplane
