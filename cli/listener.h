#pragma once

#include <optional>

#include "base/address.h"
#include "base/io/descriptor.h"

namespace ikada::cli {

// A TCP socket that listens and does not block.
struct Listener {
  Descriptor socket;
  Address address;
};

// What a node serves over TCP, in the words of its messages.
struct Service {
  std::string_view protocol;  // "HTTP"
  std::string_view setting;   // of node.toml
};

// Opens `address`, if there is one, and leaves there the one that it got. Only an address that was
// asked for is worth an error: a default gives way to another port, or to none.
[[nodiscard]] Expected<std::optional<Listener>> listen_at(std::optional<Address>& address,
                                                          bool is_default, Service service);

}  // namespace ikada::cli
