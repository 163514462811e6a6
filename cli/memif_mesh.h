#pragma once

// Links in shared memory for a cluster on one machine: one between each two nodes, and one from
// `ikada-bench` to each node. Other clients reach the nodes through a VirtualNetwork.

#include <filesystem>

#include "cli/new_file.h"
#include "cli/node_options.h"

namespace ikada::cli {

class MemifMesh {
 public:
  // Refuses a folder that cannot hold the links' sockets.
  MemifMesh(const std::filesystem::path& cluster_folder, size_t nodes);

  // Whether the cluster in this folder was made with a mesh.
  static bool exists(const std::filesystem::path& cluster_folder);

  // The settings that put `ikada-bench` on the mesh.
  static std::filesystem::path bench_file(const std::filesystem::path& cluster_folder);
  NewFile new_bench_file() const;

  // What `init` needs to be told for the nodes.
  NodeFlags node_flags() const;

 private:
  // Ends are numbered as nodes are, and the load generator comes after the last node.
  size_t generator() const { return nodes_ + 1; }
  std::vector<std::string> devices_of(size_t end) const;
  std::string socket_between(size_t server, size_t client) const;

  std::filesystem::path folder_;
  size_t nodes_;
};

}  // namespace ikada::cli
