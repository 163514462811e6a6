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

  // Such as "read-write:" and 64 hexadecimal digits. `ikada client-config` prints it.
  std::string key;

  // The file that `key` came from, if any. While no node answers, the client looks there for a
  // newer key once a second, and so outlives a rotation.
  std::string key_file;

  // Reads a client.toml. Throws SettingsError.
  static ClientSettings from_file(const std::string& path);
};

}  // namespace ikada
