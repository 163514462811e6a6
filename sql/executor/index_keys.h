#pragma once

// The keys of an index that a step's path covers, for the present values of the slots.

#include "sql/executor/execution.h"

namespace ikada::sql {

// One for each combination of values of the columns that the path fixes, in the order of the scan.
struct Prefixes {
  std::vector<std::string> keys;
  bool are_whole_keys = false;  // each stands for at most one row
};

Prefixes prefixes_for(const Step& step, Execution& execution, Reservation& memory);

// The keys with that prefix that lie within the path's bounds.
KeySpan span_within(const std::string& prefix, const IndexPath& path, Execution& execution);

}  // namespace ikada::sql
