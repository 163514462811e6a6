#include "cli/json_input.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/hex.hpp>
#include <nlohmann/json.hpp>
#include <set>

#include "base/limits.h"
#include "cli/exit.h"
#include "cli/text.h"
#include "client/key_ranges.h"

namespace ikada::cli {
namespace {

using Json = nlohmann::json;
using namespace std::string_view_literals;

constexpr std::string_view kByteOrderMark = "\xef\xbb\xbf";

// What a message quotes may be megabytes of input.
std::string shortened(std::string_view text) {
  constexpr size_t kShownBytes = 200;
  return escaped(text.substr(0, kShownBytes)) + (text.size() > kShownBytes ? "..." : "");
}

// The parser's messages start with an id and a place. `after` marks the end of what to leave out.
Json parse_json(std::string_view text, std::string_view after) {
  // The parser would take a zero byte for the end, and ignore the rest.
  if (text.find('\0') != std::string_view::npos) refuse("not JSON in UTF-8: it has a zero byte");
  try {
    return Json::parse(text);
  } catch (const Json::exception& error) {
    std::string_view why = error.what();
    if (const size_t at = why.find(after); at != std::string_view::npos) {
      why.remove_prefix(at + after.size());
    }
    refuse("not JSON: " + shortened(why));
  }
}

// The parser keeps only the last of two fields with one name, which could drop a guard unseen.
void refuse_repeated_fields(std::string_view valid_json) {
  using Event = Json::parse_event_t;
  std::vector<std::set<std::string>> open_objects;
  std::ignore = Json::parse(valid_json, [&](int, Event event, const Json& parsed) {
    if (event == Event::object_start) open_objects.emplace_back();
    if (event == Event::object_end) open_objects.pop_back();
    if (event == Event::key && !open_objects.back().insert(parsed.get<std::string>()).second) {
      refuse("the field \"" + shortened(parsed.get<std::string>()) +
             "\" comes twice in one object");
    }
    // Objects are dropped: with a callback, the parser searches a list anew for each that it keeps.
    return event != Event::object_end;
  });
}

// A JSON object whose fields are taken out one by one, so that what is left is unexpected.
class Fields {
 public:
  explicit Fields(Json& object, std::string place = "")
      : object_(object), place_(std::move(place)) {
    if (!object.is_object()) reject(fmt::format("expected an object, not {}", object.type_name()));
  }

  [[noreturn]] void reject(const std::string& why) const {
    refuse(place_.empty() ? why : place_ + ": " + why);
  }

  bool has(const std::string& name) const {
    return object_.contains(name) || object_.contains(name + "_hex");
  }

  std::optional<Json> take(std::string_view name) {
    const auto field = object_.find(name);
    if (field == object_.end()) return std::nullopt;
    Json value = std::move(*field);
    object_.erase(field);
    return value;
  }

  std::string text(std::string_view name) {
    Json value = require(name);
    if (!value.is_string()) reject(fmt::format(R"("{}" must be a string)", name));
    return std::move(value.get_ref<std::string&>());
  }

  // From the field `name`, or from `name`_hex.
  std::string bytes(const std::string& name, size_t max_bytes) {
    const std::string hex_name = name + "_hex";
    const bool in_hex = object_.contains(hex_name);
    if (in_hex && object_.contains(name)) {
      reject(fmt::format(R"(give "{}" or "{}", not both)", name, hex_name));
    }
    std::string found = in_hex ? from_hex(hex_name) : text(name);
    if (found.size() > max_bytes) {
      reject(fmt::format(R"("{}" has {} bytes; the limit is {})", name, found.size(), max_bytes));
    }
    return found;
  }

  std::string key(const std::string& name = "key") { return bytes(name, kMaxKeyBytes); }
  std::string value() { return bytes("value", kMaxValueBytes); }

  KeyRange range() {
    if (!has("prefix") && !has("begin") && !has("end")) {
      reject(R"(a range needs "prefix", "begin" or "end")");
    }
    const auto bound = [&](const std::string& name) { return has(name) ? key(name) : ""; };
    return client::within_prefix({bound("begin"), bound("end")}, bound("prefix"));
  }

  template <class Integer>
  Integer integer(std::string_view name) {
    const Json value = require(name);
    const bool fits = value.is_number_unsigned()
                          ? std::in_range<Integer>(value.get<uint64_t>())
                          : value.is_number_integer() && std::is_signed_v<Integer>;
    if (!fits) {
      reject(fmt::format(R"("{}" must be a whole number from {} to {})", name,
                         std::numeric_limits<Integer>::min(), std::numeric_limits<Integer>::max()));
    }
    return value.get<Integer>();
  }

  // Visits each object in the list `name`, which may be absent.
  void each(std::string_view name, const std::function<void(Fields&)>& visit) {
    Json list = take(name).value_or(Json::array());
    if (!list.is_array()) reject(fmt::format(R"("{}" must be a list)", name));
    for (size_t i = 0; i < list.size(); ++i) {
      Fields element(list[i], fmt::format("{}[{}]", name, i));
      visit(element);
      element.finish();
    }
  }

  void finish() const {
    if (!object_.empty()) reject("unexpected field \"" + shortened(object_.begin().key()) + '"');
  }

 private:
  Json require(std::string_view name) {
    std::optional<Json> value = take(name);
    if (!value) reject(fmt::format(R"("{}" is missing)", name));
    return *std::move(value);
  }

  std::string from_hex(const std::string& name) {
    try {
      return boost::algorithm::unhex(text(name));
    } catch (const boost::algorithm::hex_decode_error&) {
      reject(fmt::format(R"("{}" must be pairs of hexadecimal digits)", name));
    }
  }

  Json& object_;
  std::string place_;
};

void add_guard(Txn& txn, Fields& guard) {
  if (guard.has("keys")) {
    const KeyRange range = guard.range();
    const auto keys = guard.integer<uint64_t>("keys");
    txn.if_unchanged(range, keys, guard.integer<uint64_t>("version"));
    return;
  }
  const std::string key = guard.key();
  if (guard.has("version")) {
    txn.if_version(key, guard.integer<uint64_t>("version"));
  } else if (guard.has("value")) {
    txn.if_value(key, guard.value());
  } else if (guard.take("absent").value_or(false) == true) {
    txn.if_absent(key);
  } else {
    guard.reject(R"(a guard needs "version", "value" or "absent": true)");
  }
}

StepKind add_step(Txn& txn, Fields& step) {
  const std::string name = step.text("op");
  const auto* known = std::ranges::find(kStepNames, name);
  if (known == kStepNames.end()) {
    step.reject(fmt::format(R"("op" must be one of {}, not "{}")", fmt::join(kStepNames, ", "),
                            shortened(name)));
  }
  const auto kind = static_cast<StepKind>(known - kStepNames.begin());
  const std::string key = kind == StepKind::kDelRange ? "" : step.key();
  switch (kind) {
    case StepKind::kGet:
      txn.get(key);
      break;
    case StepKind::kPut:
      txn.put(key, step.value());
      break;
    case StepKind::kDel:
      txn.del(key);
      break;
    case StepKind::kDelRange:
      txn.del_range(step.range());
      break;
    case StepKind::kAdd:
      txn.add(key, step.integer<int64_t>("amount"));
      break;
  }
  return kind;
}

}  // namespace

TxnFile parse_txn(std::string_view text) {
  Json json = parse_json(text, "parse error at ");
  Fields fields(json);
  TxnFile file;
  fields.each("if", [&](Fields& guard) { add_guard(file.txn, guard); });
  fields.each("then", [&](Fields& step) { file.then.push_back(add_step(file.txn, step)); });
  file.txn.otherwise();
  fields.each("else", [&](Fields& step) { file.otherwise.push_back(add_step(file.txn, step)); });
  fields.finish();
  refuse_repeated_fields(text);
  return file;
}

std::optional<KeyValue> parse_row(std::string_view line) {
  if (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
  if (line.find_first_not_of(" \t\r"sv) == std::string_view::npos) return std::nullopt;

  Json json = parse_json(line, "at line 1, ");
  Fields fields(json);
  KeyValue row{fields.key(), fields.value()};
  fields.take("version");  // `scan --json` prints one, but a write always gets a new version
  fields.finish();
  return row;
}

}  // namespace ikada::cli
