#pragma once

#include <map>

#include "sql/store/keys.h"
#include "sql/store/store.h"

namespace ikada::sql {

// Deletes the keys of dropped databases and of dead storage, and declares a load dead, or lifts a
// fence, that has stopped showing signs of life. Any number may run at once, on any nodes. The
// clock decides only when it tries: guards fail the load's later writes and its commit.
class Collector {
 public:
  static constexpr Duration kFencePatience = 8s;
  static constexpr Duration kLoadPatience = 10min;

  void sweep(Store& store, std::span<const DatabaseId> databases, Instant now);

 private:
  // When each marker or fence was first seen at each version.
  using Sightings = std::map<std::pair<std::string, uint64_t>, Instant>;

  Sightings sightings_;
};

}  // namespace ikada::sql
