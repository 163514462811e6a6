#pragma once

#include "dataplane/replica/census.h"

namespace ikada::dataplane {

// Replaces a store that is damaged, or older than the log, with a snapshot from any healthy peer.
// The log goes on taking entries meanwhile, so the leader need keep none for the transfer.
class Restorer {
 public:
  Restorer(Parts& parts, const Census& census) : parts_(parts), census_(census) {}

  // Returns false if the chunk is malformed.
  bool handle(const Chunk& chunk, Instant now);

  // Throws Damage.
  void advance(Instant now);

  // Starts over, because what has been rebuilt so far cannot be trusted.
  void abandon() { transfer_.reset(); }

 private:
  struct Transfer {
    NodeId source;
    ChunkRequest request;
    Instant expires;
    Instant next_ask;

    Index index;
    std::string state;
    bool rebuilding = false;

    ChunkKind kind = ChunkKind::kNotYet;  // of the chunk that is being taken in
    std::string rows;
    size_t rows_offset = 0;
  };

  void begin(Instant now);
  void ask(Instant now);
  bool insert_rows();
  void publish(Instant now);

  Parts& parts_;
  const Census& census_;
  std::optional<Transfer> transfer_;
  bool wants_newest_ = false;
  std::optional<bool> publishing_repair_;  // set while the snapshot's checkpoint is being written
};

}  // namespace ikada::dataplane
