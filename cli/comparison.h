#pragma once

#include <algorithm>
#include <map>
#include <optional>

#include "protocol/status.h"

namespace ikada::cli {

// What each member made of one Verify command, if anything.
struct Comparison {
  std::map<NodeId, std::optional<protocol::Digest>> digests;

  bool complete() const {
    return !digests.empty() &&
           std::ranges::all_of(digests, [](const auto& entry) { return entry.second.has_value(); });
  }

  bool differs() const {
    std::optional<protocol::Digest> first;
    for (const auto& [node, digest] : digests) {
      if (!first) first = digest;
      if (digest && digest != first) return true;
    }
    return false;
  }
};

}  // namespace ikada::cli
