#pragma once

// Raw deflate (RFC 1951) through ISA-L, a whole block at a time.

#include <string>

#include "base/bytes.h"

namespace ikada::rescue {

// Replaces what `deflated` holds.
void deflate(Bytes plain, std::string& deflated);

// Returns whether `deflated` is a whole stream that fills `plain` exactly.
[[nodiscard]] bool inflate(Bytes deflated, MutableBytes plain);

}  // namespace ikada::rescue
