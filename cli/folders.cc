#include "cli/folders.h"

#include <array>
#include <limits>

#include "base/random.h"
#include "cli/key_files.h"
#include "cli/or_refuse.h"
#include "cli/text.h"
#include "client/settings_file.h"
#include "dataplane/worker_options.h"

namespace ikada::cli {
namespace {

namespace fs = std::filesystem;
using client::Setting;
using client::toml_line;
using client::TomlTable;

fs::path settings_file(const fs::path& folder) { return folder / "node.toml"; }
fs::path data_folder(const fs::path& folder) { return folder / "data"; }
fs::path identity_file(const fs::path& folder) { return data_folder(folder) / "identity.toml"; }

NodeId node_in(const TomlTable& table) {
  constexpr int64_t kMaxId = std::numeric_limits<uint32_t>::max();
  return {static_cast<uint32_t>(table.require("node").integer(1, kMaxId))};
}

std::vector<Member> as_founders(const std::vector<Address>& addresses) {
  std::vector<Member> founders;
  founders.reserve(addresses.size());
  for (const Address address : addresses) {
    founders.push_back({NodeId{static_cast<uint32_t>(founders.size() + 1)}, address});
  }
  return founders;
}

// Completes `settings`, once the identity has proved to be that of their node.
void read_identity(const fs::path& path, dataplane::NodeSettings& settings) {
  if (!fs::exists(path)) {
    throw SettingsError(fmt::format(
        "the node's identity, {}, is missing. If the folder is on a disk of its own, mount it. If "
        "the data is lost, bring in a new node with `ikada member replace {}`",
        path.string(), settings.id.value));
  }
  constexpr auto kKnown =
      std::to_array<std::string_view>({"cluster", "node", "founders", "shards", "replicas"});
  const TomlTable identity = TomlTable::read(path, kKnown);
  const std::string advice = "; put this node's own data folder back, or use the other's node.toml";
  if (cluster_in(identity) != settings.cluster) {
    identity.require("cluster").reject("this data is from another cluster than node.toml" + advice);
  }
  if (node_in(identity) != settings.id) {
    identity.require("node").reject("this data is from another node than node.toml" + advice);
  }

  const Setting& listed = identity.require("founders");
  const std::vector<Member> founders = as_founders(node_addresses(listed.list()));
  if (founders.size() > kMaxNodes || (!founders.empty() && founders.back().id < settings.id)) {
    listed.reject("is not the list that `ikada init` wrote");
  }
  settings.founders = founders;
  settings.shards = identity.require("shards").integer(1, kMaxShards);
  settings.replicas = identity.require("replicas").integer(0, kMaxVoters);
}

Setting::Value list_of(const std::vector<Address>& addresses) {
  std::vector<Setting> list;
  list.reserve(addresses.size());
  for (const Address address : addresses) list.push_back({to_string(address)});
  return list;
}

std::string naming_lines(const NodePlan& plan) {
  return toml_line("cluster", to_hex(plan.cluster.value)) + toml_line("node", plan.id.value);
}

std::string identity_text(const NodePlan& plan) {
  return "# Says whose data this folder holds. Do not edit it.\n" + naming_lines(plan) +
         toml_line("founders", list_of(plan.founders)) +
         toml_line("shards", static_cast<int64_t>(plan.shards)) +
         toml_line("replicas", static_cast<int64_t>(plan.replicas));
}

std::string settings_text(const NodePlan& plan) {
  std::string text = "# One Ikada node. Start it with `ikada serve` and this file's folder.\n" +
                     naming_lines(plan) + "\n# Where clients and the other nodes reach it.\n" +
                     toml_line("address", to_string(plan.address));
  for (const NodeOption& option : node_options()) {
    text += fmt::format("\n# {}\n", option.comment);
    if (option.scope == NodeOption::Scope::kCluster) text += "# Keep it the same on every node.\n";
    const Setting* given = plan.options.find(option.name);
    text += given != nullptr ? toml_line(option.name, given->value)
                             : "# " + toml_line(option.name, option.example);
  }
  return text;
}

dataplane::NodeSettings settings_of(const NodePlan& plan) {
  dataplane::NodeSettings settings{.cluster = plan.cluster,
                                   .id = plan.id,
                                   .address = plan.address,
                                   .founders = as_founders(plan.founders),
                                   .shards = plan.shards,
                                   .replicas = plan.replicas,
                                   .data_folder = data_folder(plan.folder)};
  apply_options(plan.options, plan.folder, settings);
  return settings;
}

// node.toml comes last, so that a folder that has one is complete.
void plan_files(const NodePlan& plan, std::vector<NewFile>& files) {
  or_refuse(dataplane::check_shards(settings_of(plan)));
  files.push_back({identity_file(plan.folder), identity_text(plan)});
  files.push_back(keys_file_in(plan.folder, plan.keys));
  files.push_back({settings_file(plan.folder), settings_text(plan)});
}

}  // namespace

fs::path client_file(const fs::path& cluster_folder) { return cluster_folder / "client.toml"; }

fs::path admin_file(const fs::path& cluster_folder) { return cluster_folder / "admin.toml"; }

fs::path node_folder(const fs::path& cluster_folder, NodeId id) {
  return cluster_folder / fmt::format("node{}", id.value);
}

bool holds_node(const fs::path& folder) { return fs::exists(settings_file(folder)); }

TomlTable read_settings_file(const fs::path& folder) {
  if (!holds_node(folder)) {
    throw SettingsError(folder.string() + " holds no node.toml; name a node's folder that " +
                        "`ikada init` made, such as DIR/node1");
  }
  std::vector<std::string_view> known{"cluster", "node", "address"};
  for (const NodeOption& option : node_options()) known.push_back(option.name);
  return TomlTable::read(settings_file(folder), known);
}

dataplane::NodeSettings read_node_settings(const fs::path& folder) {
  const TomlTable table = read_settings_file(folder);
  dataplane::NodeSettings settings = settings_of(
      {.folder = folder, .address = node_address(table.require("address")), .options = table});
  settings.cluster = cluster_in(table);
  settings.id = node_in(table);
  return settings;
}

dataplane::NodeSettings read_stopped_node(const fs::path& folder) {
  dataplane::NodeSettings settings = read_node_settings(folder);
  if (exists(identity_file(folder))) read_identity(identity_file(folder), settings);
  return settings;
}

dataplane::NodeSettings read_node(const fs::path& folder) {
  dataplane::NodeSettings settings = read_node_settings(folder);
  read_identity(identity_file(folder), settings);
  settings.keys = read_keys(folder);
  return settings;
}

void create_node(const NodePlan& plan) {
  std::vector<NewFile> files;
  plan_files(plan, files);
  write_new(files);
}

void create_cluster(const fs::path& folder, const std::vector<Address>& founders,
                    const NodeFlags& flags, const Heritage& heritage, size_t shards,
                    size_t replicas) {
  if (founders.empty() || founders.size() > kMaxNodes) {
    refuse(fmt::format("a cluster has from 1 to {} nodes", kMaxNodes));
  }
  NodePlan plan{.cluster = {fresh_seed() | 1},
                .founders = founders,
                .keys = link::new_keyring(link::system_entropy),
                .shards = shards,
                .replicas = replicas};
  std::vector<NewFile> files;
  std::vector<dataplane::NodeSettings> nodes;
  for (uint32_t position = 0; position < founders.size(); ++position) {
    plan.id = {position + 1};
    plan.folder = node_folder(folder, plan.id);
    plan.address = founders[position];
    plan.options = options_from(flags, position, founders.size());
    if (heritage.inherit) heritage.inherit(plan.address, plan.options);
    plan_files(plan, files);
    nodes.push_back(settings_of(plan));
  }
  const auto text_for = [&](Authority role) {
    return client_text(plan.cluster, *key_in_use(plan.keys, role), founders, plan.options);
  };
  files.push_back(keys_file_in(folder, plan.keys));
  files.push_back({admin_file(folder), text_for(Authority::kAdmin), NewFile::kOwnerOnly});
  files.push_back({client_file(folder), text_for(Authority::kReadWrite), NewFile::kOwnerOnly});
  if (heritage.fill) {
    for (const NewFile& file : files) refuse_if_exists(file.path);
    for (const auto& node : nodes) refuse_if_exists(node_folder(folder, node.id));
    heritage.fill(nodes);
  }
  write_new(files);
}

std::string client_text(ClusterId cluster, const link::Key& key, const std::vector<Address>& nodes,
                        const TomlTable& options) {
  std::string text = fmt::format(
      "# Leads to an Ikada cluster. Name it with --config or IKADA_CONFIG.\n{}\n"
      "# Keep this secret.\n{}\n"
      "# Any one of these that answers leads to the rest.\n{}\n"
      "# How long an operation may take.\n# {}",
      toml_line("cluster", to_hex(cluster.value)), toml_line("key", key.text()), nodes_line(nodes),
      toml_line("timeout_ms", ClientSettings().timeout / 1ms));
  for (const NodeOption& option : node_options()) {
    const Setting* given = options.find(option.name);
    if (given == nullptr || option.scope != NodeOption::Scope::kCluster) continue;
    text += "\n# As in every node.toml. `ikada member add` passes it on to new nodes.\n" +
            toml_line(option.name, given->value);
  }
  return text;
}

std::string nodes_line(const std::vector<Address>& nodes) {
  return toml_line("nodes", list_of(nodes));
}

}  // namespace ikada::cli
