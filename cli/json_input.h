#pragma once

// The JSON that users write: a transaction for `ikada txn`, and a row for `ikada load`.

#include <ikada/types.h>

#include "cli/json_output.h"

namespace ikada::cli {

struct TxnFile {
  Txn txn;
  std::vector<StepKind> then;
  std::vector<StepKind> otherwise;
};

TxnFile parse_txn(std::string_view text);

// Null for a blank line.
std::optional<KeyValue> parse_row(std::string_view line);

}  // namespace ikada::cli
