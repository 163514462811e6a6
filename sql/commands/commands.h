#pragma once

// The statements that run within a transaction. Each returns its command tag.

#include <functional>

#include "sql/catalog/catalog.h"
#include "sql/commands/outbox.h"
#include "sql/executor/execution.h"
#include "sql/parser/parser.h"

namespace ikada::sql {

struct Context {
  Transaction& transaction;
  Catalog& catalog;
  Outbox& outbox;
  AmbientSource ambient;
};

// A query of psql's about the catalog.
struct Inquiry {
  Fields fields;
  std::function<std::vector<Row>(Context&)> answer;
};

// A parsed statement, which the sessions of one Engine may share.
struct Source {
  std::shared_ptr<const ParseTree> tree;
  size_t index = 0;
  std::optional<Inquiry> inquiry;

  // The last that was made, unless it was large, and the parameter types that it was made for.
  std::shared_ptr<const Plan> plan;
  std::vector<Type> declared;

  const Node& node() const { return tree->statement(index); }
  size_t bytes() const { return tree->bytes() + (plan ? plan->statement.bytes : 0); }
};

struct Description {
  std::vector<Type> parameters;
  std::optional<Fields> fields;
};

// One execution of a statement. `expected` is what the client was told, if it prepared it.
struct Call {
  Source& source;
  std::span<const Type> types;
  const Row& parameters;
  const std::optional<Fields>* expected = nullptr;
};

bool writes(const Node& statement);

// The types of parameters that no expression uses.
std::vector<Type> as_declared(std::span<const Type> declared);

// The first needs no catalog, and gives nothing for a statement that is for the second.
std::optional<Description> describe_unplanned(const Source& source, std::span<const Type> declared);
Description describe_planned(Source& source, std::span<const Type> declared, Catalog& catalog);

std::string run_command(const Call& call, Context& context);

std::optional<Inquiry> recognize_inquiry(std::string_view text);

std::string copy(const PgQuery__CopyStmt* node, std::string_view text, Context& context);

std::string create_table(const PgQuery__CreateStmt* node, Context& context);
std::string alter_table(const PgQuery__AlterTableStmt* node, Context& context);
std::string create_index(const PgQuery__IndexStmt* node, Context& context);
std::string create_view(const Source& source, Context& context);
std::string drop(const PgQuery__DropStmt* node, Context& context);
std::string truncate(const PgQuery__TruncateStmt* node, Context& context);
std::string vacuum(const PgQuery__VacuumStmt* node, Context& context);
std::string create_database(const PgQuery__CreatedbStmt* node, Context& context);
std::string drop_database(const PgQuery__DropdbStmt* node, Context& context);

// Throws the error, or if it is `tolerated` gives it as a notice.
inline void fail_or_skip(Error error, bool tolerated, Context& context) {
  if (!tolerated) throw std::move(error);
  context.outbox.notify(error.code, std::string(error.what()) + ", skipping");
}

// Whether the name is free. If not, that is an error unless it is `tolerated`.
bool claim_name(const std::string& name, bool tolerated, Context& context);

}  // namespace ikada::sql
