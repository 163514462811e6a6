#pragma once

#include <filesystem>
#include <optional>

#include "base/address.h"

namespace ikada::dataplane {

// Where and how a node serves SQL; see docs/sql-server.md.
struct SqlSettings {
  std::optional<Address> address;  // none if it serves no SQL; port 0 takes any that is free
  bool is_default = true;          // so that any other loopback port will do

  // PEM files. Both are empty, or neither.
  std::filesystem::path certificate;
  std::filesystem::path private_key;

  size_t max_connections = 200;
};

}  // namespace ikada::dataplane
