#include "base/entry.h"

#include "base/codec.h"

namespace ikada {

EntryRun leading_entries(Bytes entries, uint64_t max_count, size_t max_bytes) {
  EntryRun run;
  for (Bytes rest = entries; !rest.empty() && run.count < max_count; ++run.count) {
    take_front<Entry>(rest);
    const size_t size = entries.size() - rest.size();
    if (size > max_bytes && run.count > 0) break;
    run.bytes = entries.substr(0, size);
  }
  return run;
}

}  // namespace ikada
