#include "storage/allocator.h"

#include <bit>

#include "base/io/twin_record.h"

namespace ikada::storage {
namespace {

constexpr uint64_t kGroupPages = 64;

uint64_t bit_of(PageId page) { return uint64_t{1} << page.value % kGroupPages; }

}  // namespace

Allocator::Allocator() : groups_(1), capacity_(TwinRecord::kBlocks) {}

void Allocator::set(PageId page, uint64_t Group::* claim, bool claimed) {
  Group& group = groups_.at(page.value / kGroupPages);
  available_ -= std::popcount(group.unclaimed());
  group.*claim = claimed ? group.*claim | bit_of(page) : group.*claim & ~bit_of(page);
  available_ += std::popcount(group.unclaimed());
}

void Allocator::update_all(auto change) {
  available_ = 0;
  for (Group& group : groups_) {
    change(group);
    available_ += std::popcount(group.unclaimed());
  }
}

void Allocator::grow_to(uint64_t pages) {
  groups_.resize(std::max(groups_.size(), divide_up(pages, kGroupPages)));
  for (; capacity_ < pages; ++capacity_) set(PageId{capacity_}, &Group::absent, false);
}

PageId Allocator::allocate() {
  IKADA_ASSERT(available_ > 0);
  while (groups_[cursor_].unclaimed() == 0) cursor_ = (cursor_ + 1) % groups_.size();
  const PageId page{cursor_ * kGroupPages + std::countr_zero(groups_[cursor_].unclaimed())};
  set(page, &Group::live, true);
  return page;
}

void Allocator::free(PageId page) {
  IKADA_ASSERT((groups_.at(page.value / kGroupPages).live & bit_of(page)) != 0);
  set(page, &Group::live, false);
}

void Allocator::free_all() {
  update_all([](Group& group) { group.live = 0; });
}

void Allocator::set_writing(PageId page, bool writing) { set(page, &Group::writing, writing); }

std::string Allocator::cut() {
  std::string bitmap;
  bitmap.reserve(bitmap_bytes());
  update_all([&](Group& group) {
    group.cut = group.live;
    bitmap += bytes_of(group.live);
  });
  return bitmap;
}

void Allocator::publish() {
  update_all([](Group& group) { group.published = std::exchange(group.cut, 0); });
}

void Allocator::restore(Bytes bitmap) {
  groups_.resize(std::max(groups_.size(), bitmap.size() / sizeof(uint64_t)));
  update_all([&](Group& group) {
    if (!bitmap.empty()) group.live = group.published = take_front<uint64_t>(bitmap);
  });
}

bool Allocator::is_published(PageId page) const {
  return (groups_.at(page.value / kGroupPages).published & bit_of(page)) != 0;
}

void Allocator::pin() {
  update_all([](Group& group) { group.pinned |= group.published; });
}

void Allocator::unpin_all() {
  update_all([](Group& group) { group.pinned = 0; });
}

}  // namespace ikada::storage
