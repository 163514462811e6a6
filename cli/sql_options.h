#pragma once

#include "client/toml_table.h"
#include "dataplane/sql_settings.h"

namespace ikada::cli {

// The [sql] table of the node at `address`, whose folder is `folder`. Throws SettingsError.
dataplane::SqlSettings sql_in(const client::TomlTable& options, const std::filesystem::path& folder,
                              Address address);

}  // namespace ikada::cli
