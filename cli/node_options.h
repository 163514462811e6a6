#pragma once

// The optional settings of node.toml. One table of them yields the flags of `init`, `dev` and
// `member add`, the names that the file may hold, and its comments.

#include <map>
#include <span>

#include "client/toml_table.h"
#include "dataplane/node.h"

namespace ikada::cli {

struct NodeOption {
  enum class Scope : uint8_t { kNode, kCluster };

  std::string_view name;
  std::string_view flag;           // for a boolean, it gives the opposite of `example`
  client::Setting::Value example;  // the default, if there is one
  Scope scope;
  std::string_view comment;
};

std::span<const NodeOption> node_options();

// What was given on the command line: for an option's name, one value or one for each node.
// A boolean is "true" or "false".
using NodeFlags = std::map<std::string_view, std::vector<std::string>>;

// The options that `flags` set for the node at `position` among `count` nodes.
client::TomlTable options_from(const NodeFlags& flags, size_t position, size_t count);

// The [dpdk] table of a host at `address`, if `options` name a device.
std::optional<dpdk::Settings> dpdk_in(const client::TomlTable& options, Address address);

// Checks `options`, and gives them effect on the node whose folder is `folder`.
void apply_options(const client::TomlTable& options, const std::filesystem::path& folder,
                   dataplane::NodeSettings& settings);

}  // namespace ikada::cli
