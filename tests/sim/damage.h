#pragma once

#include "base/ids.h"
#include "tests/sim/sim_disk.h"

namespace ikada::sim {

// Where the log's marked batches are, oldest first. Damage to a later batch, followed by a crash,
// cannot be told from a torn write, and so lies outside the promises.
struct BatchPlace {
  uint64_t offset;
  size_t bytes;
  Index last;
};
std::vector<BatchPlace> marked_batches(const SimFile& log);

// The offsets of the blocks that hold a page, past the superblock.
std::vector<uint64_t> written_pages(const SimFile& pages);

// Flips a bit in these bytes, makes them unreadable, or puts another block's contents there.
void damage(SimFile& file, uint64_t offset, size_t bytes, Random& random);

}  // namespace ikada::sim
