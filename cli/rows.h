#pragma once

#include <ikada/client.h>

#include "cli/exit.h"

namespace ikada::cli {

using RowVisitor = std::function<void(const KeyValue&)>;

// Visits every row. Throws a Failure if the cursor does not reach its end.
inline void for_each_row(Cursor cursor, const RowVisitor& visit) {
  while (const KeyValue* row = cursor.next()) visit(*row);

  // To a script, the status of a conflict would read as "there is no such key".
  const Result& end = cursor.result();
  if (end.status == Status::kConflict) throw Failure(Exit::kUnavailable, std::string(end.reason));
  succeeded(end);
}

}  // namespace ikada::cli
