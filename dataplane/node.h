#pragma once

#include <atomic>
#include <filesystem>
#include <optional>
#include <span>
#include <vector>

#include "base/error.h"
#include "base/io/port.h"
#include "base/limits.h"
#include "base/membership.h"
#include "base/timing.h"
#include "dataplane/dpdk/settings.h"
#include "dataplane/report_box.h"
#include "dataplane/sql_settings.h"
#include "protocol/link/key_mailbox.h"

namespace ikada::dataplane {

constexpr size_t kMaxWorkers = kMaxShards;
constexpr size_t kMinMemoryBytes = 96 * kMiB;
constexpr size_t kMinLogBytes = 32 * kMiB;

// Where a node serves its metrics and its status page.
struct Management {
  std::optional<Address> address;  // none if it serves neither
  bool is_default = true;          // so that any other loopback port will do
  std::string host_name;           // by which it may be asked for, besides an IP address
};

// Everything that node.toml, keys.toml and the node's identity say, already checked.
struct NodeSettings {
  ClusterId cluster;
  NodeId id;
  Address address;
  link::Keyring keys;

  // The nodes that `init` named, this one included. Empty for a node that joins a cluster later.
  std::vector<Member> founders;

  // Both are fixed by `init`. With no replicas given, every founder has every shard.
  size_t shards = 1;
  size_t replicas = 0;

  std::filesystem::path data_folder;  // holds the identity
  std::filesystem::path log_folder;
  std::filesystem::path pages_folder;

  Timing timing;
  size_t mtu = kDefaultMtu;

  // The bound on resident memory, not counting DPDK's own. Most of it is the buffer pool.
  size_t memory_bytes = 1024 * kMiB;

  // How much log may gather between checkpoints, and how much more is kept for lagging followers.
  size_t log_bytes = 512 * kMiB;

  // With a core each, the workers are pinned and spin. With none they sleep when idle.
  size_t workers = 1;
  std::vector<unsigned> cores;
  std::optional<dpdk::Settings> dpdk;

  Management management;
  SqlSettings sql;
};

// What is left of `memory_bytes` for the buffer pool.
size_t buffer_pool_bytes(size_t memory_bytes);

class NodeNetwork;

// One node: a thread for each worker, and the ways in which other threads reach them.
class Node {
 public:
  // `settings` must outlive it. Their management and SQL addresses may change until run().
  explicit Node(const NodeSettings& settings);
  ~Node();

  // From any thread.
  void post_keys(const link::Keyring& keys);

  // One for each worker.
  std::span<ReportBox> reports() { return reports_; }

  // Before run(). A port from which an ordinary thread of this process reaches this node's workers
  // and the other nodes', whether they are on sockets or on DPDK. It has a descriptor to sleep on.
  [[nodiscard]] Expected<std::unique_ptr<Port>> open_guest_port();

  // Runs the workers, logging through spdlog. The first run creates the logs and the pages. Once
  // `stop` is set or a worker fails, they hand over what they lead and this returns. An error says
  // why the node could not start; Fatal is thrown when it could not go on.
  [[nodiscard]] Expected<> run(const std::atomic<bool>& stop);

 private:
  const NodeSettings& settings_;
  std::unique_ptr<NodeNetwork> network_;
  std::vector<link::KeyMailbox> new_keys_;
  std::vector<ReportBox> reports_;
};

}  // namespace ikada::dataplane
