#pragma once

// Everything that --json prints: one object a line, on standard output.

#include <ikada/client.h>

#include "cli/comparison.h"
#include "cli/survey.h"

namespace ikada::cli {

void print_write_json(uint64_t version, std::optional<int64_t> sum = {});
void print_row_json(const BasicRow<std::string_view>& row);
void print_status_json(const Survey& survey, const std::vector<Member>& members);
void print_members_json(const Survey& survey);
void print_comparison_json(const Comparison& comparison);

}  // namespace ikada::cli
