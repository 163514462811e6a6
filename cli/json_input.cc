#include "cli/json_input.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/hex.hpp>

#include "base/limits.h"
#include "cli/json_fields.h"
#include "client/key_ranges.h"

namespace ikada::cli {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

bool has_bytes(const Fields& fields, const std::string& name) {
  return fields.has(name) || fields.has(name + "_hex");
}

std::string from_hex(Fields& fields, const std::string& name) {
  try {
    return boost::algorithm::unhex(fields.text(name));
  } catch (const boost::algorithm::hex_decode_error&) {
    fields.reject(fmt::format(R"("{}" must be pairs of hexadecimal digits)", name));
  }
}

// From the field `name`, or from `name`_hex.
std::string take_bytes(Fields& fields, const std::string& name, size_t max_bytes) {
  const std::string hex_name = name + "_hex";
  const bool in_hex = fields.has(hex_name);
  if (in_hex && fields.has(name)) {
    fields.reject(fmt::format(R"(give "{}" or "{}", not both)", name, hex_name));
  }
  std::string bytes = in_hex ? from_hex(fields, hex_name) : fields.text(name);
  if (bytes.size() > max_bytes) {
    fields.reject(
        fmt::format(R"("{}" has {} bytes; the limit is {})", name, bytes.size(), max_bytes));
  }
  return bytes;
}

std::string take_key(Fields& fields) { return take_bytes(fields, "key", kMaxKeyBytes); }
std::string take_value(Fields& fields) { return take_bytes(fields, "value", kMaxValueBytes); }

KeyRange take_range(Fields& fields) {
  const auto has = [&](const std::string& name) { return has_bytes(fields, name); };
  if (!has("prefix") && !has("begin") && !has("end")) {
    fields.reject(R"(a range needs "prefix", "begin" or "end")");
  }
  const auto bound = [&](const std::string& name) {
    return has(name) ? take_bytes(fields, name, kMaxKeyBytes) : "";
  };
  return client::within_prefix({bound("begin"), bound("end")}, bound("prefix"));
}

void add_guard(Txn& txn, Fields& guard) {
  const bool of_range = guard.has("keys");
  const std::string key = of_range ? "" : take_key(guard);
  if (of_range) {
    const KeyRange range = take_range(guard);
    const uint64_t keys = guard.unsigned_number("keys");
    txn.if_unchanged(range, keys, guard.unsigned_number("version"));
  } else if (guard.has("version")) {
    txn.if_version(key, guard.unsigned_number("version"));
  } else if (has_bytes(guard, "value")) {
    txn.if_value(key, take_value(guard));
  } else if (guard.take("absent") == Fields::Scalar(true)) {
    txn.if_absent(key);
  } else {
    guard.reject(R"(a guard needs "version", "value" or "absent": true)");
  }
  guard.finish();
}

StepKind add_step(Txn& txn, Fields& step) {
  const std::string name = step.text("op");
  const auto* known = std::ranges::find(kStepNames, name);
  if (known == kStepNames.end()) {
    step.reject(fmt::format(R"("op" must be one of {}, not "{}")", fmt::join(kStepNames, ", "),
                            shortened(name)));
  }
  const auto kind = static_cast<StepKind>(known - kStepNames.begin());
  const std::string key = kind == StepKind::kDelRange ? "" : take_key(step);
  switch (kind) {
    case StepKind::kGet:
      txn.get(key);
      break;
    case StepKind::kPut:
      txn.put(key, take_value(step));
      break;
    case StepKind::kDel:
      txn.del(key);
      break;
    case StepKind::kDelRange:
      txn.del_range(take_range(step));
      break;
    case StepKind::kAdd:
      txn.add(key, step.signed_number("amount"));
      break;
  }
  step.finish();
  return kind;
}

}  // namespace

TxnFile parse_txn(std::string_view text) {
  constexpr std::array kLists{"if"sv, "then"sv, "else"sv};
  TxnFile file;
  size_t operations = 0;
  bool has_else = false;
  read_lists(text, kLists, [&](std::string_view list, Fields& fields) {
    if (++operations > kMaxTransactionOperations) {
      fields.reject(fmt::format("the transaction has more than the limit of {} guards and steps",
                                kMaxTransactionOperations));
    }
    if (list == "if") add_guard(file.txn, fields);
    if (list == "then") file.then.push_back(add_step(file.txn, fields));
    has_else |= list == "else";
  });
  if (!has_else) return file;

  // A Txn takes these last, wherever they stand in the text.
  file.txn.otherwise();
  read_lists(text, kLists, [&](std::string_view list, Fields& fields) {
    if (list == "else") file.otherwise.push_back(add_step(file.txn, fields));
  });
  return file;
}

std::optional<KeyValue> parse_row(std::string_view line) {
  if (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
  if (line.find_first_not_of(" \t\r"sv) == std::string_view::npos) return std::nullopt;

  Fields fields = read_object(line);
  KeyValue row{take_key(fields), take_value(fields)};
  fields.take("version");  // `scan --json` prints one, but a write always gets a new version
  fields.finish();
  return row;
}

}  // namespace ikada::cli
