#pragma once

#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <span>
#include <utility>

#include "base/time.h"

namespace ikada {

// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (valid()) close(number_);
  }

  bool valid() const { return number_ >= 0; }
  int get() const { return number_; }

 private:
  int number_;
};

// Sleeps until one of `waits` is ready, a signal arrives or `patience` runs out.
inline void sleep_on(std::span<pollfd> waits, Duration patience) {
  const auto ns = std::max(patience, Duration::zero()).count();
  const timespec timeout{ns / std::nano::den, ns % std::nano::den};
  ppoll(waits.data(), waits.size(), &timeout, nullptr);
}

}  // namespace ikada
