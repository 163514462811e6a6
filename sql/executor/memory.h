#pragma once

#include "sql/error.h"
#include "sql/limits.h"

namespace ikada::sql {

// A share of what one statement may hold in memory, given back at the end of its life.
class Reservation {
 public:
  explicit Reservation(size_t& statement_bytes) : total_(statement_bytes) {}
  Reservation(const Reservation&) = delete;
  ~Reservation() { total_ -= own_; }

  // For one element of a container.
  void add(size_t bytes) {
    own_ += bytes + kBytesPerElement;
    total_ += bytes + kBytesPerElement;
    static_assert(kMaxQueryBytes == 256 * kMiB);
    if (total_ > kMaxQueryBytes)
      throw Error(state::kOutOfMemory, "the statement needs more memory than the limit of 256 MiB");
  }

  void remove(size_t bytes) {
    own_ -= bytes + kBytesPerElement;
    total_ -= bytes + kBytesPerElement;
  }

 private:
  static constexpr size_t kBytesPerElement = 64;

  size_t& total_;
  size_t own_ = 0;
};

}  // namespace ikada::sql
