#pragma once

#include <ikada/client.h>

#include "cli/exit.h"

namespace ikada::cli {

using RowVisitor = std::function<void(const BasicRow<std::string>&)>;

// Visits the keys that start with `prefix`, holding one page at a time. Throws a Failure.
inline void for_each_row(Client& client, std::string_view prefix, ReadOptions options,
                         const RowVisitor& visit) {
  constexpr uint32_t kRowsPerPage = 4096;
  for (KeyRange range = KeyRange::with_prefix(prefix);;) {
    const Result page = succeeded(client.scan(range, kRowsPerPage, options));
    for (const auto& row : page.rows) visit(row);
    if (!page.more) return;
    range.resume_after(page.rows.back().key);
  }
}

}  // namespace ikada::cli
