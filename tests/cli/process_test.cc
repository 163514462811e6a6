#include <csignal>

#include "tests/cli/program.h"

namespace ikada::tests {
namespace {

TEST(Process, HearsASigtermThatComesBeforeItsProgramRuns) {
  const auto before = std::signal(SIGTERM, [](int) {});
  for (int child = 0; child < 20; ++child) {
    cli::Process sleeper({"sleep", "infinity"});
    sleeper.signal(SIGTERM);
    ASSERT_EQ(sleeper.wait(kPatience), 128 + SIGTERM);
  }
  std::signal(SIGTERM, before);
}

}  // namespace
}  // namespace ikada::tests
