#include "sql/wire/conversation.h"

#include <fmt/core.h>

#include "sql/types/formats.h"
#include "sql/wire/limits.h"

namespace ikada::sql::wire {
namespace {

constexpr ShelfKind kStatements{"prepared statement", state::kUndefinedStatement,
                                state::kDuplicateStatement, kMaxPreparedStatements};
constexpr ShelfKind kPortals{"portal", state::kUndefinedCursor, state::kDuplicateCursor,
                             kMaxPortals};

// Whether the client then waits for ReadyForQuery.
bool ends_cycle(RequestType type) {
  using enum RequestType;
  return type == kQuery || type == kSync || type == kFunctionCall;
}

std::vector<Type> types_with(const std::vector<uint32_t>& oids) {
  std::vector<Type> types;
  types.reserve(oids.size());
  for (const uint32_t oid : oids) {
    const std::optional<Type> type = type_with_oid(oid);
    if (!type)
      unsupported(fmt::format("the type of parameter ${} (OID {})", types.size() + 1, oid));
    types.push_back(*type);
  }
  return types;
}

}  // namespace

Conversation::Conversation(Channel& channel, Session& session)
    : channel_(channel), session_(session), statements_(kStatements), portals_(kPortals) {}

void Conversation::run() {
  ready();
  for (;;) {
    const RequestType type = channel_.next_type();
    if (type == RequestType::kTerminate) return;
    if (awaiting_sync_ && type != RequestType::kSync) {
      channel_.skip();
      continue;
    }
    serve();
    if (ends_cycle(type)) {
      ready();
    } else {
      awaiting_sync_ ? channel_.flush() : channel_.flush_if_full();
    }
  }
}

void Conversation::serve() {
  const uint64_t transactions_ended = session_.transactions_ended();
  try {
    std::visit([this](const auto& request) { this->handle(request); }, channel_.receive());
  } catch (const Error& error) {
    // No user asked for it: the client has gone, or the node is stopping and will say so.
    if (error.code == state::kCanceled && channel_.has_ended()) throw Stream::Hangup{};
    session_.fail();
    channel_.reply().error(error);
    awaiting_sync_ = true;
  }
  // Portals end with their transaction.
  if (session_.transactions_ended() != transactions_ended) portals_.clear();
}

void Conversation::ready() {
  awaiting_sync_ = false;
  for (const Setting& setting : session_.take_changed_settings()) {
    channel_.reply().parameter_status(setting);
  }
  channel_.reply().ready(session_.status());
  channel_.flush();
}

void Conversation::handle(const Query& query) {
  statements_.remove("");
  portals_.remove("");
  const std::vector<Statement> statements = session_.parse(query.text);
  if (statements.empty()) {
    session_.sync();
    channel_.reply().signal(Signal::kEmptyQuery);
  }
  for (const Statement& statement : statements) {
    Responder responder(channel_, statements_);
    const std::string tag = session_.run(statement, responder, &statement == &statements.back());
    responder.finish();
    channel_.reply().command_complete(tag);
    channel_.flush_if_full();
  }
}

void Conversation::handle(const Parse& parse) {
  if (parse.name.empty()) statements_.remove("");  // even if its successor fails
  const auto prepared = std::make_shared<const Prepared>(
      session_.prepare(parse.text, types_with(parse.parameter_types)));
  statements_.add(std::string(parse.name), prepared, prepared->bytes);
  channel_.reply().signal(Signal::kParseComplete);
}

void Conversation::handle(const Bind& bind) {
  const SharedPrepared& prepared = statements_.at(bind.statement);
  session_.check_not_failed(prepared->statement);
  if (prepared->fields && !bind.result_formats.fits(prepared->fields->size())) {
    violation(fmt::format("bind message has {} result formats but query has {} columns",
                          bind.result_formats.binary.size(), prepared->fields->size()));
  }
  Row parameters = parameters_in(bind, prepared->parameters);
  const size_t bytes = prepared->bytes + footprint(parameters);  // it may outlive its statement
  portals_.add(std::string(bind.portal), {prepared, std::move(parameters), bind.result_formats},
               bytes);
  channel_.reply().signal(Signal::kBindComplete);
}

void Conversation::handle(const Describe& describe) {
  if (describe.target == Target::kPortal) {
    const Portal& portal = portal_named(describe.name);
    return describe_rows(*portal.prepared, portal.formats);
  }
  const Prepared& prepared = *statements_.at(describe.name);
  if (prepared.fields) session_.check_not_failed();
  channel_.reply().parameter_description(prepared.parameters);
  describe_rows(prepared, {});
}

void Conversation::handle(const Execute& execute) {
  Portal& portal = portal_named(execute.portal);
  if (!portal.prepared->statement.source) return channel_.reply().signal(Signal::kEmptyQuery);
  if (portal.tag && !portal.prepared->fields)
    throw Error(state::kWrongState, "portal " + in_quotes(execute.portal) + " cannot be run");

  const uint64_t max_rows = execute.max_rows > 0 ? execute.max_rows : UINT64_MAX;
  const uint64_t rows = portal.tag ? resume(portal, max_rows) : start(portal, max_rows);
  // Even if no row is left, as in PostgreSQL, which does not look ahead.
  if (rows >= max_rows) return channel_.reply().signal(Signal::kPortalSuspended);
  channel_.reply().command_complete(*portal.tag);
}

void Conversation::handle(const Close& close) {
  close.target == Target::kPortal ? portals_.remove(close.name) : statements_.remove(close.name);
  channel_.reply().signal(Signal::kCloseComplete);
}

Row Conversation::parameters_in(const Bind& bind, std::span<const Type> types) const {
  if (bind.parameters.size() != types.size()) {
    violation(
        fmt::format("bind message supplies {} parameters, but prepared statement {} requires {}",
                    bind.parameters.size(), in_quotes(bind.statement), types.size()));
  }
  Row row(types.size());
  size_t bytes = 0;
  for (size_t n = 0; n < row.size(); ++n) {
    const auto read = bind.parameter_formats.is_binary(n) ? from_binary : from_text;
    if (const RawValue& raw = bind.parameters[n]) row[n] = read(*raw, types[n]);
    portals_.check_room(bytes += footprint(row[n]));  // a numeric can be far larger than its text
  }
  return row;
}

// An error closes the transaction's portals, and is then the reason why one is missing.
Conversation::Portal& Conversation::portal_named(Bytes name) {
  if (!portals_.contains(name)) session_.check_not_failed();
  return portals_.at(name);
}

void Conversation::describe_rows(const Prepared& prepared, const Formats& formats) {
  if (!prepared.fields) return channel_.reply().signal(Signal::kNoData);
  channel_.reply().row_description(*prepared.fields, formats);
}

// A statement can be retried only if it is known to end its transaction. Waiting to see costs the
// client nothing, since it may expect no answer before it has sent a Sync or a Flush.
uint64_t Conversation::start(Portal& portal, uint64_t max_rows) {
  const bool last = channel_.next_type() == RequestType::kSync;
  size_t room = kMaxSuspendedBytes;
  for (const auto& [name, other] : portals_) room -= std::min(room, other.item.surplus.bytes());
  const Fetch fetch{portal.formats, max_rows, portal.surplus, room};
  Responder responder(channel_, statements_, &fetch);
  portal.tag = session_.run(*portal.prepared, portal.parameters, responder, last);
  responder.finish();
  return responder.rows_made();
}

// As in PostgreSQL, the tag then counts the rows of this Execute alone.
uint64_t Conversation::resume(Portal& portal, uint64_t max_rows) {
  uint64_t rows = 0;
  for (; rows < max_rows && !portal.surplus.empty(); ++rows) {
    const Fields& fields = *portal.prepared->fields;
    channel_.reply().data_row(portal.surplus.pop(fields.size()), fields, portal.formats);
    channel_.flush_if_full();
  }
  std::string& tag = *portal.tag;
  const size_t count_at = tag.find_last_not_of("0123456789") + 1;
  if (count_at < tag.size()) tag.replace(count_at, std::string::npos, std::to_string(rows));
  return rows;
}

}  // namespace ikada::sql::wire
