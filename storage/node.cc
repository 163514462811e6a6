#include "storage/node.h"

#include <algorithm>

#include "base/assert.h"

namespace ikada::storage {
namespace {

// Orders as the first four bytes do, with zeros for those that are missing.
uint32_t head_of(Bytes suffix) {
  if (suffix.size() >= sizeof(uint32_t)) return __builtin_bswap32(load<uint32_t>(suffix.begin()));
  uint32_t head = 0;
  for (size_t i = 0; i < suffix.size(); ++i) {
    head |= uint32_t{static_cast<unsigned char>(suffix[i])} << (24 - 8 * i);
  }
  return head;
}

// Orders as Bytes::compare does. Prefixes and suffixes are short, and a call to memcmp costs more
// than comparing them.
int compare(Bytes left, Bytes right) {
  const size_t common = std::min(left.size(), right.size());
  size_t at = 0;
  while (at + 8 <= common && load<uint64_t>(&left[at]) == load<uint64_t>(&right[at])) at += 8;
  while (at + 4 <= common && load<uint32_t>(&left[at]) == load<uint32_t>(&right[at])) at += 4;
  while (at < common && left[at] == right[at]) ++at;
  if (at == common) return static_cast<int>(left.size()) - static_cast<int>(right.size());
  return static_cast<unsigned char>(left[at]) - static_cast<unsigned char>(right[at]);
}

}  // namespace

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
        key_bytes + payload(at).size() > kMaxCellBytes || slot.head != head_of(suffix(at)) ||
        (at > 0 && compare(suffix(at - 1), suffix(at)) >= 0) ||
        (!is_leaf() && payload(at).size() != sizeof(PageRef))) {
      return false;
    }
    cell_bytes += size;
  }
  return cell_bytes + header().dead_bytes == kPageBytes - cells_offset;
}

// A binary search without branches: on random keys, half of them would be mispredicted.
size_t Node::first_head_not_below(uint32_t head) const {
  if (count() == 0) return 0;
  const Slot* base = slots();
  for (size_t left = count(); left > 1;) {
    const size_t half = left / 2;
    base += half * static_cast<size_t>(base[half - 1].head < head);
    left -= half;
  }
  return base - slots() + (base->head < head ? 1 : 0);
}

size_t Node::estimate(Bytes key) const {
  return first_head_not_below(head_of(key.substr(std::min(key.size(), prefix().size()))));
}

Node::Place Node::find(Bytes key) const {
  const int order = compare(key.substr(0, prefix().size()), prefix());
  if (order != 0) return {order < 0 ? 0 : count(), false};
  key.remove_prefix(prefix().size());

  const uint32_t head = head_of(key);
  size_t low = first_head_not_below(head);
  // The first probe nearly always settles it. The rest is for keys with long common beginnings.
  for (size_t high = count(), probe = low; low < high; probe = low + (high - low) / 2) {
    const int difference = slots()[probe].head == head ? compare(suffix(probe), key) : 1;
    if (difference == 0) return {probe, true};
    if (difference < 0) {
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
  if (!key.starts_with(prefix())) return false;
  key.remove_prefix(prefix().size());
  const size_t cell_bytes = sizeof(PayloadSize) + key.size() + payload.size();
  if (cell_bytes + sizeof(Slot) > gap_bytes()) return false;

  const auto offset = static_cast<uint16_t>(header().cells_offset - cell_bytes);
  store(page_ + offset, static_cast<PayloadSize>(payload.size()));
  copy_bytes(copy_bytes(page_ + offset + sizeof(PayloadSize), key), payload);
  std::copy_backward(slots() + position, slots() + count(), slots() + count() + 1);
  slots()[position] = {head_of(key), offset, static_cast<uint16_t>(key.size())};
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
