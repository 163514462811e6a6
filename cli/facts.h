#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

namespace ikada::cli {

// One thing that a command found out, under a name that is also its field in JSON.
struct Fact {
  std::string name;
  std::variant<uint64_t, std::string, std::vector<std::string>> value;
};

// Prints a table with a line for each value, or one JSON object.
void print_facts(const std::vector<Fact>& facts, bool json);

// Such as "2027-01-31T09:00:00Z".
std::string utc_text(uint64_t unix_seconds);

}  // namespace ikada::cli
