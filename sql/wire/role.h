#pragma once

#include <string_view>

namespace ikada::sql::wire {

// The one user that can log in. It may do everything.
constexpr std::string_view kRole = "ikada";

}  // namespace ikada::sql::wire
