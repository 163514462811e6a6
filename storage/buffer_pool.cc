#include "storage/buffer_pool.h"

#include <algorithm>

#include "storage/page_check.h"

namespace ikada::storage {
namespace {

using enum Frame::State;

constexpr size_t kMaxLoads = 256;

// The share of frames that is kept clean or free, so that a read seldom waits for a write.
constexpr size_t kSpareFrameShare = 4;

}  // namespace

BufferPool::BufferPool(File& file, Allocator& allocator, FrameStock& stock,
                       Generation first_generation)
    : file_(file),
      allocator_(allocator),
      stock_(stock),
      loads_(std::min(kMaxLoads, stock.size() / 8)),
      writer_(file, allocator),
      newest_(first_generation),
      frozen_through_(first_generation) {}

BufferPool::~BufferPool() {
  dirty_.clear();
  stock_.drop_all_of(this);
}

Frame* BufferPool::miss(PageRef ref, const Frame* known) {
  // Raised only now: a page that was freed while it was being read may rightly hold other bytes.
  if (known != nullptr && known->state == kDamaged) throw file_.damage_at(file_offset_of(ref.page));
  if (known != nullptr || reads_are_saturated() || !stock_.reserve(1)) return nullptr;

  Frame& frame = stock_.take();
  stock_.name(frame, this, ref);
  frame.state = kLoading;
  Load& load = *std::ranges::find(loads_, nullptr, &Load::frame);
  load.frame = &frame;
  ++loads_in_flight_;
  ++counts_.pages_read;
  file_.read(load.io, file_offset_of(ref.page), {frame.page, kPageBytes});
  return nullptr;
}

void BufferPool::begin_version(Frame& frame) {
  stock_.name(frame, this, allocate());
  store(frame.page + offsetof(PageHeader, self), frame.ref);
  frame.state = kDirty;
  dirty_.push_back(frame);
}

Frame& BufferPool::create(PageKind kind) {
  Frame& frame = stock_.take();
  std::memset(frame.page, 0, kPageBytes);
  store(frame.page, PageHeader{.kind = kind});
  begin_version(frame);
  return frame;
}

Frame& BufferPool::make_mutable(Frame& frame) {
  IKADA_ASSERT(!is_mutable(frame));
  // A clean frame is freed to the front of the list, and so is taken straight back with no copy.
  free(frame.ref);
  Frame& next = stock_.take();
  if (&next != &frame) std::memcpy(next.page, frame.page, kPageBytes);
  next.referenced = true;
  begin_version(next);
  return next;
}

void BufferPool::free(PageRef ref) {
  allocator_.free(ref.page);
  Frame* frame = find(ref);
  if (frame == nullptr) return;
  if (frame->state == kClean || frame->state == kDamaged) {
    stock_.drop_clean(*frame);
  } else if (is_mutable(*frame)) {
    dirty_.erase(FrameList::s_iterator_to(*frame));
    stock_.drop(*frame);
  } else {
    frame->retired = true;
  }
}

void BufferPool::discard_dirty() {
  dirty_.clear_and_dispose([&](Frame* frame) { stock_.drop(*frame); });
}

bool BufferPool::frozen_pages_are_written() const {
  return (dirty_.empty() || is_mutable(dirty_.front())) &&
         writer_.finished_through(frozen_through_);
}

void BufferPool::settle(Frame& frame, Frame::State state) {
  ++stock_.events;
  if (frame.retired) return stock_.drop(frame);
  frame.state = state;
  stock_.add_clean(frame);
}

void BufferPool::poll() {
  for (size_t i = 0, unseen = loads_in_flight_; unseen > 0; ++i) {
    Load& load = loads_[i];
    if (load.frame == nullptr) continue;
    --unseen;
    if (load.io.pending) continue;
    Frame& frame = *std::exchange(load.frame, nullptr);
    --loads_in_flight_;
    settle(frame, page_is_usable(frame.page, frame.ref) ? kClean : kDamaged);
  }
  writer_.poll([&](Frame& frame) {
    ++counts_.pages_written;
    settle(frame, kClean);
  });
}

void BufferPool::touch_ahead() {
  if (frozen_pages_are_written()) stock_.touch_ahead(dirty_.size());
}

void BufferPool::write_back() {
  const size_t target = stock_.size() / kSpareFrameShare + stock_.expected;
  while (!dirty_.empty() && writer_.has_room()) {
    const size_t spare = stock_.spare() + writer_.pages_in_flight();
    if (!is_mutable(dirty_.front())) {
      writer_.write_run(dirty_, frozen_through_, SIZE_MAX);
    } else if (spare < target) {
      writer_.write_run(dirty_, newest_, stock_.size() / 8);
    } else {
      break;
    }
  }
  if (stock_.spare() >= target) stock_.expected = 0;
}

}  // namespace ikada::storage
