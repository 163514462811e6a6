#include "dataplane/dpdk/captured_log.h"

#include <rte_log.h>

#include <sstream>

namespace ikada::dpdk {

// The last byte is held back, so that a full buffer still ends in a zero.
CapturedLog::CapturedLog() : stream_(fmemopen(buffer_.data(), buffer_.size() - 1, "w")) {
  rte_openlog_stream(stream_);
}

CapturedLog::~CapturedLog() {
  rte_openlog_stream(stderr);
  if (stream_ != nullptr) std::fclose(stream_);
}

std::string CapturedLog::text() const {
  std::istringstream lines(buffer_.data());
  std::string text;
  for (std::string line; std::getline(lines, line);) text += "\n  " + line;
  return text;
}

}  // namespace ikada::dpdk
