#include "cli/json_output.h"

#include <algorithm>
#include <boost/algorithm/hex.hpp>
#include <boost/locale/utf.hpp>
#include <nlohmann/json.hpp>

#include "cli/json.h"

namespace ikada::cli {
namespace {

bool is_utf8(std::string_view bytes) {
  namespace utf = boost::locale::utf;
  for (const char* next = bytes.begin(); next != bytes.end();) {
    const utf::code_point point = utf::utf_traits<char>::decode(next, bytes.end());
    if (point == utf::illegal || point == utf::incomplete) return false;
  }
  return true;
}

// JSON has no way to hold other bytes than UTF-8, so those get a field of another name.
void set_bytes(Json& object, const std::string& name, std::string_view bytes) {
  if (is_utf8(bytes)) return void(object[name] = bytes);
  std::string digits(2 * bytes.size(), '\0');
  boost::algorithm::hex_lower(bytes, digits.data());
  object[name + "_hex"] = std::move(digits);
}

Json describe(std::string_view key, std::string_view value) {
  Json json;
  set_bytes(json, "key", key);
  set_bytes(json, "value", value);
  return json;
}

Json describe(StepKind kind, const BasicStep<std::string>& step) {
  Json json{{"op", kStepNames[static_cast<size_t>(kind)]}};
  if (kind == StepKind::kGet || kind == StepKind::kDel) json["found"] = step.found;
  if (kind == StepKind::kAdd) json["value"] = step.sum;
  if (kind == StepKind::kGet && step.found) {
    set_bytes(json, "value", step.value);
    json["version"] = step.version;
  }
  return json;
}

}  // namespace

void print_write_json(uint64_t version, std::optional<int64_t> sum) {
  Json json{{"version", version}};
  if (sum) json["value"] = *sum;
  print_json(json);
}

void print_row_json(const BasicRow<std::string_view>& row) {
  Json json = describe(row.key, row.value);
  json["version"] = row.version;
  print_json(json);
}

void print_pair_json(std::string_view key, std::string_view value) {
  print_json(describe(key, value));
}

void print_txn_json(const Result& result, const std::vector<StepKind>& branch) {
  Json steps = Json::array();
  for (size_t i = 0; i < std::min(branch.size(), result.steps.size()); ++i) {
    steps.push_back(describe(branch[i], result.steps[i]));
  }
  print_json(
      {{"succeeded", result.ok()}, {"version", result.version}, {"steps", std::move(steps)}});
}

void print_load_json(uint64_t rows) { print_json({{"rows", rows}}); }

}  // namespace ikada::cli
