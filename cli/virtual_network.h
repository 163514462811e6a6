#pragma once

#include <functional>
#include <map>

#include "base/address.h"
#include "base/io/descriptor.h"
#include "cli/node_options.h"
#include "cli/process.h"

namespace ikada::cli {

// Owns a network namespace. It has no name, so the kernel removes it, and every device in it, once
// this object and the processes inside are gone: not even SIGKILL leaves anything behind.
class NetworkNamespace {
 public:
  NetworkNamespace();

  // Names the namespace to other programs.
  std::string path() const;

  // A command that runs `command` inside.
  Command inside(const Command& command) const;

  // Runs `work` inside. The sockets that it opens stay there.
  void visit(const std::function<void()>& work) const;

 private:
  Descriptor handle_;
};

// A network for DPDK nodes on one machine, cut off from the machine's own. Each node has a
// namespace, the clients share another, and veth pairs join them all to a bridge in a last one.
// Making one takes root.
class VirtualNetwork {
 public:
  // Node N's address is this plus N, out of the range that RFC 2544 reserves for tests.
  static constexpr uint32_t kBaseIp = (198U << 24) | (18U << 16);

  // What `init` needs to be told for nodes on this network.
  static NodeFlags node_flags();

  VirtualNetwork();

  void add_host(NodeId node);

  // Isolated hosts still reach the clients, but not each other.
  void isolate(NodeId node) const;

  const NetworkNamespace& clients() const { return clients_; }
  const NetworkNamespace& host_of(NodeId node) const { return hosts_.at(node); }

 private:
  void plug_in(const NetworkNamespace& host, const std::string& bridge_port) const;

  NetworkNamespace bridge_;
  NetworkNamespace clients_;
  std::map<NodeId, NetworkNamespace> hosts_;
};

}  // namespace ikada::cli
