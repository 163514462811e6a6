#pragma once

#include <map>
#include <string>

#include "base/bytes.h"
#include "sql/error.h"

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

  void add(std::string name, T item) {
    if (!name.empty() && items_.contains(name)) {
      throw Error(kind_.duplicate, describe(name) + " already exists");
    }
    if (!name.empty() && items_.size() - items_.count("") >= kind_.limit) {
      throw Error(state::kLimitExceeded, "a session may have at most " +
                                             std::to_string(kind_.limit) + ' ' +
                                             std::string(kind_.noun) + 's');
    }
    items_.insert_or_assign(std::move(name), std::move(item));
  }

  T& at(Bytes name) {
    const auto found = items_.find(name);
    if (found == items_.end()) throw Error(kind_.missing, describe(name) + " does not exist");
    return found->second;
  }

  void remove(Bytes name) { items_.erase(std::string(name)); }
  void clear() { items_.clear(); }

  auto begin() const { return items_.begin(); }
  auto end() const { return items_.end(); }

 private:
  std::string describe(Bytes name) const { return std::string(kind_.noun) + ' ' + in_quotes(name); }

  ShelfKind kind_;
  std::map<std::string, T, std::less<>> items_;
};

}  // namespace ikada::sql::wire
