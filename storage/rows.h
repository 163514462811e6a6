#pragma once

// Rows as they leave one tree for another. Their keys are tree keys.

#include "protocol/messages.h"
#include "storage/keys.h"

namespace ikada::storage {

// Whether a row from a peer or a file may be put into a tree.
inline bool storable(const protocol::Row& row) {
  return row.key.size() >= sizeof(Keyspace) && row.key.size() <= kMaxTreeKeyBytes &&
         row.value.size() <= kMaxValueBytes && static_cast<int64_t>(row.version.value) > 0;
}

inline Keyspace keyspace_of(const protocol::Row& row) {
  return {std::byteswap(load<uint32_t>(row.key.begin()))};
}

}  // namespace ikada::storage
