#pragma once

// Everything that --json prints: one object a line, on standard output.

#include <ikada/client.h>

#include <array>
#include <span>

#include "cli/cluster_survey.h"
#include "cli/comparison.h"
#include "cli/doctor/examination.h"

namespace ikada::cli {

// The steps of a transaction, and their names in JSON.
enum class StepKind : uint8_t { kGet, kPut, kDel, kDelRange, kAdd };
constexpr std::array<std::string_view, 5> kStepNames{"get", "put", "del", "del-range", "add"};

void print_write_json(uint64_t version, std::optional<int64_t> sum = {});
void print_row_json(const BasicRow<std::string_view>& row);
void print_pair_json(std::string_view key, std::string_view value);
void print_txn_json(const Result& result, const std::vector<StepKind>& branch);
void print_findings_json(const std::vector<doctor::Finding>& findings);
void print_load_json(uint64_t rows);
void print_status_json(const ClusterSurvey& survey, const std::vector<Member>& named);
void print_shards_json(std::span<const Survey> shards);
void print_members_json(const ClusterSurvey& survey);
void print_moves_json(const std::vector<Move>& moves);
void print_comparisons_json(const std::vector<Comparison>& by_shard);

}  // namespace ikada::cli
