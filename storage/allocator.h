#pragma once

#include <string>
#include <vector>

#include "storage/page.h"

namespace ikada::storage {

// Knows which pages of the file are in use. A page can be handed out only when nothing claims it,
// so no checkpoint that anyone still needs is ever overwritten.
class Allocator {
 public:
  Allocator();

  uint64_t capacity() const { return capacity_; }
  uint64_t available() const { return available_; }
  void grow_to(uint64_t pages);

  // Sweeps through the file, so that pages allocated together can be written together.
  PageId allocate();
  void free(PageId page);
  void free_all();

  // A freed page may still have a write under way, which must not land on its successor.
  void set_writing(PageId page, bool writing);

  // Fixes the live pages as those of the next checkpoint, and returns them as a bitmap.
  std::string cut();
  size_t bitmap_bytes() const { return groups_.size() * sizeof(uint64_t); }

  // That checkpoint is durable, and the one before it is no longer needed.
  void publish();

  // Starts from a durable checkpoint's bitmap.
  void restore(Bytes bitmap);

  bool is_published(PageId page) const;

  // Keeps the durable checkpoint's pages, past later checkpoints, until unpin_all().
  void pin();
  void unpin_all();

 private:
  // The claims on 64 consecutive pages, a bit each.
  struct Group {
    uint64_t absent = ~uint64_t{0};  // past the end of the file, or the superblock
    uint64_t live = 0;
    uint64_t cut = 0;
    uint64_t published = 0;
    uint64_t pinned = 0;
    uint64_t writing = 0;

    uint64_t unclaimed() const { return ~(absent | live | cut | published | pinned | writing); }
  };

  void set(PageId page, uint64_t Group::* claim, bool claimed);
  void update_all(auto change);

  std::vector<Group> groups_;
  uint64_t capacity_;
  uint64_t available_ = 0;
  size_t cursor_ = 0;
};

}  // namespace ikada::storage
