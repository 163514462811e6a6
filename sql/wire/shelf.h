#pragma once

#include <map>
#include <string>

#include "base/bytes.h"
#include "sql/error.h"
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

  // `bytes` is the size of what the client sent for it.
  void add(std::string name, T item, size_t bytes) {
    if (!name.empty() && items_.contains(name)) {
      throw Error(kind_.duplicate, describe(name) + " already exists");
    }
    if (!name.empty() && items_.size() - items_.count("") >= kind_.limit) {
      throw Error(state::kLimitExceeded, "a session may have at most " +
                                             std::to_string(kind_.limit) + ' ' +
                                             std::string(kind_.noun) + 's');
    }
    const size_t counted = name.empty() ? 0 : name.size() + bytes;
    if (bytes_ + counted > kMaxShelvedBytes) {
      throw Error(state::kLimitExceeded, "a session's " + std::string(kind_.noun) +
                                             "s may take at most " +
                                             std::to_string(kMaxShelvedBytes / kMiB) + " MiB");
    }
    bytes_ += counted;
    items_.insert_or_assign(std::move(name), Shelved{std::move(item), counted});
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
