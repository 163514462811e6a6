#pragma once

// The JSON that users write: a transaction for `ikada txn`, and a row for `ikada load`. Anything
// unexpected, a misspelt field included, is refused with a message that names its place.

#include <ikada/types.h>

#include "cli/json.h"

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
