#pragma once

// The list of databases. Changes to it take effect at once, outside any transaction.

#include <map>

#include "sql/store/keys.h"
#include "sql/store/store.h"

namespace ikada::sql {

std::map<std::string, DatabaseId> list_databases(Store& store);
std::optional<DatabaseId> find_database(Store& store, std::string_view name, ReadOptions options);

void create_database(Store& store, std::string_view name);

// False if there is none.
bool drop_database(Store& store, std::string_view name);

Error no_such_database(std::string_view name);

}  // namespace ikada::sql
