#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include <algorithm>
#include <csignal>
#include <thread>

#include "cli/advice.h"
#include "cli/cluster.h"
#include "cli/commands.h"
#include "cli/diagnosis.h"
#include "cli/exit.h"
#include "cli/folders.h"
#include "cli/memif_mesh.h"
#include "cli/text.h"
#include "cli/virtual_network.h"

namespace ikada::cli {
namespace {

namespace fs = std::filesystem;
using NodeFolders = std::map<NodeId, fs::path>;

constexpr Duration kNodeCheckInterval = 50ms;
constexpr Duration kStopPatience = 10s;

// How long the others get to elect a leader when a node fails to start.
constexpr Duration kElectionPatience = 3s;

std::string for_shell(Command command) {
  for (std::string& word : command) word = cli::for_shell(word);
  return fmt::format("{}", fmt::join(command, " "));
}

NodeFolders nodes_in(const NewCluster& cluster) {
  if (MemifMesh::exists(cluster.folder) != cluster.memif) {
    refuse(fmt::format("{} was made {} --memif; run it the same way, or choose a new folder",
                       cluster.folder.string(), cluster.memif ? "without" : "with"));
  }
  NodeFolders folders;
  for (const fs::directory_entry& entry : fs::directory_iterator(cluster.folder)) {
    const fs::path& folder = entry.path();
    if (!holds_node(folder)) continue;
    const dataplane::NodeSettings node = read_node(folder);
    if (node.dpdk.has_value() != cluster.virtual_network) {
      refuse(fmt::format("{} was made {} --dpdk; run it the same way, or choose a new folder",
                         folder.string(), node.dpdk ? "with" : "without"));
    }
    if (cluster.shards.value_or(node.shards) != node.shards) {
      refuse(fmt::format("{} has {}; leave out --shards, or choose a new folder",
                         cluster.folder.string(), counted(node.shards, "shard")));
    }
    folders[node.id] = folder;
  }
  if (folders.empty()) refuse(cluster.folder.string() + " holds no node; choose a new folder");
  if (cluster.nodes.value_or(folders.size()) != folders.size()) {
    refuse(fmt::format("{} has {} already; leave out --nodes, or choose a new folder",
                       cluster.folder.string(), counted(folders.size(), "node")));
  }
  return folders;
}

// It would take the first one's cluster for its own.
Descriptor lock_against_another_dev(const fs::path& folder) {
  Descriptor lock(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (flock(lock.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    refuse("another `ikada dev` is running " + folder.string() + " already");
  }
  return lock;
}

// The nodes' processes. None outlives this object.
class Nodes {
 public:
  Nodes(const NodeFolders& folders, const std::optional<VirtualNetwork>& network) {
    for (const auto& [id, folder] : folders) {
      Command serve{fs::read_symlink("/proc/self/exe"), "serve", absolute(folder)};
      if (network) serve = network->host_of(id).inside(serve);
      const Node& node = running_.try_emplace(id, serve).first->second;
      print_line("node {}: pid {}", id.value, node.process.id());
    }
    flush_output();
  }

  // Reports and forgets a node that has ended, and returns whether there was one.
  bool reap() {
    for (auto& [id, node] : running_) {
      const std::optional<int> status = node.process.wait(0s);
      if (!status) continue;
      notice("node {} ended with status {}. To start it again: {}", id.value, *status,
             for_shell(node.command));
      running_.erase(NodeId(id));
      return true;
    }
    return false;
  }

  void stop() {
    for (auto& [id, node] : running_) node.process.signal(SIGTERM);
    for (auto& [id, node] : running_) node.process.wait(kStopPatience);
  }

 private:
  struct Node {
    explicit Node(const Command& serve) : command(serve), process(serve) {}

    Command command;
    Process process;
  };

  std::map<NodeId, Node> running_;
};

void await_leader(const fs::path& folder, Nodes& nodes, const std::atomic<bool>& stop) {
  Cluster cluster(ClientSettings::from_file(client_file(folder)));
  for (Instant deadline = kNever; !stop; std::this_thread::sleep_for(kNodeCheckInterval)) {
    const ClusterSurvey survey = cluster.survey_all();
    const Instant now = Instant::clock::now();
    if (survey.leaderless().empty() || (now >= deadline && survey.has_any_leader())) {
      if (const std::string page = status_page_in(survey); !page.empty()) print_line("{}", page);
      return;
    }
    if (now >= deadline) refuse("the cluster cannot start without the nodes that ended");
    if (nodes.reap()) deadline = std::min(deadline, now + kElectionPatience);
  }
}

void announce(const fs::path& folder, const std::optional<VirtualNetwork>& network) {
  std::string exports = export_line(folder);
  if (MemifMesh::exists(folder)) {
    exports += " IKADA_BENCH_DPDK=" + cli::for_shell(absolute(MemifMesh::bench_file(folder)));
  }
  print_line("\nThe cluster is ready, until Ctrl-C. In another terminal{}:\n\n  {}\n  {}\n",
             network ? ", as root" : "", exports,
             for_shell(network ? network->clients().inside({"ikada", "status"})
                               : Command{"ikada", "status"}));
  flush_output();
}

}  // namespace

void dev(const NewCluster& cluster) {
  const std::atomic<bool>& stop = catch_stop_signals();
  std::optional<VirtualNetwork> network;
  if (cluster.virtual_network) network.emplace();

  if (!exists(client_file(cluster.folder))) {
    found_cluster(cluster);
  } else if (!cluster.flags.empty() || cluster.port || cluster.replicas) {
    notice("Note: the cluster exists already, so each node.toml applies and the flags do not.");
  }
  const NodeFolders folders = nodes_in(cluster);
  const Descriptor lock = lock_against_another_dev(cluster.folder);
  if (network) {
    for (const auto& [id, folder] : folders) {
      network->add_host(id);
      if (cluster.memif) network->isolate(id);
    }
  }

  Nodes nodes(folders, network);
  const auto await = [&] { await_leader(cluster.folder, nodes, stop); };
  network ? network->clients().visit(await) : await();
  if (!stop) announce(cluster.folder, network);
  for (; !stop; std::this_thread::sleep_for(kNodeCheckInterval)) nodes.reap();
  nodes.stop();
}

}  // namespace ikada::cli
