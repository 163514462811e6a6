#include "base/crc32c.h"

#include <isa-l/crc.h>
#include <isa-l/crc64.h>

#ifdef __x86_64__
#include <immintrin.h>
#endif

#include <climits>

#include "base/assert.h"

namespace ikada {
namespace {

// ISA-L 2.30's AVX-512 routines return with the upper parts of the vector registers in use. Intel's
// processors then slow down every SSE instruction, until something happens to clear them.
#ifdef __x86_64__
[[gnu::target("avx")]] void clear_upper_registers() { _mm256_zeroupper(); }

void leave_avx() {
  if (__builtin_cpu_supports("avx512f")) clear_upper_registers();
}
#else
void leave_avx() {}
#endif

}  // namespace

uint32_t crc32c(Bytes bytes, uint32_t so_far) {
  IKADA_ASSERT(bytes.size() <= INT_MAX);
  auto* data = reinterpret_cast<unsigned char*>(const_cast<char*>(bytes.data()));
  // ISA-L inverts nothing. Without the inversions a block of zeros would pass as valid.
  const uint32_t crc = ~crc32_iscsi(data, static_cast<int>(bytes.size()), ~so_far);
  leave_avx();
  return crc;
}

uint64_t crc64(Bytes bytes, uint64_t so_far) {
  const auto* data = reinterpret_cast<const unsigned char*>(bytes.data());
  const uint64_t crc = crc64_ecma_refl(so_far, data, bytes.size());
  leave_avx();
  return crc;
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
