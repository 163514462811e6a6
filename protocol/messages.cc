#include "protocol/messages.h"

#include "protocol/key_span.h"

namespace ikada::protocol {

bool well_formed(const Read& read) {
  if (read.keyspace == kSystemKeyspace) return false;
  if (const auto* scan = std::get_if<Scan>(&read.query)) {
    return scan->begin.size() <= kMaxBoundBytes && scan->end.size() <= kMaxBoundBytes &&
           scan->limit > 0;
  }
  const Bytes keys = std::get<Get>(read.query).keys.bytes;
  return !keys.empty() && keys.size() <= kMaxReadRequestBytes &&
         all_decoded<Bytes>(keys, [](Bytes key) { return key.size() <= kMaxKeyBytes; });
}

}  // namespace ikada::protocol
