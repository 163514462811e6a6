#pragma once

// The files that describe a cluster: each node's node.toml, keys and identity, and the clients'
// settings. Nothing here overwrites a file.

#include "cli/heritage.h"
#include "cli/node_options.h"

namespace ikada::cli {

// What tells one node's folder from another's.
struct NodePlan {
  std::filesystem::path folder;
  ClusterId cluster;
  NodeId id;
  Address address;
  std::vector<Address> founders;  // of node 1, node 2 and so on; none for a node that joins later
  client::TomlTable options;
  link::Keyring keys;
  size_t shards = 1;
  size_t replicas = 0;  // see NodeSettings
};

std::filesystem::path client_file(const std::filesystem::path& cluster_folder);
std::filesystem::path admin_file(const std::filesystem::path& cluster_folder);
std::filesystem::path node_folder(const std::filesystem::path& cluster_folder, NodeId id);
bool holds_node(const std::filesystem::path& folder);

// Reads and checks a node's folder. Throws SettingsError.
dataplane::NodeSettings read_node(const std::filesystem::path& folder);

// The same without its identity and keys, which a rescue must be able to do without. The log and
// the pages say themselves whose they are.
dataplane::NodeSettings read_node_settings(const std::filesystem::path& folder);

// The same with its identity, if it still has one. Without, it is taken to have one shard.
dataplane::NodeSettings read_stopped_node(const std::filesystem::path& folder);

// Its node.toml as it stands. Throws SettingsError.
client::TomlTable read_settings_file(const std::filesystem::path& folder);

// These check all that they can before they write anything.
void create_node(const NodePlan& plan);
void create_cluster(const std::filesystem::path& folder, const std::vector<Address>& founders,
                    const NodeFlags& flags, const Heritage& heritage = {}, size_t shards = 1,
                    size_t replicas = 0);

// A settings file for whoever is to hold `key`, with the cluster-wide ones among `options`.
std::string client_text(ClusterId cluster, const link::Key& key, const std::vector<Address>& nodes,
                        const client::TomlTable& options);

// The line of client.toml that names these nodes.
std::string nodes_line(const std::vector<Address>& nodes);

}  // namespace ikada::cli
