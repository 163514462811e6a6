#pragma once

// From what the cluster answers to what the caller is told.

#include <ikada/types.h>

#include "protocol/commands.h"

namespace ikada::client {

constexpr std::string_view kNoSuchKey = "no such key";
constexpr std::string_view kQueueFull = "the client's queue stayed full";

// Whether `results` are exactly `count` well-formed OperationResults.
[[nodiscard]] bool well_formed_results(Bytes results, size_t count);

// Overwrites `result`, keeping its memory.
void describe(const protocol::OperationResult& answer, ResultView& result);

Result failure(protocol::Declined declined);
Result copy_of(const ResultView& view);
ResultView view_of(const Result& result);

}  // namespace ikada::client
