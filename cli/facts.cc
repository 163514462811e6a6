#include "cli/facts.h"

#include <fmt/chrono.h>

#include <nlohmann/json.hpp>

#include "base/overloaded.h"
#include "cli/json.h"
#include "cli/text.h"

namespace ikada::cli {
namespace {

void print_as_json(const std::vector<Fact>& facts) {
  Json object = Json::object();
  for (const Fact& fact : facts) {
    std::visit([&](const auto& value) { object[fact.name] = value; }, fact.value);
  }
  print_json(object);
}

}  // namespace

void print_facts(const std::vector<Fact>& facts, bool json) {
  if (json) return print_as_json(facts);
  Table rows;
  for (const Fact& fact : facts) {
    const auto add = [&](const std::string& text) { rows.push_back({fact.name, text}); };
    std::visit(Overloaded{
                   add,
                   [&](uint64_t number) { add(std::to_string(number)); },
                   [&](const std::vector<std::string>& list) { std::ranges::for_each(list, add); },
               },
               fact.value);
  }
  print_table(rows);
}

std::string utc_text(uint64_t unix_seconds) {
  return fmt::format("{:%FT%TZ}", fmt::gmtime(static_cast<std::time_t>(unix_seconds)));
}

}  // namespace ikada::cli
