#pragma once

#include <cstdlib>
#include <filesystem>

namespace ikada {

// A folder of other projects' test data, or an empty path if IKADA_OUTSIDE_DATA is not set.
inline std::filesystem::path outside_data(const char* name) {
  const char* root = std::getenv("IKADA_OUTSIDE_DATA");
  return root == nullptr ? std::filesystem::path() : std::filesystem::path(root) / name;
}

}  // namespace ikada
