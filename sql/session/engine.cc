#include <malloc.h>

#include "sql/catalog/databases.h"
#include "sql/session/engine_parts.h"

namespace ikada::sql {
namespace {

constexpr Duration kBetweenSweeps = 2s;

}  // namespace

std::shared_ptr<Database> Engine::Parts::open(DatabaseId id) {
  std::erase_if(databases, [](const auto& entry) { return entry.second.expired(); });
  std::shared_ptr<Database> database = databases[id].lock();
  if (!database) databases[id] = database = std::make_shared<Database>(id);
  return database;
}

Engine::Engine(Client& client, uint32_t local_node)
    : parts_(std::make_unique<Parts>(Parts{client, local_node})) {}

Engine::~Engine() = default;

Duration Engine::collect_garbage(Fiber& fiber) {
  // The allocator would keep what a large statement has freed for ever.
  if (std::exchange(parts_->may_have_freed_much, false)) malloc_trim(0);

  Store store(parts_->client, fiber);
  try {
    std::vector<DatabaseId> ids{kListOfDatabases};
    for (const auto& [name, id] : list_databases(store)) ids.push_back(id);
    parts_->collector.sweep(store, ids, Instant::clock::now());
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the next sweep goes on from here
  }
  return kBetweenSweeps;
}

}  // namespace ikada::sql
