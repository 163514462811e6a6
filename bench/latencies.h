#pragma once

#include <cstdint>
#include <memory>

#include "base/time.h"

namespace ikada::bench {

// A distribution of latencies in constant space. The mean is exact, and a percentile within 1%.
class Latencies {
 public:
  struct Summary {
    uint64_t count = 0;
    double mean_us = 0;
    double p50_us = 0;
    double p99_us = 0;
    double p999_us = 0;
  };

  Latencies();
  ~Latencies();

  // Operations that travelled together have the same latency, and cost one look-up between them.
  void record(Duration latency) {
    if (latency != run_latency_) end_run();
    run_latency_ = latency;
    ++run_length_;
  }

  Summary summarize();

 private:
  struct Histogram;

  void end_run();

  std::unique_ptr<Histogram> histogram_;
  Duration run_latency_{};
  uint64_t run_length_ = 0;
};

}  // namespace ikada::bench
