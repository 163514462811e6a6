#include "storage/cell_list.h"

#include <algorithm>

#include "base/assert.h"

namespace ikada::storage {

void CellList::clear() {
  cells_.clear();
  bytes_.clear();
}

void CellList::add(Bytes prefix, Bytes suffix, Bytes payload) {
  cells_.push_back({bytes_.size(), prefix.size() + suffix.size()});
  bytes_.append(prefix).append(suffix).append(payload);
}

void CellList::add(Node node, size_t begin, size_t end) {
  for (size_t at = begin; at < end; ++at)
    add(node.prefix(), node.suffix(at), view(node.payload(at)));
}

Bytes CellList::key(size_t position) const {
  return Bytes(bytes_).substr(offset(position), cells_[position].key_bytes);
}

Bytes CellList::payload(size_t position) const {
  const size_t start = offset(position) + cells_[position].key_bytes;
  return Bytes(bytes_).substr(start, offset(position + 1) - start);
}

size_t CellList::shared_bytes(size_t first, size_t last) const {
  const Bytes low = key(first);
  return std::ranges::mismatch(low, key(last)).in1 - low.begin();
}

size_t CellList::bytes_needed(size_t begin, size_t end) const {
  const size_t prefix_bytes = begin == end ? 0 : shared_bytes(begin, end - 1);
  return Node::bytes_needed(prefix_bytes, end - begin, offset(end) - offset(begin));
}

void CellList::build(Node node, size_t begin, size_t end, PageRef first_child) const {
  node.reset(begin == end ? Bytes() : key(begin).substr(0, shared_bytes(begin, end - 1)),
             first_child);
  for (size_t at = begin; at < end; ++at) {
    const bool fits = node.insert(at - begin, key(at), payload(at));
    IKADA_ASSERT(fits);
  }
}

size_t CellList::split_point(bool leaf, bool appending) const {
  // Keys that arrive in order never return to the left half, so it is left nearly full.
  const size_t left_bytes = appending ? bytes_.size() - bytes_.size() / 10 : bytes_.size() / 2;
  const size_t lowest = leaf ? 1 : 0;
  const size_t balanced =
      std::ranges::lower_bound(cells_, left_bytes, {}, &Cell::offset) - cells_.begin();
  size_t point = std::clamp(balanced, lowest, size() - 1);

  const auto left_fits = [&] { return bytes_needed(0, point) <= kPageBytes; };
  const auto right_fits = [&] { return bytes_needed(point + 1 - lowest, size()) <= kPageBytes; };
  while (point > lowest && !left_fits()) --point;
  while (point < size() - 1 && !right_fits()) ++point;
  IKADA_ASSERT(left_fits() && right_fits());
  return point;
}

Bytes CellList::separator_before(size_t position) const {
  return key(position).substr(0, shared_bytes(position - 1, position) + 1);
}

}  // namespace ikada::storage
