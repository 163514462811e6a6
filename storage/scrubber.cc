#include "storage/scrubber.h"

namespace ikada::storage {
namespace {

constexpr uint64_t kPagesPerRead = 64;
constexpr size_t kMaxSkippedReads = 256;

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
  for (size_t skipped = 0; skipped < kMaxSkippedReads && expected_.empty(); ++skipped) {
    first_ = next_.value < allocator_.capacity() ? next_ : PageId{};
    const PageId end{std::min(first_.value + kPagesPerRead, allocator_.capacity())};
    for (next_ = first_; next_ < end; ++next_) {
      if (allocator_.is_published(next_)) expected_.push_back(next_);
    }
    if (next_.value == allocator_.capacity()) break;
  }
  if (expected_.empty()) return;
  first_ = expected_.front();
  file_.read(io_, file_offset_of(first_),
             buffer_.slice(0, (expected_.back() - first_ + 1) * kPageBytes));
}

void Scrubber::check() {
  for (; !expected_.empty(); expected_.pop_back()) {
    const PageId id = expected_.back();
    const char* page = buffer_.data() + (id - first_) * kPageBytes;
    // Only the page's parent knows its generation, so a lost write is found when it is next used.
    if (!page_is_intact(page, {id, load<PageHeader>(page).self.generation})) {
      expected_.clear();
      throw file_.damage_at(file_offset_of(id));
    }
  }
}

}  // namespace ikada::storage
