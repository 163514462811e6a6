#include <netinet/in.h>

#include "cli/advice.h"
#include "cli/commands.h"
#include "cli/exit.h"
#include "cli/folders.h"
#include "cli/memif_mesh.h"
#include "cli/text.h"
#include "cli/virtual_network.h"
#include "client/settings_file.h"

namespace ikada::cli {
namespace {

constexpr uint32_t kLoopbackBaseIp = INADDR_LOOPBACK - 1;

std::vector<Address> founders_of(const NewCluster& cluster) {
  if (!cluster.addresses.empty()) {
    std::vector<client::Setting> given;
    given.reserve(cluster.addresses.size());
    for (const std::string& address : cluster.addresses) given.push_back({address, "--node"});
    return node_addresses(given);
  }
  const uint32_t base_ip = cluster.virtual_network ? VirtualNetwork::kBaseIp : kLoopbackBaseIp;
  std::vector<Address> founders;
  for (uint32_t id = 1; id <= cluster.nodes.value_or(NewCluster::kDefaultNodes); ++id) {
    founders.push_back({base_ip + id, cluster.port.value_or(NewCluster::kDefaultPort)});
  }
  return founders;
}

}  // namespace

std::vector<Address> found_cluster(const NewCluster& cluster) {
  std::vector<Address> founders = founders_of(cluster);
  if (cluster.replicas == 0) refuse("a shard needs at least one replica");
  if (exists(cluster.folder) && !is_directory(cluster.folder)) {
    refuse(cluster.folder.string() + " is a file; name a new folder for the cluster");
  }
  NodeFlags flags = cluster.flags;
  std::optional<MemifMesh> mesh;
  if (cluster.memif) flags.merge(mesh.emplace(cluster.folder, founders.size()).node_flags());
  if (cluster.virtual_network) flags.merge(VirtualNetwork::node_flags());
  create_cluster(cluster.folder, founders, flags, cluster.heritage, cluster.shards.value_or(1),
                 cluster.replicas.value_or(founders.size()));
  if (mesh) write_new({mesh->new_bench_file()});
  advise_on_voters(cluster.replicas.value_or(founders.size()));
  return founders;
}

void init(const NewCluster& cluster) {
  const std::vector<Address> founders = found_cluster(cluster);
  const size_t voters = cluster.replicas.value_or(founders.size());
  const std::string shards =
      cluster.shards > 1U
          ? fmt::format(", with {} shards of {} each,", *cluster.shards, counted(voters, "replica"))
          : "";
  print_line("Wrote a cluster of {}{} that tolerates {}. Start each node on its host:\n",
             counted(founders.size(), "node"), shards,
             counted(voters - majority_of(voters), "failure"));
  for (NodeId id{1}; id.value <= founders.size(); ++id.value) {
    print_line("  ikada serve {}    # {}", for_shell(node_folder(cluster.folder, id)),
               to_string(founders[id.value - 1]));
  }
  print_line("\n{}\nThen:\n\n  {}\n  ikada status",
             cluster.heritage.fill ? "A shard serves once a majority of its nodes has started."
                                   : "The cluster forms once all its nodes have started; from then "
                                     "on a majority is enough.",
             export_line(cluster.folder));
}

}  // namespace ikada::cli
