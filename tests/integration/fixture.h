#pragma once

#include <list>

#include "cli/cluster.h"
#include "cli/rows.h"
#include "cli/virtual_network.h"
#include "dataplane/node.h"
#include "tests/cli/program.h"
#include "tests/integration/writer.h"

namespace ikada::tests {

constexpr size_t kMemoryMibFor16Shards = 256;

enum class Wire : uint8_t { kSockets, kDpdk, kTwoWorkersOnSockets, kTwoWorkersOnDpdk };

inline bool is_dpdk(Wire wire) { return wire == Wire::kDpdk || wire == Wire::kTwoWorkersOnDpdk; }
inline bool has_two_workers(Wire wire) { return wire >= Wire::kTwoWorkersOnSockets; }

inline std::ostream& operator<<(std::ostream& out, Wire wire) {
  return out << (has_two_workers(wire) ? "TwoWorkersOn" : "")
             << (is_dpdk(wire) ? "Dpdk" : "Sockets");
}

// A cluster of real `ikada serve` processes, with the smallest memory and log that a node takes.
// The verbs throw when they cannot do their part, and a failed test prints every node's log.
class ClusterTest : public testing::Test {
 protected:
  void TearDown() override;

  // Runs `ikada init`.
  void init(uint32_t nodes, const Command& flags = {}, Wire wire = Wire::kSockets);

  // The same, and starts the nodes, and waits until all is well.
  void launch(uint32_t nodes, const Command& flags = {}, Wire wire = Wire::kSockets);

  Program& start(NodeId node);
  void start_all();
  void kill(NodeId node);
  Ended terminate(NodeId node);

  fs::path folder(NodeId node) const;
  fs::path config() const { return folder_ / "admin.toml"; }
  Address address(NodeId node) const;
  pid_t process_id(NodeId node) { return running_.at(node)->process().id(); }
  Command small_node() const;

  // Runs `ikada` on this cluster, with a generous timeout unless the arguments give one.
  Ended ikada(const Command& arguments, const std::string& input = "");
  Command ikada_command(const Command& arguments) const;

  // Runs a `member` command that takes in `node`, and starts the node when the command says so.
  Ended admit(NodeId node, const Command& arguments);

  ClientSettings settings() const;
  Client client();
  cli::Survey await_survey(const std::string& what, const cli::Cluster::Test& reached);

  cli::ClusterSurvey await_shards(const std::string& what,
                                  const std::function<bool(const cli::ClusterSurvey&)>& reached);

  // These three are of the first shard.
  NodeId leader();
  protocol::ReplicaStatus status_of(NodeId node);
  std::vector<uint32_t> voters();

  // Until every shard has a leader, and every member is healthy and has applied what is committed
  // now.
  void await_healthy();

  // As `node` has them, or without one the leaders.
  void for_each_row(NodeId node, const std::string& prefix, const cli::RowVisitor& visit);

  // Writes keys 0 to `keys` of the benchmark's data set, and checks them on one replica.
  void fill(uint64_t keys, size_t value_bytes);
  void expect_filled(NodeId node, uint64_t keys, size_t value_bytes);

  // That the node's process has never been larger than its `memory_mib`.
  void expect_within_memory(NodeId node);

  // Stops the writer, and checks that every replica has all that it wrote.
  void expect_everywhere(Writer& writer);

  TempFolder folder_;
  size_t memory_mib_ = dataplane::kMinMemoryBytes / kMiB;  // more shards need more

 private:
  void among_clients(const std::function<void()>& work) const;

  uint32_t founders_ = 0;
  std::optional<cli::VirtualNetwork> network_;
  std::list<Program> started_;
  std::map<NodeId, Program*> running_;
};

inline std::string id_of(NodeId node) { return std::to_string(node.value); }

// A node that refuses to start, or finds that it cannot go on.
::testing::Matcher<Ended> stops_with(const std::string& reason);

}  // namespace ikada::tests
