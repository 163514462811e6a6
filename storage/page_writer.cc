#include "storage/page_writer.h"

#include "storage/prefetch.h"

namespace ikada::storage {

void PageWriter::write_run(FrameList& dirty, Generation newest, size_t max_pages) {
  Write& write = writes_.push();
  write.frames.clear();
  std::array<Bytes, kMaxRunPages> pieces;
  const PageId first = dirty.front().ref.page;
  size_t count = 0;
  for (; count < std::min(max_pages, kMaxRunPages) && !dirty.empty(); ++count, dirty.pop_front()) {
    Frame& frame = dirty.front();
    if (frame.ref.page != first + count || frame.ref.generation > newest) break;
    frame.state = Frame::State::kWriting;
    allocator_.set_writing(frame.ref.page, true);
    pieces[count] = {frame.page, kPageBytes};
    write.frames.push_back(&frame);
  }
  IKADA_ASSERT(count > 0);
  // Frames lie scattered, so the processor would wait at the start of each.
  for (size_t i = 0; i < count; ++i) {
    if (i + 1 < count) prefetch(write.frames[i + 1]->page, kPageBytes / kCacheLineBytes);
    stamp_checksum({write.frames[i]->page, kPageBytes});
  }
  pages_in_flight_ += count;
  file_.write(write.io, file_offset_of(first), {pieces.data(), count}, Durability::kCached);
}

}  // namespace ikada::storage
