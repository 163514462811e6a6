#pragma once

#include <string_view>

#include "sql/pacer.h"

namespace ikada::sql {

// The pattern's escape character is the backslash.
bool matches_like(std::string_view text, std::string_view pattern, Pacer& pacer);

}  // namespace ikada::sql
