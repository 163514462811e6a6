#pragma once

#include <atomic>
#include <filesystem>
#include <optional>
#include <vector>

#include "base/error.h"
#include "base/limits.h"
#include "base/membership.h"
#include "base/timing.h"
#include "dataplane/dpdk/settings.h"
#include "dataplane/report_box.h"
#include "dataplane/sql_settings.h"
#include "protocol/link/key_mailbox.h"

namespace ikada::dataplane {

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

  // With a core of its own the worker is pinned and spins. Without one it sleeps when idle.
  std::optional<unsigned> core;
  std::optional<dpdk::Settings> dpdk;

  Management management;
  SqlSettings sql;
};

// What is left of `memory_bytes` for the buffer pool.
size_t buffer_pool_bytes(size_t memory_bytes);

// Runs one node on the calling thread, logging through spdlog. The first run creates the log and
// the pages. Once `stop` is set it hands over any leadership and returns. An error says why the
// node could not start; Fatal is thrown when it cannot go on.
[[nodiscard]] Expected<> run_node(const NodeSettings& settings, link::KeyMailbox& new_keys,
                                  ReportBox& reports, const std::atomic<bool>& stop);

}  // namespace ikada::dataplane
