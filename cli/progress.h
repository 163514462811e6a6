#pragma once

#include <cstdint>
#include <optional>

#include "base/time.h"

namespace ikada::cli {

// One line on standard error, if that is a terminal, which is redrawn as rows go by and wiped at
// the end. It has a bar if the amount of work is known.
class Progress {
 public:
  explicit Progress(bool wanted, std::optional<uint64_t> total_bytes = {});
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void show(uint64_t rows, uint64_t bytes = 0);

 private:
  bool visible_;
  std::optional<uint64_t> total_bytes_;
  Instant next_drawing_;
};

}  // namespace ikada::cli
