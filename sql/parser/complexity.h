#pragma once

#include <string_view>

namespace ikada::sql {

// Throws an Error if the text's tree could be too deep or too large. libpg_query has no bounds of
// its own, so this comes first.
void check_complexity(std::string_view text);

}  // namespace ikada::sql
