#include "bench/plan.h"

#include <algorithm>

namespace ikada::bench {
namespace {

constexpr double kSaturated = 0.9;
constexpr double kTolerableDelayShare = 0.25;

}  // namespace

void Tally::add(const Tally& other) {
  acknowledged.add(other.acknowledged);
  conflicts += other.conflicts;
  errors += other.errors;
  wrong_reads += other.wrong_reads;
  start_delays += other.start_delays;
}

void Outcome::add(const Outcome& other) {
  tally.add(other.tally);
  per_second.resize(std::max(per_second.size(), other.per_second.size()));
  for (size_t i = 0; i < other.per_second.size(); ++i) per_second[i] += other.per_second[i];
  unsent += other.unsent;
  elapsed = std::max(elapsed, other.elapsed);
  cpu += other.cpu;
  busy = std::max(busy, other.busy);
  if (first_error.ok()) first_error = other.first_error;
}

double Outcome::per_s() const {
  return static_cast<double>(tally.acknowledged.count()) / Seconds(elapsed).count();
}

// An open loop at a high rate never waits either, but does no harm as long as it is on time.
bool Outcome::generator_is_bottleneck(const Plan& plan) const {
  return busy > kSaturated &&
         (!plan.rate || tally.start_delays > kTolerableDelayShare * tally.acknowledged.total());
}

}  // namespace ikada::bench
