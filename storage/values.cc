#include "storage/values.h"

#include "base/codec.h"

namespace ikada::storage {
namespace {

// A payload is the version, then the value. With this bit set in the version, a Spill comes between
// them, and the cell has only the end of the value.
constexpr uint64_t kSpilled = uint64_t{1} << 63;

struct Spill {
  PageRef first;  // the other pages have the generations that follow
  uint32_t pages = 0;
  uint32_t bytes = 0;
};
static_assert(sizeof(Spill) == 24 && Plain<Spill>);

constexpr size_t kSpillHeaderBytes = sizeof(Version) + sizeof(Spill);
constexpr size_t kMaxTailBytes = kMaxCellBytes - kMaxTreeKeyBytes - kSpillHeaderBytes;

constexpr size_t list_bytes(size_t pages) { return (pages - 1) * sizeof(PageId); }
constexpr size_t capacity(size_t pages) { return pages * kPageBodyBytes - list_bytes(pages); }

constexpr size_t overflow_pages(size_t value_bytes) {
  size_t pages = std::max<size_t>(1, value_bytes / kPageBodyBytes);
  while (capacity(pages) + kMaxTailBytes < value_bytes) ++pages;
  return pages;
}
static_assert(list_bytes(overflow_pages(kMaxValueBytes)) <= kPageBodyBytes);

std::optional<Spill> spill_of(Bytes payload) {
  if ((ikada::load<uint64_t>(payload.begin()) & kSpilled) == 0) return {};
  return ikada::load<Spill>(payload.begin() + sizeof(Version));
}

char* body(const Frame& frame) { return frame.page + sizeof(PageHeader); }

PageRef nth_page(const Spill& spill, const Frame& first, size_t n) {
  if (n == 0) return spill.first;
  return {ikada::load<PageId>(body(first) + list_bytes(n)), spill.first.generation + n};
}

using PageRefs = std::array<PageRef, overflow_pages(kMaxValueBytes)>;

// Returns whether all its pages are here, as listed in `refs`. If not, they are being read.
bool fetch(BufferPool& pool, const Spill& spill, PageRefs& refs) {
  pool.expect(spill.pages);
  const Frame* first = pool.fetch(spill.first);
  if (first == nullptr) return false;
  // Copied, since a miss may evict the first page.
  for (size_t n = 0; n < spill.pages; ++n) refs.at(n) = nth_page(spill, *first, n);
  bool resident = true;
  for (size_t n = 1; n < spill.pages; ++n) resident &= pool.fetch(refs[n]) != nullptr;
  return resident;
}

}  // namespace

size_t Values::pages_needed(size_t key_bytes, size_t value_bytes) {
  return key_bytes + sizeof(Version) + value_bytes <= kMaxCellBytes ? 0
                                                                    : overflow_pages(value_bytes);
}

Bytes Values::store(size_t key_bytes, Value value) {
  const size_t pages = pages_needed(key_bytes, value.bytes.size());
  if (pages == 0) return payload_.assign(bytes_of(value.version)).append(value.bytes);

  Bytes rest = value.bytes;
  const Frame& first = pool_.create(PageKind::kOverflow);
  for (size_t n = 0; n < pages; ++n) {
    const Frame& frame = n == 0 ? first : pool_.create(PageKind::kOverflow);
    if (n > 0) ikada::store(body(first) + list_bytes(n), frame.ref.page);
    const size_t skipped = n == 0 ? list_bytes(pages) : 0;
    const Bytes piece = rest.substr(0, kPageBodyBytes - skipped);
    copy_bytes(body(frame) + skipped, piece);
    rest.remove_prefix(piece.size());
  }
  const Spill spill{first.ref, static_cast<uint32_t>(pages),
                    static_cast<uint32_t>(value.bytes.size() - rest.size())};
  return payload_.assign(bytes_of(value.version.value | kSpilled))
      .append(bytes_of(spill))
      .append(rest);
}

bool Values::overwrite(MutableBytes payload, Value value) {
  if (payload.size() != sizeof(Version) + value.bytes.size() || spill_of(view(payload)))
    return false;
  copy_bytes(copy_bytes(payload.data(), bytes_of(value.version)), value.bytes);
  return true;
}

bool Values::well_formed(Bytes payload) {
  if (payload.size() < sizeof(Version)) return false;
  if ((ikada::load<uint64_t>(payload.begin()) & kSpilled) == 0) return true;
  if (payload.size() < kSpillHeaderBytes) return false;
  const Spill spill = *spill_of(payload);
  return spill.pages >= 1 && spill.pages <= overflow_pages(kMaxValueBytes) &&
         spill.bytes <= capacity(spill.pages);
}

Version Values::version_of(Bytes payload) {
  return {ikada::load<uint64_t>(payload.begin()) & ~kSpilled};
}

std::optional<Value> Values::load(Bytes payload) {
  const Version version = version_of(payload);
  const std::optional<Spill> spill = spill_of(payload);
  if (!spill) return Value{version, payload.substr(sizeof(Version))};

  PageRefs refs;
  if (!fetch(pool_, *spill, refs)) return {};

  assembled_.clear();
  for (size_t n = 0; n < spill->pages; ++n) {
    const Bytes page(body(*pool_.peek(refs[n])), kPageBodyBytes);
    assembled_ +=
        page.substr(n == 0 ? list_bytes(spill->pages) : 0, spill->bytes - assembled_.size());
  }
  return Value{version, assembled_.append(payload.substr(kSpillHeaderBytes))};
}

void Values::read_ahead(Node leaf, size_t first, bool reverse) {
  // Copied, since a miss may evict the leaf.
  std::array<Spill, kReadAheadPages> spills;
  size_t count = 0;
  size_t pages = 0;
  for (size_t position = first; position < leaf.count(); reverse ? --position : ++position) {
    const std::optional<Spill> spill = spill_of(view(leaf.payload(position)));
    if (!spill) continue;
    pages += spill->pages;
    if (pages > kReadAheadPages) break;
    spills[count++] = *spill;
  }
  PageRefs refs;
  for (const Spill& spill : std::span(spills).first(count)) fetch(pool_, spill, refs);
}

bool Values::prepare_release(Bytes payload) {
  const std::optional<Spill> spill = spill_of(payload);
  return !spill || spill->pages == 1 || pool_.fetch(spill->first) != nullptr;
}

void Values::release(Bytes payload) {
  const std::optional<Spill> spill = spill_of(payload);
  if (!spill) return;
  for (size_t n = 1; n < spill->pages; ++n)
    pool_.free(nth_page(*spill, *pool_.peek(spill->first), n));
  pool_.free(spill->first);
}

}  // namespace ikada::storage
