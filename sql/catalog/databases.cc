#include "sql/catalog/databases.h"

#include "sql/engine.h"
#include "sql/store/counter.h"

namespace ikada::sql {
namespace {

const Keys kList(kListOfDatabases);

DatabaseId id_from(Bytes value) { return read_big_endian(value); }

std::string value_for(DatabaseId id) {
  std::string value;
  append_big_endian(value, id);
  return value;
}

// Without its schema key a database takes no more reads or writes. The collector does the rest.
void close_database(Store& store, DatabaseId id) { store.apply(Txn().del(Keys(id).schema())); }

}  // namespace

std::map<std::string, DatabaseId> list_databases(Store& store) {
  std::map<std::string, DatabaseId> databases{{std::string(kDefaultDatabase), kDefaultDatabaseId}};
  const std::string prefix = kList.name("");
  for (KeySpan rest = span_of(KeyRange::with_prefix(prefix)); !rest.empty();) {
    for (const KeyValue& row : store.next_page(rest, UINT32_MAX).rows)
      databases.emplace(row.key.substr(prefix.size()), id_from(row.value));
  }
  return databases;
}

std::optional<DatabaseId> find_database(Store& store, std::string_view name, ReadOptions options) {
  if (name == kDefaultDatabase) return kDefaultDatabaseId;
  const std::string key = kList.name(name);
  if (key.size() > kMaxKeyBytes) return {};
  Result entry;
  store.read_once(options, [&](ReadSnapshot& snapshot) { store.ask(snapshot, key, entry); });
  return entry.ok() ? std::optional(id_from(entry.value)) : std::nullopt;
}

void create_database(Store& store, std::string_view name) {
  if (!find_database(store, name, {})) {
    const DatabaseId id = kDefaultDatabaseId + Counter(kList, kList.counter(), 1).next(store);
    store.apply(Txn().put(Keys(id).schema(), kAlive));
    const std::string key = kList.name(name);
    if (store.commit(Txn().if_absent(key).put(key, value_for(id))).ok()) return;
    close_database(store, id);
  }
  throw Error(state::kDuplicateDatabase, "database " + in_quotes(name) + " already exists");
}

bool drop_database(Store& store, std::string_view name) {
  const std::optional<DatabaseId> id = find_database(store, name, {});
  if (!id) return false;
  if (id == kDefaultDatabaseId) unsupported("dropping the database " + in_quotes(name));
  const std::string key = kList.name(name);
  if (!store.commit(Txn().if_value(key, value_for(*id)).del(key).put(kList.marker(*id), kDead))
           .ok())
    return false;
  close_database(store, *id);
  return true;
}

Error no_such_database(std::string_view name) {
  return {state::kUndefinedDatabase, "database " + in_quotes(name) + " does not exist"};
}

}  // namespace ikada::sql
