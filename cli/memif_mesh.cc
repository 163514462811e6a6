#include "cli/memif_mesh.h"

#include <fmt/format.h>
#include <sys/un.h>

#include "cli/exit.h"
#include "cli/virtual_network.h"

namespace ikada::cli {
namespace {

namespace fs = std::filesystem;
using client::toml_line;

constexpr size_t kMaxSocketPathBytes = sizeof(sockaddr_un::sun_path) - 1;

// Each client of the generator takes one port, from this one on.
constexpr Address kGenerator{VirtualNetwork::kBaseIp + 253, 1024};

// As many frames as a NIC's receive ring holds.
constexpr int kRingFramesLog2 = 12;

}  // namespace

MemifMesh::MemifMesh(const fs::path& cluster_folder, size_t nodes)
    : folder_(absolute(cluster_folder).lexically_normal()), nodes_(nodes) {
  const std::string longest = socket_between(nodes, generator());
  if (longest.size() > kMaxSocketPathBytes || longest.find_first_of(" ,=[]") != std::string::npos) {
    refuse(
        fmt::format("memif cannot use the socket {}; choose a folder that keeps that path "
                    "within {} bytes, with no space, comma, equals sign or square bracket",
                    longest, kMaxSocketPathBytes));
  }
}

bool MemifMesh::exists(const fs::path& cluster_folder) {
  return fs::exists(bench_file(cluster_folder));
}

fs::path MemifMesh::bench_file(const fs::path& cluster_folder) {
  return cluster_folder / "memif.toml";
}

NewFile MemifMesh::new_bench_file() const {
  std::vector<client::Setting> devices;
  for (const std::string& device : devices_of(generator())) devices.push_back({device});
  return {bench_file(folder_),
          "# Puts ikada-bench on the memif mesh. Name it with --dpdk or IKADA_BENCH_DPDK.\n" +
              toml_line("address", to_string(kGenerator)) + toml_line("dpdk.device", devices) +
              toml_line("dpdk.huge_pages", false)};
}

NodeFlags MemifMesh::node_flags() const {
  NodeFlags flags = VirtualNetwork::node_flags();
  std::vector<std::string>& lists = flags.at("dpdk.device");
  const std::string to_other_clients = std::exchange(lists, {}).front();
  for (size_t node = 1; node <= nodes_; ++node) {
    lists.push_back(fmt::format("{} {}", to_other_clients, fmt::join(devices_of(node), " ")));
  }
  return flags;
}

std::vector<std::string> MemifMesh::devices_of(size_t end) const {
  std::vector<std::string> devices;
  for (size_t other = 1; other <= generator(); ++other) {
    if (other == end) continue;
    devices.push_back(fmt::format("net_memif{},role={},rsize={},socket-abstract=no,socket={}",
                                  other, end < other ? "server" : "client", kRingFramesLog2,
                                  socket_between(std::min(end, other), std::max(end, other))));
  }
  return devices;
}

std::string MemifMesh::socket_between(size_t server, size_t client) const {
  return folder_ / fmt::format("memif{}-{}.sock", server, client);
}

}  // namespace ikada::cli
