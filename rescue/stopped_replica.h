#pragma once

#include <functional>

#include "dataplane/node.h"
#include "rescue/overlay.h"
#include "storage/state_machine.h"
#include "wal/log.h"

namespace ikada::rescue {

// A stopped node's log and pages of one shard, recovered by the code that a start would run, but
// over overlays: nothing here changes a byte of them. Every call blocks.
class StoppedReplica {
 public:
  // What could be learnt of one of the two files.
  struct FileState {
    std::string damage;  // empty if none was found in opening it
    uint64_t bytes = 0;
    size_t valid_first_blocks = 0;
  };

  // replay() needs a `scratch_folder` with room. Throws Fatal if the node runs, or if a file is
  // another's or in another format.
  StoppedReplica(const dataplane::NodeSettings& node, ShardId shard,
                 const std::filesystem::path& scratch_folder = {});

  const FileState& log_file() const { return log_state_; }
  const FileState& pages_file() const { return pages_state_; }

  // Null if damage keeps it from being opened.
  const wal::Log* log() const { return log_ ? &*log_ : nullptr; }
  const storage::Store* store() const { return store_ ? &*store_ : nullptr; }

  // Whether the log goes on from the checkpoint.
  bool joins_up() const;

  // The rest need the log, the store or both to be open, and throw Damage.
  void for_each_entry(const std::function<void(Index, const Entry&)>& visit) const;

  // Applies the entries that join up, committed or not, as far as `last`. It calls `between` now
  // and then.
  const storage::StateMachine& replay(Index last, const std::function<void()>& between);

  // After replay(): the transactions across shards that hold locks here, and the end of one.
  std::vector<protocol::TxnId> prepared() const;
  void finish(const protocol::Finish& finish);

  // Passes on all the Rows, a block at a time: the checkpoint's, or what replay() made of them.
  void read_rows(const std::function<void(Bytes rows)>& take);

 private:
  void turn();

  FileState log_state_;
  FileState pages_state_;
  std::optional<Overlay> log_overlay_;
  std::optional<Overlay> pages_overlay_;
  std::optional<wal::Log> log_;
  std::optional<storage::Store> store_;
  std::optional<storage::StateMachine> machine_;
};

}  // namespace ikada::rescue
