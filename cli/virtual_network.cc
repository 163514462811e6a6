#include "cli/virtual_network.h"

#include <absl/cleanup/cleanup.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <sched.h>

#include "base/assert.h"
#include "cli/exit.h"

namespace ikada::cli {
namespace {

constexpr const char* kBridge = "bridge0";
constexpr const char* kInterface = "eth0";
constexpr uint32_t kClientsIp = VirtualNetwork::kBaseIp + 254;

std::string bridge_port_of(NodeId node) { return fmt::format("node{}", node.value); }

Descriptor current_namespace() {
  return Descriptor(open("/proc/thread-self/ns/net", O_RDONLY | O_CLOEXEC));
}

void enter(const Descriptor& network) { IKADA_ASSERT(setns(network.get(), CLONE_NEWNET) == 0); }

void run(const NetworkNamespace& where, const Command& command) {
  const Descriptor nowhere(open("/dev/null", O_WRONLY | O_CLOEXEC));
  if (Process(where.inside(command), {.out = nowhere.get()}).wait(1min) != 0) {
    refuse(
        fmt::format("`{}` failed; a virtual network needs iproute2, ethtool, and a kernel with "
                    "veth and bridge devices",
                    fmt::join(command, " ")));
  }
}

}  // namespace

NetworkNamespace::NetworkNamespace() {
  const Descriptor home = current_namespace();
  if (unshare(CLONE_NEWNET) != 0) {
    refuse("cannot make a network namespace: " + errno_text(errno) +
           "; --dpdk and --memif need root");
  }
  handle_ = current_namespace();
  enter(home);
}

std::string NetworkNamespace::path() const {
  return fmt::format("/proc/{}/fd/{}", getpid(), handle_.get());
}

Command NetworkNamespace::inside(const Command& command) const {
  Command wrapped{"nsenter", "--net=" + path()};
  wrapped.insert(wrapped.end(), command.begin(), command.end());
  return wrapped;
}

void NetworkNamespace::visit(const std::function<void()>& work) const {
  const absl::Cleanup go_home = [home = current_namespace()] { enter(home); };
  enter(handle_);
  work();
}

NodeFlags VirtualNetwork::node_flags() {
  return {{"dpdk.device", {fmt::format("net_af_packet0,iface={},framecnt=4096", kInterface)}},
          {"dpdk.huge_pages", {"false"}}};
}

VirtualNetwork::VirtualNetwork() {
  run(bridge_, {"ip", "link", "add", kBridge, "up", "type", "bridge"});
  plug_in(clients_, "clients");
  run(clients_, {"ip", "address", "add", ip_to_string(kClientsIp) + "/24", "dev", kInterface});
  // Over a veth pair the kernel would leave UDP checksums unfinished, and DPDK would see damage.
  run(clients_, {"ethtool", "--offload", kInterface, "tx", "off"});
}

// The host's interface gets no address, or the kernel would answer in the node's place.
void VirtualNetwork::add_host(NodeId node) {
  plug_in(hosts_[node], bridge_port_of(node));
  run(hosts_[node], {"ip", "link", "set", "lo", "up"});  // for the management address
}

void VirtualNetwork::isolate(NodeId node) const {
  run(bridge_,
      {"ip", "link", "set", bridge_port_of(node), "type", "bridge_slave", "isolated", "on"});
}

void VirtualNetwork::plug_in(const NetworkNamespace& host, const std::string& bridge_port) const {
  run(bridge_, {"ip", "link", "add", bridge_port, "up", "master", kBridge, "type", "veth", "peer",
                "name", kInterface, "netns", host.path()});
  run(host, {"ip", "link", "set", kInterface, "up"});
}

}  // namespace ikada::cli
