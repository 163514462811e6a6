#pragma once

#include "storage/cell_list.h"
#include "storage/tree_reader.h"

namespace ikada::storage {

// The live B+tree. A change first gathers all the pages and frames that it could need, so it either
// happens whole or, if something must be read or written first, not at all.
class Tree {
 public:
  Tree(BufferPool& pool, const Root& root)
      : pool_(pool), reader_(pool), values_(pool), root_(root) {}

  const Root& root() const { return root_; }
  TreeReader& reader() { return reader_; }

  // Starts again from nothing, without freeing any page.
  void abandon() { root_ = {}; }

  // False if it must be tried again later. A guess at the key's leaf may save the descent, and
  // does no harm if it is wrong.
  [[nodiscard]] bool put(Bytes key, Value value, const Sighting& guess = {});

  // Whether the key was there, or nothing if it must be tried again later.
  [[nodiscard]] std::optional<bool> erase(Bytes key);

 private:
  bool put_in_place(Bytes key, Value value, const Sighting& guess);
  bool prepare(Bytes key, size_t value_pages);
  bool prepare_merge();
  Node make_mutable(size_t level);

  void grow(PageKind kind);
  void insert(size_t level, size_t position, Bytes key, Bytes payload);
  void split(size_t level, bool appending);

  void rebalance(size_t level);
  void unlink(size_t level);
  bool merge(size_t level);
  std::optional<size_t> sibling_branch(size_t level) const;
  void shrink();

  BufferPool& pool_;
  TreeReader reader_;
  Values values_;
  Root root_;
  Path path_;
  CellList cells_;
  std::string separator_;
};

}  // namespace ikada::storage
