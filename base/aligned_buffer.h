#pragma once

#include <memory>

#include "base/bytes.h"

namespace ikada {

// Zeroed memory that is aligned for direct I/O. It becomes resident only as it is touched.
class AlignedBuffer {
 public:
  AlignedBuffer() = default;
  explicit AlignedBuffer(size_t size);

  char* data() const { return memory_.get(); }
  size_t size() const { return memory_ ? memory_.get_deleter().size : 0; }
  MutableBytes all() const { return {data(), size()}; }
  MutableBytes slice(size_t offset, size_t size) const;

  // Frees the memory behind whole pages, which then read as zeros.
  void give_back(size_t offset, size_t size) const;

 private:
  struct Unmap {
    size_t size;
    void operator()(char* memory) const;
  };

  std::unique_ptr<char, Unmap> memory_;
};

}  // namespace ikada
