#include "storage/node.h"

#include <algorithm>

#include "base/assert.h"
#include "storage/node_search.h"

namespace ikada::storage {

uint32_t Node::head_of_short(Bytes suffix) {
  uint32_t head = 0;
  for (size_t i = 0; i < suffix.size(); ++i) {
    head |= uint32_t{static_cast<unsigned char>(suffix[i])} << (24 - 8 * i);
  }
  return head;
}

void Node::reset(Bytes prefix, PageRef first_child) {
  header() = {header().common, first_child, 0, static_cast<uint16_t>(prefix.size()), kPageBytes, 0};
  copy_bytes(page_ + sizeof(Header), prefix);
}

bool Node::well_formed() const {
  const size_t cells_offset = header().cells_offset;
  if (slots_offset(header().prefix_bytes) + count() * sizeof(Slot) > cells_offset ||
      cells_offset > kPageBytes || prefix().size() > kMaxTreeKeyBytes ||
      (is_leaf() && count() == 0)) {
    return false;
  }
  size_t cell_bytes = 0;
  for (size_t at = 0; at < count(); ++at) {
    const Slot& slot = slots()[at];
    if (slot.offset < cells_offset || slot.offset + sizeof(PayloadSize) > kPageBytes) return false;
    const size_t size = sizeof(PayloadSize) + slot.suffix_bytes + payload(at).size();
    const size_t key_bytes = prefix().size() + slot.suffix_bytes;
    if (slot.offset + size > kPageBytes || key_bytes > kMaxTreeKeyBytes ||
        key_bytes + payload(at).size() > kMaxCellBytes || slot.head != head_of(suffix(at), 0) ||
        (at > 0 && slots()[at - 1].head >= slot.head &&
         std::is_gteq(compare_keys(suffix(at - 1), suffix(at)))) ||
        (!is_leaf() && payload(at).size() != sizeof(PageRef))) {
      return false;
    }
    cell_bytes += size;
  }
  return cell_bytes + header().dead_bytes == kPageBytes - cells_offset;
}

Node::Place Node::find(Bytes key) const {
  Search search(*this, key);
  for (size_t steps = search.steps_needed(); steps > 0; --steps) search.step();
  return search.finish();
}

Node::Place Node::Search::break_tie(size_t low) const {
  // One cell nearly always settles it. The halving is for keys with long common beginnings.
  const size_t end = has_same_head(low + 1) ? count_ : low + 1;
  for (size_t high = end, probe = low; low < high; probe = low + (high - low) / 2) {
    const Slot& slot = slots_[probe];
    std::strong_ordering order = slot.head <=> head_;
    if (std::is_eq(order)) {
      order = slot.suffix_bytes <= sizeof head_
                  ? slot.suffix_bytes <=> suffix_.size()
                  : compare_keys(Node(page_).suffix_in(slot), suffix_);
    }
    if (std::is_eq(order)) return {probe, true};
    if (std::is_lt(order)) {
      low = probe + 1;
    } else {
      high = probe;
    }
  }
  return {low, false};
}

void Node::set_child(size_t branch, PageRef child) {
  if (branch == 0) {
    header().first_child = child;
  } else {
    store(payload(branch - 1).data(), child);
  }
}

bool Node::insert(size_t position, Bytes key, Bytes payload) {
  if (std::is_neq(against_prefix(key))) return false;
  const uint32_t head = head_of(key, prefix().size());
  key.remove_prefix(prefix().size());
  const size_t cell_bytes = sizeof(PayloadSize) + key.size() + payload.size();
  if (cell_bytes + sizeof(Slot) > gap_bytes()) return false;

  const auto offset = static_cast<uint16_t>(header().cells_offset - cell_bytes);
  store(page_ + offset, static_cast<PayloadSize>(payload.size()));
  copy_bytes(copy_bytes(page_ + offset + sizeof(PayloadSize), key), payload);
  std::copy_backward(slots() + position, slots() + count(), slots() + count() + 1);
  slots()[position] = {head, offset, static_cast<uint16_t>(key.size())};
  header().cells_offset = offset;
  ++header().count;
  return true;
}

void Node::erase(size_t position) {
  IKADA_ASSERT(position < count());
  const size_t cell_bytes =
      sizeof(PayloadSize) + suffix(position).size() + payload(position).size();
  header().dead_bytes = static_cast<uint16_t>(header().dead_bytes + cell_bytes);
  std::copy(slots() + position + 1, slots() + count(), slots() + position);
  --header().count;
}

}  // namespace ikada::storage
