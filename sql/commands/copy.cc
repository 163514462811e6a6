#include "sql/binder/binder.h"
#include "sql/commands/commands.h"
#include "sql/types/characters.h"
#include "sql/types/formats.h"

namespace ikada::sql {
namespace {

// Hands out each option once, so that those that nobody asks for can be refused.
class Options {
 public:
  explicit Options(Nodes nodes) {
    for (const Node* node : nodes) {
      const auto& option = open(node->def_elem, {"defname", "arg"});
      if (is(option.arg, PG_QUERY__NODE__NODE_LIST)) refuse(option.defname);
      if (!values_
               .emplace(option.defname, option.arg != nullptr ? literal_text(*option.arg) : "true")
               .second)
        throw Error(state::kSyntax, "conflicting or redundant options");
    }
  }

  std::string take(const std::string& name, std::string_view otherwise) {
    auto entry = values_.extract(name);
    return entry.empty() ? std::string(otherwise) : std::move(entry.mapped());
  }

  char take_character(const std::string& name, char otherwise) {
    const std::string value = take(name, {&otherwise, 1});
    if (value.size() != 1) unsupported("a COPY " + name + " that is not one byte");
    return value.front();
  }

  void check_all_taken() const {
    if (!values_.empty()) refuse(values_.begin()->first);
  }

 private:
  [[noreturn]] static void refuse(std::string_view name) {
    unsupported("the option " + uppercase(name) + " in this COPY");
  }

  std::map<std::string, std::string> values_;
};

CopyFormat::Kind format_named(const std::string& name) {
  if (name == "text") return CopyFormat::Kind::kText;
  if (name == "csv") return CopyFormat::Kind::kCsv;
  if (name == "binary") return CopyFormat::Kind::kBinary;
  throw Error(state::kBadParameterValue, "COPY format " + in_quotes(name) + " not recognized");
}

// Each mark must be told apart from the others, and from the end of a line.
void check_marks(const CopyFormat& format) {
  const bool csv = format.kind == CopyFormat::Kind::kCsv;
  const std::string reserved =
      csv ? std::string{'\r', '\n', format.quote} : "\r\n\\.abcdefghijklmnopqrstuvwxyz0123456789";
  const std::string not_in_null{'\r', '\n', format.delimiter, csv ? format.quote : '\n'};
  if (reserved.contains(format.delimiter))
    throw Error(state::kBadParameterValue, "that character cannot be the delimiter of this COPY");
  if (format.null.find_first_of(not_in_null) != std::string::npos)
    throw Error(state::kBadParameterValue,
                "COPY's null text cannot hold a line break, the delimiter or the quote");
}

CopyFormat format_from(Options options) {
  CopyFormat format{format_named(options.take("format", "text"))};
  const bool csv = format.kind == CopyFormat::Kind::kCsv;
  options.take("freeze", "");  // only a hint
  if (!names_utf8(options.take("encoding", "utf8"))) unsupported("COPY in any encoding but UTF8");
  if (format.kind != CopyFormat::Kind::kBinary) {
    const std::string header = options.take("header", "false");
    if (header == "match") unsupported("HEADER MATCH");
    format.header = is_true(from_text(header, Type::kBool));
    format.delimiter = options.take_character("delimiter", csv ? ',' : format.delimiter);
    format.null = options.take("null", csv ? "" : format.null);
  }
  if (csv) {
    format.quote = options.take_character("quote", format.quote);
    format.escape = options.take_character("escape", format.quote);
  }
  options.check_all_taken();
  check_marks(format);
  return format;
}

size_t copy_in(const Plan& plan, const CopyFormat& format, Context& context) {
  Peer& peer = context.outbox.release();
  peer.begin_copy_in(*plan.statement.fields, format);
  Row row;
  Execution execution(plan, context.transaction, row, context.ambient);
  return run_copy_in(execution, [&] {
    std::optional<Row> next = peer.receive_row();
    if (next) row = std::move(*next);
    return next.has_value();
  });
}

size_t copy_out(const Plan& plan, const CopyFormat& format, Context& context) {
  if (plan.statement.modification || !plan.statement.parameters.empty())
    unsupported("COPY of anything but a SELECT without parameters");
  Peer& peer = context.outbox.release();
  peer.begin_copy_out(*plan.statement.fields, format);
  const Row no_parameters;
  Execution execution(plan, context.transaction, no_parameters, context.ambient);
  size_t count = 0;
  run_query(plan.statement.root, execution,
            [&](Row& row) { return peer.send_row(row), ++count, true; });
  return count;
}

}  // namespace

std::string copy(const PgQuery__CopyStmt* node, std::string_view text, Context& context) {
  const auto& copy = open(node, {"relation", "query", "attlist", "is_from", "options"});
  const CopyFormat format = format_from(Options({copy.options, copy.n_options}));
  const bool inward = copy.is_from != 0;
  const Plan plan(copy.query != nullptr
                      ? bind_statement(*copy.query, text, context.catalog, {})
                      : (inward ? bind_copy_in : bind_copy_out)(
                            copy.relation, {copy.attlist, copy.n_attlist}, context.catalog),
                  context.catalog.pacer());
  return "COPY " + std::to_string((inward ? copy_in : copy_out)(plan, format, context));
}

}  // namespace ikada::sql
