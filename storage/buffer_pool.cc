#include "storage/buffer_pool.h"

#include <algorithm>

#include "storage/page_check.h"

namespace ikada::storage {
namespace {

using enum Frame::State;

constexpr size_t kMaxLoads = 256;
constexpr size_t kTouchesPerTurn = 8;

// The share of frames that is kept clean or free, so that a read seldom waits for a write.
constexpr size_t kSpareShare = 4;

}  // namespace

BufferPool::BufferPool(File& file, Allocator& allocator, size_t frames, Generation first_generation)
    : file_(file),
      allocator_(allocator),
      pages_(frames * kPageBytes),
      index_memory_(frames * (kBytesPerFrame - kPageBytes)),
      frames_(frames, &index_),
      buckets_(std::bit_ceil(frames), &index_),
      table_(Table::bucket_traits(buckets_.data(), buckets_.size())),
      loads_(std::min(kMaxLoads, frames / 8)),
      writer_(file, allocator),
      newest_(first_generation),
      frozen_through_(first_generation) {
  for (Frame& frame : frames_) {
    frame.page = page_of(frame);
    free_.push_back(frame);
  }
}

Frame* BufferPool::miss(PageRef ref, const Frame* known) {
  // Raised only now: a page that was freed while it was being read may rightly hold other bytes.
  if (known != nullptr && known->state == kDamaged) throw file_.damage_at(file_offset_of(ref.page));
  if (known != nullptr || reads_are_saturated() || !evict_for(1)) return nullptr;

  Frame& frame = take_free();
  frame.ref = ref;
  frame.state = kLoading;
  table_.insert(frame);
  Load& load = *std::ranges::find(loads_, nullptr, &Load::frame);
  load.frame = &frame;
  ++loads_in_flight_;
  ++counts_.pages_read;
  file_.read(load.io, file_offset_of(ref.page), {frame.page, kPageBytes});
  return nullptr;
}

bool BufferPool::evict_for(size_t free_frames) {
  if (free_.size() + clean_.size() < free_frames) return false;
  while (free_.size() < free_frames) {
    Frame& oldest = clean_.front();
    clean_.pop_front();
    if (std::exchange(oldest.referenced, false)) {
      clean_.push_back(oldest);
    } else {
      drop(oldest);
    }
  }
  return true;
}

Frame& BufferPool::take_free() {
  IKADA_ASSERT(!free_.empty());
  Frame& frame = free_.front();
  free_.pop_front();
  frame.referenced = frame.retired = false;
  touched_ = std::max<size_t>(touched_, &frame - frames_.data() + 1);
  return frame;
}

// Takes a frame that is on no list.
void BufferPool::drop(Frame& frame) {
  table_.erase(table_.iterator_to(frame));
  frame.state = kFree;
  free_.push_front(frame);
}

void BufferPool::begin_version(Frame& frame) {
  frame.ref = allocate();
  store(frame.page + offsetof(PageHeader, self), frame.ref);
  frame.state = kDirty;
  table_.insert(frame);
  dirty_.push_back(frame);
}

Frame& BufferPool::create(PageKind kind) {
  Frame& frame = take_free();
  std::memset(frame.page, 0, kPageBytes);
  store(frame.page, PageHeader{.kind = kind});
  begin_version(frame);
  return frame;
}

Frame& BufferPool::make_mutable(Frame& frame) {
  IKADA_ASSERT(!is_mutable(frame));
  // A clean frame is freed to the front of the list, and so is taken straight back with no copy.
  free(frame.ref);
  Frame& next = take_free();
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
    clean_.erase(FrameList::s_iterator_to(*frame));
    drop(*frame);
  } else if (is_mutable(*frame)) {
    dirty_.erase(FrameList::s_iterator_to(*frame));
    drop(*frame);
  } else {
    frame->retired = true;
  }
}

void BufferPool::discard_dirty() {
  dirty_.clear_and_dispose([&](Frame* frame) { drop(*frame); });
}

bool BufferPool::frozen_pages_are_written() const {
  return (dirty_.empty() || is_mutable(dirty_.front())) &&
         writer_.finished_through(frozen_through_);
}

void BufferPool::settle(Frame& frame, Frame::State state) {
  ++events_;
  if (frame.retired) return drop(frame);
  frame.state = state;
  clean_.push_back(frame);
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
  if (!frozen_pages_are_written()) return;
  for (size_t n = 0; n < kTouchesPerTurn && touched_ < frames_.size(); ++n) {
    if (free_.size() - (frames_.size() - touched_) >= dirty_.size()) return;
    *frames_[touched_++].page = 0;
  }
}

void BufferPool::write_back() {
  const size_t target = frames_.size() / kSpareShare + expected_;
  while (!dirty_.empty() && writer_.has_room()) {
    const size_t spare = free_.size() + clean_.size() + writer_.pages_in_flight();
    if (!is_mutable(dirty_.front())) {
      writer_.write_run(dirty_, frozen_through_, SIZE_MAX);
    } else if (spare < target) {
      writer_.write_run(dirty_, newest_, frames_.size() / 8);
    } else {
      break;
    }
  }
  if (free_.size() + clean_.size() >= target) expected_ = 0;
}

}  // namespace ikada::storage
