#pragma once

#include <chrono>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

namespace ikada {

// The settings cannot be read or used. what() names the cause.
class SettingsError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct ClientSettings {
  uint64_t cluster = 0;
  std::vector<std::string> nodes;  // each IP:PORT; the client learns the others from any of them
  size_t mtu = 1500;
  std::chrono::nanoseconds timeout = std::chrono::seconds(5);  // for each operation
  uint32_t keyspace = 0;
  bool batch = true;  // false sends each operation in a datagram of its own

  // Reads a client.toml. Throws SettingsError.
  static ClientSettings from_file(const std::string& path);
};

}  // namespace ikada
