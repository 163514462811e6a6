#pragma once

#include <array>
#include <cstdio>
#include <string>

namespace ikada::dpdk {

// While it lives, DPDK's log is kept off the terminal, to be shown if set-up fails.
class CapturedLog {
 public:
  CapturedLog();
  CapturedLog(const CapturedLog&) = delete;
  CapturedLog& operator=(const CapturedLog&) = delete;
  ~CapturedLog();

  // The first lines logged, each indented and preceded by a line break.
  std::string text() const;

 private:
  std::array<char, 4096> buffer_{};
  std::FILE* stream_;
};

}  // namespace ikada::dpdk
