#pragma once

#include <string>
#include <vector>

#include "storage/node.h"

namespace ikada::storage {

// Copies of cells, in key order and with whole keys, from which nodes are rebuilt. Compacting,
// splitting and merging all go through here, and each new node gets the longest prefix it can.
class CellList {
 public:
  void clear();
  void add(Bytes key, Bytes payload) { add({}, key, payload); }
  void add(Node node, size_t begin, size_t end);

  size_t size() const { return cells_.size(); }
  Bytes key(size_t position) const;
  Bytes payload(size_t position) const;

  // The size of a node that holds the cells from `begin` up to `end`.
  size_t bytes_needed(size_t begin, size_t end) const;
  void build(Node node, size_t begin, size_t end, PageRef first_child) const;

  // Where to divide cells that overflow one node. A leaf's right half starts there; an inner node's
  // starts just after, since that cell moves up to the parent.
  size_t split_point(bool leaf, bool appending) const;

  // The shortest key that is above the cell before `position` and not above the cell there.
  Bytes separator_before(size_t position) const;

 private:
  struct Cell {
    size_t offset;
    size_t key_bytes;
  };

  void add(Bytes prefix, Bytes suffix, Bytes payload);
  size_t offset(size_t position) const {
    return position == size() ? bytes_.size() : cells_[position].offset;
  }
  size_t shared_bytes(size_t first, size_t last) const;

  std::vector<Cell> cells_;
  std::string bytes_;
};

}  // namespace ikada::storage
