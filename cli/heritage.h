#pragma once

#include <functional>

#include "client/toml_table.h"
#include "dataplane/node.h"

namespace ikada::cli {

// What a new cluster takes over from an old one. Either part may be empty.
struct Heritage {
  // Adds to the options that the flags gave the node at an address.
  std::function<void(Address, client::TomlTable& options)> inherit;

  // Writes the nodes' data. It is called once all else is checked, and before any node could start.
  std::function<void(const std::vector<dataplane::NodeSettings>&)> fill;
};

}  // namespace ikada::cli
