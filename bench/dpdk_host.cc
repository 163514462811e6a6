#include "bench/dpdk_host.h"

#include "base/io/waiter.h"
#include "bench/shared_network.h"
#include "cli/exit.h"
#include "cli/node_options.h"
#include "client/settings_file.h"
#include "dataplane/dpdk/interface.h"

namespace ikada::bench {
namespace {

// Each client has a UDP port of its own on the stack.
class StackNetwork final : public SharedNetwork {
 public:
  StackNetwork(dpdk::IpStack& stack, dpdk::PortRange ports, bool spins)
      : SharedNetwork(ports.last - ports.first + 1, stack.max_payload_bytes()),
        stack_(stack),
        first_port_(ports.first),
        spins_(spins) {}

 private:
  void send(size_t client, Address to, Bytes payload) override {
    stack_.send(static_cast<uint16_t>(first_port_ + client), to, payload);
  }

  void flush() override { stack_.flush(); }

  void receive_burst() override {
    const auto burst = stack_.receive();
    if (!burst.empty() && !spins_) waiter_.worked(Instant::clock::now());
    for (const dpdk::Udp& udp : burst) {
      deliver(udp.to.port - first_port_, {udp.from, udp.payload});
    }
  }

  void idle(Instant until) override {
    if (!spins_) waiter_.wait({}, until);
  }

  dpdk::IpStack& stack_;
  uint16_t first_port_;
  bool spins_;
  Waiter waiter_;
};

}  // namespace

DpdkHost::DpdkHost(const std::filesystem::path& file, size_t mtu, std::optional<unsigned> core)
    : spins_(core.has_value()) {
  std::vector<std::string_view> known{"address"};
  for (const cli::NodeOption& option : cli::node_options()) {
    if (option.name.starts_with("dpdk.")) known.push_back(option.name);
  }
  const auto table = client::TomlTable::read(file, known);
  const Address address = client::node_address(table.require("address"));
  table.require("dpdk.device");
  ports_ = {address.port, UINT16_MAX};
  dpdk::Workers thread{address};
  if (core) thread.cores = {*core};
  const auto interface = dpdk::Interface::open(*cli::dpdk_in(table, address), thread, mtu);
  if (!interface) cli::refuse(interface.error().message);
  stack_.emplace(interface->stack(0, clock_, ports_));
}

NetworkMaker DpdkHost::networks() {
  return [this](size_t /*mtu*/) { return std::make_unique<StackNetwork>(*stack_, ports_, spins_); };
}

}  // namespace ikada::bench
