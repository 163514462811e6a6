#pragma once

#include "cli/commands.h"

namespace ikada::cli {

// `ikada sql-url`: prints a libpq URL, with the password, for the nodes that serve SQL now.
void sql_url(const ClientOptions& options);

}  // namespace ikada::cli
