#pragma once

#include <span>
#include <string>

#include "bench/latencies.h"

namespace ikada::bench {

struct PlotPoint {
  double per_s;
  Latencies::Summary latency;
};

// An SVG picture of latency, on a logarithmic scale, against throughput. The points are joined in
// the order given. Those at which nothing was acknowledged are left out.
std::string plot(const std::string& title, std::span<const PlotPoint> points);

}  // namespace ikada::bench
