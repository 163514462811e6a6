#pragma once

// What has a meaning of its own in the data of a COPY.

#include "base/bytes.h"

namespace ikada::sql::wire {

constexpr Bytes kBinarySignature{"PGCOPY\n\377\r\n\0", 11};
constexpr int16_t kBinaryTrailer = -1;

constexpr Bytes kEndOfData = "\\.";
constexpr Bytes kByteOrderMark = "\xef\xbb\xbf";

// In the text format, a backslash and one of these letters stand for the control character below.
constexpr Bytes kEscapeLetters = "bfnrtv";
constexpr Bytes kEscapedControls = "\b\f\n\r\t\v";

}  // namespace ikada::sql::wire
