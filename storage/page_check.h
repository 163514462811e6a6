#pragma once

#include "storage/node.h"
#include "storage/values.h"

namespace ikada::storage {

// Whether a page from the disk is the one that was asked for, and is safe to use. The layout is
// checked too, since one damaged page in four billion still has a valid checksum.
inline bool page_is_usable(char* page, PageRef expected) {
  if (!page_is_intact(page, expected)) return false;
  const PageKind kind = load<PageHeader>(page).kind;
  if (kind != PageKind::kLeaf && kind != PageKind::kInner) return kind == PageKind::kOverflow;
  const Node node(page);
  if (!node.well_formed()) return false;
  for (size_t at = 0; node.is_leaf() && at < node.count(); ++at) {
    if (!Values::well_formed(view(node.payload(at)))) return false;
  }
  return true;
}

}  // namespace ikada::storage
