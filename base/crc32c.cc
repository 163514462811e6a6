#include "base/crc32c.h"

#include <isa-l/crc.h>
#include <isa-l/crc64.h>

#include <climits>

#include "base/assert.h"

namespace ikada {

uint32_t crc32c(Bytes bytes, uint32_t so_far) {
  IKADA_ASSERT(bytes.size() <= INT_MAX);
  auto* data = reinterpret_cast<unsigned char*>(const_cast<char*>(bytes.data()));
  // ISA-L inverts nothing. Without the inversions a block of zeros would pass as valid.
  return ~crc32_iscsi(data, static_cast<int>(bytes.size()), ~so_far);
}

uint64_t crc64(Bytes bytes, uint64_t so_far) {
  return crc64_ecma_refl(so_far, reinterpret_cast<const unsigned char*>(bytes.data()),
                         bytes.size());
}

uint32_t stamp_checksum(MutableBytes block, uint32_t salt) {
  const uint32_t checksum = crc32c(view(block).substr(sizeof(uint32_t)), salt);
  store(block.data(), checksum);
  return checksum;
}

bool checksum_holds(Bytes block, uint32_t salt) {
  return block.size() >= sizeof(uint32_t) &&
         load<uint32_t>(block.begin()) == crc32c(block.substr(sizeof(uint32_t)), salt);
}

}  // namespace ikada
