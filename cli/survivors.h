#pragma once

#include <deque>

#include "rescue/examination.h"

namespace ikada::cli {

// The stopped nodes that are left of a cluster, examined, and for each shard the one to go on from.
// None of them can start while this lives.
class Survivors {
 public:
  struct Source {
    const dataplane::NodeSettings& node;
    Index last_entry;
  };

  Survivors(std::vector<dataplane::NodeSettings> nodes, size_t shards);

  size_t shards() const { return shards_.size(); }

  // Nothing if no survivor has sound data of that shard.
  std::optional<Source> source_of(ShardId shard) const;

  // The last time at which any of them is known to have run.
  uint64_t last_written() const;

  // Prints what a recovery would keep and lose. Refuses if it would keep nothing.
  void explain() const;

 private:
  struct Shard {
    ShardId id;
    std::vector<const dataplane::NodeSettings*> holders;
    std::vector<rescue::Examination> found;  // by holder
    std::optional<size_t> best;
  };

  static void describe_holders(const Shard& shard, std::string_view indent);
  static bool explain_choice(const Shard& shard, std::string_view indent);
  static bool explain_absent_voters(const Shard& shard, std::string_view indent);
  void explain_several() const;

  std::vector<dataplane::NodeSettings> nodes_;
  std::deque<rescue::Overlay> locks_;
  std::vector<Shard> shards_;
};

}  // namespace ikada::cli
