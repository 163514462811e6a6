#pragma once

// What every page of the pages file has in common. docs/disk-formats.md gives the reasons.

#include "base/crc32c.h"
#include "base/ids.h"
#include "base/limits.h"

namespace ikada::storage {

constexpr size_t kPageBytes = kBlockBytes;

using PageId = Counter<struct PageTag>;

// Numbers every version of every page, in the order in which they were begun.
using Generation = Counter<struct GenerationTag>;

// Names one version of a page, so that a lost or misdirected write cannot go unnoticed.
struct PageRef {
  PageId page;
  Generation generation;

  explicit operator bool() const { return page != PageId{}; }
  bool operator==(const PageRef&) const = default;
  static auto fields(auto& self) { return std::tie(self.page, self.generation); }
};

enum class PageKind : uint32_t { kLeaf = 1, kInner, kOverflow, kMeta };

struct PageHeader {
  uint32_t checksum = 0;
  PageKind kind = PageKind::kLeaf;
  PageRef self;
};
static_assert(sizeof(PageHeader) == 24 && Plain<PageHeader>);

constexpr size_t kPageBodyBytes = kPageBytes - sizeof(PageHeader);

constexpr uint64_t file_offset_of(PageId page) { return page.value * kPageBytes; }

inline bool page_is_intact(const char* page, PageRef expected) {
  return checksum_holds({page, kPageBytes}) && load<PageHeader>(page).self == expected;
}

}  // namespace ikada::storage
