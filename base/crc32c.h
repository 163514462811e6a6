#pragma once

#include <cstdint>

#include "base/bytes.h"

namespace ikada {

// Standard CRC32C. Pass an earlier result as `so_far` to extend it over more bytes.
uint32_t crc32c(Bytes bytes, uint32_t so_far = 0);

// For comparing whole data sets, where 32 bits are too few.
uint64_t crc64(Bytes bytes, uint64_t so_far = 0);

// Every checksummed block starts with the CRC32C of the rest of it, continued from `salt`.
uint32_t stamp_checksum(MutableBytes block, uint32_t salt = 0);
[[nodiscard]] bool checksum_holds(Bytes block, uint32_t salt = 0);

}  // namespace ikada
