#pragma once

#include <memory>
#include <string>

#include "base/io/twin_record.h"
#include "storage/tree_reader.h"

namespace ikada::storage {

constexpr TwinRecord::Format kFormat{0x50414b49, 1, "pages file"};  // "IKAP"

// The state machine as of one log entry.
struct Checkpoint {
  Index index;
  Root root;
  std::string state;  // what the state machine keeps outside the tree
};

// Writes checkpoints in the background, and reads the last one back. A checkpoint is the frozen
// pages of the tree, a chain of meta pages with the state and the map of used pages, and the
// superblock, which makes all of it current at once.
class Checkpointer {
 public:
  struct Superblock {
    Index index;
    Root root;
    PageRef meta;
    uint64_t state_bytes = 0;
    uint64_t bitmap_bytes = 0;
    Generation newest;

    static auto fields(auto& self) {
      return std::tie(self.index, self.root, self.meta, self.state_bytes, self.bitmap_bytes,
                      self.newest);
    }
  };

  static void create(DiskFile file, ReplicaId owner);

  Checkpointer(DiskFile file, ReplicaId owner, Allocator& allocator);

  // Blocks. Restores the allocator, and returns a generation above all that were ever written.
  // Throws Damage.
  Generation recover();

  const std::shared_ptr<const Checkpoint>& current() const { return current_; }
  bool busy() const { return next_ != nullptr; }

  // How many pages the next checkpoint needs for itself, given a state of this size.
  size_t meta_pages_needed(size_t state_bytes) const;

  // The caller has freed every page, the meta pages included.
  void forget_meta_pages() { meta_pages_.clear(); }

  void begin(Checkpoint checkpoint, BufferPool& pool);

  // Starts to replace the current checkpoint with that of an empty store, which frees its pages.
  void begin_emptying(Generation newest);

  // Returns true once, when the checkpoint has become current.
  bool poll(const BufferPool& pool);

 private:
  enum class Stage : uint8_t { kPages, kSync, kSuperblock };

  std::string read_meta_pages();
  void lay_out_meta_pages(Bytes contents);
  void write_meta_run();

  DiskFile file_;
  Allocator& allocator_;
  TwinRecord superblock_copies_;
  Superblock superblock_;
  std::shared_ptr<const Checkpoint> current_ = std::make_shared<Checkpoint>();
  std::shared_ptr<const Checkpoint> next_;

  Stage stage_ = Stage::kPages;
  std::vector<PageRef> meta_pages_;
  AlignedBuffer meta_buffer_;
  size_t meta_pages_written_ = 0;
  Io io_;
};

}  // namespace ikada::storage
