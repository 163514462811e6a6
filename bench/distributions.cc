#include "bench/distributions.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/bytes.h"

namespace ikada::bench {
namespace {

constexpr double kSkew = Zipfian::kSkew;

// YCSB ranks this many items and hashes them onto the keys, so the hottest key's share does not
// depend on how many keys there are.
constexpr uint64_t kScrambledRanks = 10'000'000'000;

constexpr uint64_t kExactTerms = 256;

// The sums of the first 0, 1, 2, ... weights.
const std::array<double, kExactTerms + 1>& exact_zetas() {
  static const auto kZetas = [] {
    std::array<double, kExactTerms + 1> sums{};
    for (size_t n = 1; n < sums.size(); ++n) sums[n] = sums[n - 1] + std::pow(n, -kSkew);
    return sums;
  }();
  return kZetas;
}

// Past the first terms, the midpoint rule is right to one part in a million.
double zeta(uint64_t count) {
  if (count <= kExactTerms) return exact_zetas()[count];
  const auto integral = [](uint64_t to) {
    return std::pow(static_cast<double>(to) + 0.5, 1 - kSkew) / (1 - kSkew);
  };
  return exact_zetas().back() + integral(count) - integral(kExactTerms);
}

uint64_t fnv1a(uint64_t number) {
  uint64_t hash = 0xcbf2'9ce4'8422'2325;
  for (const char byte : bytes_of(number))
    hash = (hash ^ static_cast<uint8_t>(byte)) * 0x100'0000'01b3;
  return hash;
}

}  // namespace

// With two ranks or fewer, eta is meaningless and goes unused.
Zipfian::Zipfian(uint64_t count)
    : count_(count),
      zeta_(zeta(count)),
      eta_((1 - std::pow(2 / static_cast<double>(count), 1 - kSkew)) / (1 - zeta(2) / zeta_)) {}

uint64_t Zipfian::draw(Random& random) const {
  const double uniform = static_cast<double>(random.next() >> 11) * 0x1p-53;
  if (uniform * zeta_ < 1) return 0;
  if (uniform * zeta_ < zeta(2) || count_ == 2) return 1;
  const double fraction = std::pow(eta_ * uniform - eta_ + 1, 1 / (1 - kSkew));
  return std::min(static_cast<uint64_t>(static_cast<double>(count_) * fraction), count_ - 1);
}

KeyChooser::KeyChooser(Distribution distribution)
    : distribution_(distribution), ranks_(kScrambledRanks) {}

uint64_t KeyChooser::draw(Random& random, uint64_t count) {
  if (distribution_ == Distribution::kUniform) return random.below(count);
  if (distribution_ == Distribution::kZipfian) return fnv1a(ranks_.draw(random)) % count;
  if (ranks_.count() != count) ranks_ = Zipfian(count);
  return count - 1 - ranks_.draw(random);
}

}  // namespace ikada::bench
