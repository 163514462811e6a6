#pragma once

#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/time.h"

namespace ikada::cli::doctor {

// An IPv4 address that the kernel has given to an interface.
struct InterfaceAddress {
  std::string interface;
  uint32_t ip;
};

// All that the checks may know of a machine, so that a test can make one up. Nothing here changes
// it. A file that is absent or unreadable reads as empty.
struct Machine {
  static Machine this_one();

  std::string text(const std::filesystem::path& file) const;  // without its last line break
  std::optional<int64_t> number(const std::filesystem::path& file) const;
  std::string link_name(const std::filesystem::path& link) const;  // the last part of its target
  std::vector<std::string> names_in(const std::filesystem::path& folder) const;
  bool has(const std::filesystem::path& path) const;
  std::filesystem::path locate(const std::filesystem::path& path) const;

  std::filesystem::path root;  // above /proc, /sys and /dev
  std::vector<InterfaceAddress> addresses;
  Expected<> io_uring;

  // How long each of some synced writes takes in a folder.
  std::function<Expected<std::vector<Duration>>(const std::filesystem::path&)> time_syncs;
};

// Whether a list in the kernel's notation, such as "0-3,8", has this CPU.
bool lists_cpu(const std::string& list, unsigned cpu);

}  // namespace ikada::cli::doctor
