#pragma once

#include "tests/faults/ballast.h"
#include "tests/faults/nemesis.h"
#include "tests/faults/operator.h"

namespace ikada::faults {

// One cluster's life, in rounds: load, faults and a change of members for some seconds, then calm,
// and then every check. Each round has new keys, which keeps the checkers' searches short.
// Whatever goes wrong is thrown.
class Rounds {
 public:
  Rounds(Testbed& testbed, Story& story, uint64_t seed);

  void play(uint64_t round);

  // Checks all that is left of all rounds, and that each kind of load has had its successes.
  void conclude();

 private:
  void rage();
  void heal();
  void audit_ballast() const;
  void keep(Ballast::Receipts receipts);
  Client client_in(uint32_t keyspace) const;
  void erase(uint32_t keyspace) const;

  Testbed& testbed_;
  Story& story_;
  Random random_;
  Nemesis nemesis_;
  Operator operator_;
  std::string sql_url_;
  std::deque<Ballast::Receipts> ballast_;
};

}  // namespace ikada::faults
