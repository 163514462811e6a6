#include "bench/latencies.h"

#include <algorithm>
#include <boost/histogram/axis/regular.hpp>

namespace ikada::bench {
namespace {

constexpr double kMinMicroseconds = 0.1;
constexpr double kMaxMicroseconds = 1e11;

}  // namespace

const auto& Latencies::axis() {
  namespace axes = boost::histogram::axis;
  static const axes::regular<double, axes::transform::log> kAxis(kBins, kMinMicroseconds,
                                                                 kMaxMicroseconds);
  return kAxis;
}

int Latencies::bin_of(Duration latency) {
  return std::clamp(axis().index(Microseconds(latency).count()), 0, kBins - 1);
}

void Latencies::add(const Latencies& other) {
  std::ranges::transform(counts_, other.counts_, counts_.begin(), std::plus());
  count_ += other.count_;
  total_ += other.total_;
}

double Latencies::percentile(double fraction) const {
  int bin = 0;
  const double wanted = fraction * static_cast<double>(count_);
  for (uint64_t seen = counts_[0]; static_cast<double>(seen) < wanted;) seen += counts_[++bin];
  return axis().bin(bin).center();
}

Latencies::Summary Latencies::summarize() const {
  if (count_ == 0) return {};
  return {count_, total().count() / static_cast<double>(count_), percentile(0.5), percentile(0.99),
          percentile(0.999)};
}

}  // namespace ikada::bench
