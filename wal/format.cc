#include "wal/format.h"

#include "base/crc32c.h"
#include "base/log_outline.h"

namespace ikada::wal {

std::optional<BatchHeader> intact_batch(Bytes bytes, uint32_t salt) {
  if (bytes.size() < sizeof(BatchHeader)) return {};
  const auto header = load<BatchHeader>(bytes.begin());
  // Checked first, so that a scan does not checksum megabytes for every block of user data.
  const bool plausible = header.durable < header.sequence && header.predecessor < header.sequence &&
                         header.sequence.value < uint64_t{1} << 63 && header.entry_bytes > 0 &&
                         header.entry_bytes <= bytes.size() - sizeof header &&
                         header.last.index - header.previous.index <= header.entry_bytes;
  if (!plausible || !checksum_holds(bytes.substr(0, sizeof header + header.entry_bytes), salt)) {
    return {};
  }
  const Bytes entries = bytes.substr(sizeof header, header.entry_bytes);
  return last_position(header.previous, entries) == header.last ? std::optional(header)
                                                                : std::nullopt;
}

}  // namespace ikada::wal
