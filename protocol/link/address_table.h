#pragma once

#include <list>
#include <unordered_map>

#include "base/address.h"

namespace ikada::link {

// A bounded map from addresses, which makes room by forgetting the one longest unused.
template <class T>
class AddressTable {
 public:
  explicit AddressTable(size_t capacity) : capacity_(capacity) {}

  // Does not count as a use, so a forged source address keeps nothing alive.
  T* find(Address address) {
    const auto found = index_.find(pack(address));
    return found != index_.end() ? &found->second->value : nullptr;
  }

  // Adds a default T if there is none.
  T& use(Address address) {
    const uint64_t key = pack(address);
    if (const auto found = index_.find(key); found != index_.end()) {
      by_use_.splice(by_use_.begin(), by_use_, found->second);
    } else {
      if (index_.size() == capacity_) erase(std::prev(by_use_.end()));
      by_use_.emplace_front().key = key;
      index_.emplace(key, by_use_.begin());
    }
    return by_use_.front().value;
  }

  void for_each(auto visit) {
    for (Entry& entry : by_use_) visit(entry.value);
  }

  void erase_if(auto unwanted) {
    for (auto entry = by_use_.begin(); entry != by_use_.end();) {
      entry = unwanted(entry->value) ? erase(entry) : std::next(entry);
    }
  }

 private:
  struct Entry {
    uint64_t key = 0;
    T value;
  };
  using Position = typename std::list<Entry>::iterator;

  static uint64_t pack(Address address) { return uint64_t{address.ip} << 16 | address.port; }

  Position erase(Position entry) {
    index_.erase(entry->key);
    return by_use_.erase(entry);
  }

  size_t capacity_;
  std::list<Entry> by_use_;
  std::unordered_map<uint64_t, Position> index_;
};

}  // namespace ikada::link
