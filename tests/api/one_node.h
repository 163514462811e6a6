#pragma once

#include "tests/integration/fixture.h"

namespace ikada::tests {

// What these tests look at does not depend on replication.
class OneNode : public ClusterTest {
 protected:
  void SetUp() override {
    launch(1);
    write_file(config(),
               "timeout_ms = " + std::to_string(kPatience / 2ms) + '\n' + read_file(config()));
  }
};

}  // namespace ikada::tests
