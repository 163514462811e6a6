#pragma once

#include <span>
#include <string_view>

namespace ikada::monitor {

struct Asset {
  std::string_view path;
  const char* type;
  std::string_view text;
};

// The files that CMakeLists.txt builds into the program.
std::span<const Asset> assets();

}  // namespace ikada::monitor
