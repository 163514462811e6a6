#include "base/aligned_buffer.h"

#include <sys/mman.h>

#include <cerrno>

#include "base/assert.h"
#include "base/error.h"
#include "base/limits.h"

namespace ikada {

AlignedBuffer::AlignedBuffer(size_t size) {
  void* memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) {
    throw Fatal("cannot reserve " + std::to_string(size) +
                " bytes of memory: " + errno_text(errno));
  }
  // Only advice: huge pages spare TLB misses, and the buffer works without them.
  if (size >= 4 * kMiB) madvise(memory, size, MADV_HUGEPAGE);
  memory_ = {static_cast<char*>(memory), Unmap{size}};
}

MutableBytes AlignedBuffer::slice(size_t offset, size_t size) const {
  IKADA_ASSERT(offset + size <= this->size());
  return {data() + offset, size};
}

void AlignedBuffer::give_back(size_t offset, size_t size) const {
  madvise(slice(offset, size).data(), size, MADV_DONTNEED);
}

void AlignedBuffer::Unmap::operator()(char* memory) const { munmap(memory, size); }

}  // namespace ikada
