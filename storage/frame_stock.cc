#include "storage/frame_stock.h"

#include <algorithm>
#include <bit>
#include <span>
#include <utility>

#include "base/assert.h"

namespace ikada::storage {
namespace {

using enum Frame::State;

constexpr size_t kTouchesPerTurn = 8;

}  // namespace

FrameStock::FrameStock(size_t frames)
    : pages_(frames * kPageBytes),
      index_memory_(frames * (kBytesPerFrame - kPageBytes)),
      frames_(frames, &index_),
      buckets_(std::bit_ceil(frames), &index_),
      table_(Table::bucket_traits(buckets_.data(), buckets_.size())) {
  for (Frame& frame : frames_) {
    frame.page = page_of(frame);
    free_.push_back(frame);
  }
}

bool FrameStock::evict_for(size_t free_frames) {
  if (spare() < free_frames) return false;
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

Frame& FrameStock::take() {
  IKADA_ASSERT(!free_.empty());
  Frame& frame = free_.front();
  free_.pop_front();
  frame.referenced = frame.retired = false;
  touched_ = std::max<size_t>(touched_, &frame - frames_.data() + 1);
  return frame;
}

void FrameStock::name(Frame& frame, const BufferPool* owner, PageRef ref) {
  frame.owner = owner;
  frame.ref = ref;
  table_.insert(frame);
}

void FrameStock::drop(Frame& frame) {
  table_.erase(table_.iterator_to(frame));
  frame.state = kFree;
  free_.push_front(frame);
}

void FrameStock::drop_clean(Frame& frame) {
  clean_.erase(FrameList::s_iterator_to(frame));
  drop(frame);
}

void FrameStock::drop_all_of(const BufferPool* owner) {
  for (Frame& frame : std::span(frames_).first(touched_)) {
    if (frame.owner != owner || frame.state == kFree) continue;
    if (frame.state == kClean || frame.state == kDamaged) {
      drop_clean(frame);
    } else {
      drop(frame);
    }
  }
  ++events;
}

void FrameStock::touch_ahead(size_t wanted) {
  for (size_t n = 0; n < kTouchesPerTurn && touched_ < frames_.size(); ++n) {
    if (free_.size() - (frames_.size() - touched_) >= wanted) return;
    *frames_[touched_++].page = 0;
  }
}

}  // namespace ikada::storage
