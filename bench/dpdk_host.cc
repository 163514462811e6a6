#include "bench/dpdk_host.h"

#include "bench/stack_network.h"
#include "cli/exit.h"
#include "cli/node_options.h"
#include "client/settings_file.h"
#include "dataplane/dpdk/open_port.h"

namespace ikada::bench {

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
  auto stack = open_stack(*cli::dpdk_in(table, address), address.ip, ports_, mtu, core, clock_);
  if (!stack) cli::refuse(stack.error().message);
  stack_.emplace(std::move(*stack));
}

NetworkMaker DpdkHost::networks() {
  return [this](size_t /*mtu*/) { return std::make_unique<StackNetwork>(*stack_, ports_, spins_); };
}

}  // namespace ikada::bench
