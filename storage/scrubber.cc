#include "storage/scrubber.h"

#include <algorithm>
#include <optional>

namespace ikada::storage {
namespace {

constexpr uint64_t kPagesPerRead = 64;
constexpr uint64_t kMaxSkippedPages = 16 * 1024;

}  // namespace

Scrubber::Scrubber(File& file, const Allocator& allocator, Duration interval)
    : file_(file),
      allocator_(allocator),
      interval_(interval),
      buffer_(kPagesPerRead * kPageBytes) {}

void Scrubber::poll(Instant now) {
  if (io_.pending) return;
  check();
  if (now < next_read_) return;
  next_read_ = now + interval_;
  choose_pages();
  if (expected_.empty()) return;
  const size_t bytes = (expected_.back() - expected_.front() + 1) * kPageBytes;
  file_.read(io_, file_offset_of(expected_.front()), buffer_.slice(0, bytes));
}

void Scrubber::choose_pages() {
  if (next_.value >= allocator_.capacity()) next_ = singly_before_ = {};
  PageId end{std::min(next_.value + kMaxSkippedPages, allocator_.capacity())};
  for (; next_ < end; ++next_) {
    if (!allocator_.is_published(next_)) continue;
    if (expected_.empty())
      end = std::min(end, next_ + (next_ < singly_before_ ? 1 : kPagesPerRead));
    expected_.push_back(next_);
  }
}

void Scrubber::check() {
  const auto is_intact = [&](PageId id) {
    const char* page = buffer_.data() + (id - expected_.front()) * kPageBytes;
    // Only the page's parent knows its generation, so a lost write is found when it is next used.
    return page_is_intact(page, {id, load<PageHeader>(page).self.generation});
  };
  std::optional<PageId> damaged;
  if (io_.failed && expected_.size() > 1) {
    // The bad sector may be in a free page between these.
    singly_before_ = std::exchange(next_, expected_.front());
  } else if (const auto bad = std::ranges::find_if_not(expected_, is_intact);
             bad != expected_.end()) {
    damaged = *bad;
  }
  expected_.clear();
  if (damaged) throw file_.damage_at(file_offset_of(*damaged));
}

}  // namespace ikada::storage
