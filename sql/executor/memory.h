#pragma once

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
    limit_bytes(total_, kMaxQueryBytes, "the statement's memory", state::kOutOfMemory);
  }

  void remove(size_t bytes) {
    own_ -= bytes + kBytesPerElement;
    total_ -= bytes + kBytesPerElement;
  }

 private:
  static constexpr size_t kBytesPerElement = 128;  // its place there, and the room that is spare

  size_t& total_;
  size_t own_ = 0;
};

}  // namespace ikada::sql
