#pragma once

// The JSON in which keys, values and the results of writes are printed.

#include <ikada/types.h>

#include <array>
#include <optional>

namespace ikada::cli {

// The steps of a transaction, and their names in JSON.
enum class StepKind : uint8_t { kGet, kPut, kDel, kDelRange, kAdd };
constexpr std::array<std::string_view, 5> kStepNames{"get", "put", "del", "del-range", "add"};

void print_write_json(uint64_t version, std::optional<int64_t> sum = {});
void print_row_json(const BasicRow<std::string_view>& row);
void print_pair_json(std::string_view key, std::string_view value);
void print_txn_json(const Result& result, const std::vector<StepKind>& branch);
void print_load_json(uint64_t rows);

}  // namespace ikada::cli
