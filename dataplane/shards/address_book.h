#pragma once

#include "base/io/twin_record.h"
#include "dataplane/shards/atlas.h"
#include "dataplane/shards/folders.h"

namespace ikada::dataplane {

// Keeps the addresses of the other nodes on disk. Without it, nodes that share no shard could not
// find each other after all had restarted. It is only a hint, so one that is damaged starts over.
class AddressBook {
 public:
  // Blocks, and tells the Atlas what it holds. Throws Fatal.
  AddressBook(Folders& folders, ReplicaId owner, Atlas& atlas, Instant now);

  // Moves a write along, and starts one if the Atlas's nodes have changed.
  void advance();

 private:
  const Atlas& atlas_;
  TwinRecord record_;
  std::vector<Member> written_;
};

}  // namespace ikada::dataplane
