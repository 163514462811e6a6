#include "sql/catalog/databases.h"
#include "sql/commands/commands.h"
#include "sql/parser/literals.h"
#include "sql/session/shared.h"

namespace ikada::sql {
namespace {

constexpr size_t kMaxCachedStatements = 1024;
constexpr size_t kMaxCachedTextBytes = 2 * kKiB;
constexpr Duration kBetweenSweeps = 2s;

}  // namespace

std::vector<Statement> StatementCache::parse(std::string_view text) {
  if (const auto known = by_text_.find(text); known != by_text_.end()) return known->second;
  const auto tree = std::make_shared<const ParseTree>(std::string(text));
  std::vector<Statement> statements;
  statements.reserve(tree->size());
  for (size_t i = 0; i < tree->size(); ++i)
    statements.push_back(
        {std::make_shared<Source>(Source{tree, i, recognize_inquiry(tree->text_of(i))})});
  if (by_text_.size() == kMaxCachedStatements) by_text_.clear();
  if (text.size() <= kMaxCachedTextBytes) by_text_.emplace(text, statements);
  return statements;
}

std::vector<Statement> StatementCache::parse_lifting_literals(std::string_view text) {
  std::optional<Shape> shape =
      text.size() <= kMaxCachedTextBytes ? lift_literals(text) : std::nullopt;
  if (!shape) return parse(text);
  try {
    std::vector<Statement> statements = parse(shape->text);
    statements.front().literals = std::move(shape->literals);
    return statements;
  } catch (const Error&) {
    return parse(text);  // its error, if it has one, is about what the user wrote
  }
}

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
