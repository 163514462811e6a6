#pragma once

#include <map>
#include <string>

#include "base/bytes.h"
#include "sql/error.h"
#include "sql/limits.h"
#include "sql/wire/limits.h"

namespace ikada::sql::wire {

// What to call the things on a shelf when something is wrong.
struct ShelfKind {
  std::string_view noun;
  SqlState missing;
  SqlState duplicate;
  size_t limit;
};

// A session's prepared statements, or its portals, by name. The one without a name is replaced
// freely.
template <class T>
class Shelf {
 public:
  explicit Shelf(ShelfKind kind) : kind_(kind) {}

  // `bytes` is the memory that it holds.
  void add(std::string name, T item, size_t bytes) {
    if (!name.empty() && items_.contains(name)) {
      throw Error(kind_.duplicate, describe(name) + " already exists");
    }
    if (!name.empty() && items_.size() - items_.count("") >= kind_.limit)
      past_count(kind_.limit, "the session", std::string(kind_.noun) + 's', state::kLimitExceeded);
    const size_t counted = name.empty() ? 0 : name.size() + bytes;
    check_room(counted);
    bytes_ += counted;
    items_.insert_or_assign(std::move(name), Shelved{std::move(item), counted});
  }

  void check_room(size_t bytes) const {
    if (bytes_ + bytes <= kMaxShelvedBytes) return;
    past_bytes(kMaxShelvedBytes, "the memory of the session's " + std::string(kind_.noun) + 's',
               state::kOutOfMemory, {});
  }

  bool contains(Bytes name) const { return items_.contains(name); }

  T& at(Bytes name) {
    const auto found = items_.find(name);
    if (found == items_.end()) throw Error(kind_.missing, describe(name) + " does not exist");
    return found->second.item;
  }

  void remove(Bytes name) {
    const auto found = items_.find(name);
    if (found == items_.end()) return;
    bytes_ -= found->second.bytes;
    items_.erase(found);
  }
  void remove_named() {
    items_.erase(items_.upper_bound(""), items_.end());
    bytes_ = 0;
  }

  void clear() {
    remove_named();
    remove("");
  }

  auto begin() const { return items_.begin(); }
  auto end() const { return items_.end(); }

 private:
  struct Shelved {
    T item;
    size_t bytes = 0;
  };

  std::string describe(Bytes name) const { return std::string(kind_.noun) + ' ' + in_quotes(name); }

  ShelfKind kind_;
  std::map<std::string, Shelved, std::less<>> items_;
  size_t bytes_ = 0;
};

}  // namespace ikada::sql::wire
