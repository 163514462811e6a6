#include "cli/progress.h"

#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "cli/text.h"

namespace ikada::cli {
namespace {

constexpr Duration kDrawingInterval = 100ms;
constexpr uint64_t kBarColumns = 30;
constexpr const char* kWipeLine = "\r\x1b[K";

}  // namespace

Progress::Progress(bool wanted, std::optional<uint64_t> total_bytes)
    : visible_(wanted && isatty(STDERR_FILENO) != 0), total_bytes_(total_bytes) {}

Progress::~Progress() {
  if (visible_) std::fputs(kWipeLine, stderr);
}

void Progress::show(uint64_t rows, uint64_t bytes) {
  if (!visible_ || Instant::clock::now() < next_drawing_) return;
  next_drawing_ = Instant::clock::now() + kDrawingInterval;

  std::string line = kWipeLine;
  if (total_bytes_ > 0U) {
    const uint64_t percent = std::min(bytes, *total_bytes_) * 100 / *total_bytes_;
    const std::string bar(percent * kBarColumns / 100, '#');
    line += fmt::format("[{:{}}] {:3}%  ", bar, kBarColumns, percent);
  }
  std::fputs((line + counted(rows, "row")).c_str(), stderr);
}

}  // namespace ikada::cli
