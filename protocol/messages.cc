#include "protocol/messages.h"

#include "base/limits.h"

namespace ikada::protocol {

bool well_formed(const Read& read) {
  if (const auto* scan = std::get_if<Scan>(&read.query)) {
    // One byte past the limit lets a scan resume just after the longest key.
    return scan->begin.size() <= kMaxKeyBytes + 1 && scan->end.size() <= kMaxKeyBytes + 1 &&
           scan->limit > 0;
  }
  const Bytes keys = std::get<Get>(read.query).keys.bytes;
  return !keys.empty() && keys.size() <= kMaxReadRequestBytes &&
         all_decoded<Bytes>(keys, [](Bytes key) { return key.size() <= kMaxKeyBytes; });
}

}  // namespace ikada::protocol
