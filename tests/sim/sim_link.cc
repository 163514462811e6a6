#include "tests/sim/sim_link.h"

namespace ikada::sim {

link::Entropy seeded_entropy(uint64_t seed) {
  return [seed, draws = uint64_t{0}]() mutable {
    ++draws;
    return link::sha256({bytes_of(seed), bytes_of(draws)});
  };
}

link::LinkOptions link_options(Authority role, Address self, uint64_t seed) {
  static const link::Keyring kKeys = link::new_keyring(seeded_entropy(0));
  return {.cluster = kClusterId,
          .keys = kKeys,
          .role = role,
          .self = self,
          .entropy = seeded_entropy(seed)};
}

}  // namespace ikada::sim
