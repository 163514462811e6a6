#pragma once

#include "client/pages.h"

namespace ikada::client {

// Reads that may span shards. Each of these is an errand's coroutine.
class Scanner {
 public:
  Scanner(Shards& shards, Errands& errands, Random& random)
      : shards_(shards), errands_(errands), random_(random) {}

  Snapshot new_snapshot() { return {random_.next() | 1}; }

  // One page from each shard, merged. It is no more one moment than its source is.
  Task page(Errand& errand, OwnedScan scan, Source source);

  // One page that was true at one moment: read twice or, if the two differ, from a cut.
  Task strict_page(Errand& errand, OwnedScan scan, ReadOptions options);

  // Makes `into`, which has not been read yet, show the scan's range at one moment.
  Task cut(Errand& errand, OwnedScan scan, ReadOptions options, Snapshot& into);

 private:
  class Pinning;

  Shards& shards_;
  Errands& errands_;
  Random& random_;
};

}  // namespace ikada::client
