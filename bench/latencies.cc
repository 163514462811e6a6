#include "bench/latencies.h"

#include <algorithm>
#include <boost/histogram/axis/regular.hpp>
#include <utility>
#include <vector>

namespace ikada::bench {
namespace {

namespace axis = boost::histogram::axis;

constexpr double kMinMicroseconds = 0.1;
constexpr double kMaxMicroseconds = 1e11;
constexpr int kBins = 2'800;  // each 1% wider than the one before

}  // namespace

struct Latencies::Histogram {
  double percentile(double fraction) const {
    int bin = 0;
    const double wanted = fraction * static_cast<double>(count);
    for (uint64_t seen = counts[0]; static_cast<double>(seen) < wanted;) seen += counts[++bin];
    return bins.bin(bin).center();
  }

  axis::regular<double, axis::transform::log> bins{kBins, kMinMicroseconds, kMaxMicroseconds};
  std::vector<uint64_t> counts = std::vector<uint64_t>(kBins);
  uint64_t count = 0;
  double total_us = 0;
};

Latencies::Latencies() : histogram_(std::make_unique<Histogram>()) {}
Latencies::~Latencies() = default;

void Latencies::end_run() {
  const double microseconds = std::chrono::duration<double, std::micro>(run_latency_).count();
  const uint64_t length = std::exchange(run_length_, 0);
  histogram_->counts[std::clamp(histogram_->bins.index(microseconds), 0, kBins - 1)] += length;
  histogram_->count += length;
  histogram_->total_us += microseconds * static_cast<double>(length);
}

Latencies::Summary Latencies::summarize() {
  end_run();
  const Histogram& all = *histogram_;
  if (all.count == 0) return {};
  return {all.count, all.total_us / static_cast<double>(all.count), all.percentile(0.5),
          all.percentile(0.99), all.percentile(0.999)};
}

}  // namespace ikada::bench
