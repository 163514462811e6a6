#pragma once

#include <map>
#include <memory_resource>
#include <optional>

#include "protocol/key_span.h"

namespace ikada::protocol {

// The net effect of a transaction's writes so far: ranges to delete, and then keys to set or
// delete. It is how a transaction sees its own writes before anyone else can.
class WriteSet {
 public:
  using Text = std::pmr::string;
  using Keys = std::pmr::map<Text, std::optional<Text>, std::less<>>;
  using Ranges = std::pmr::map<Text, Text, std::less<>>;  // from begin to end, and disjoint

  void set(Bytes key, std::optional<Bytes> value);
  void erase_range(Bytes begin, Bytes end);
  void clear();

  // Nothing if the key is untouched, and otherwise its value, which is nothing if it is deleted.
  std::optional<std::optional<Bytes>> find(Bytes key) const;

  bool empty() const { return keys_.empty() && ranges_.empty(); }
  const Keys& keys() const { return keys_; }
  const Ranges& ranges() const { return ranges_; }

 private:
  std::pmr::unsynchronized_pool_resource memory_;
  Keys keys_{&memory_};
  Ranges ranges_{&memory_};
};

}  // namespace ikada::protocol
