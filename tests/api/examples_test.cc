#include "tests/api/one_node.h"

namespace ikada::tests {
namespace {

class Examples : public OneNode {
 protected:
  Command example(const std::string& name, const Command& arguments = {}) const {
    return built("examples/" + name) + Command{config()} + arguments;
  }
  Ended run(const std::string& name, const Command& arguments = {}) const {
    return Program(example(name, arguments)).finish();
  }
};

TEST_F(Examples, TheCounterCountsEachVisitOnce) {
  EXPECT_THAT(run("counter", {"first"}), prints("visit number 1\n"));
  EXPECT_THAT(run("counter", {"second"}), prints("visit number 2\n"));
  EXPECT_THAT(run("counter", {"first"}), prints("visit number 1\n"));
}

TEST_F(Examples, RivalTransfersNeverOverdraw) {
  ASSERT_THAT(ikada({"put", "account/ann", "100"}), succeeds());
  std::list<Program> rivals;
  for (int i = 0; i < 6; ++i) rivals.emplace_back(example("bank_transfer", {"ann", "bob", "30"}));
  for (Program& rival : rivals) {
    EXPECT_THAT(rival.finish(), AnyOf(prints("ann paid bob 30\n"), exits(1, "too little money")));
  }
  EXPECT_THAT(ikada({"scan"}), prints("account/ann\t10\naccount/bob\t90\n"));
}

TEST_F(Examples, TheQueueGivesOutEachJobOnceAndInOrder) {
  for (const char* job : {"a", "b", "c", "d"}) {
    ASSERT_THAT(run("work_queue", {"push", job}), succeeds());
  }
  EXPECT_THAT(run("work_queue", {"take", "ann"}), prints("a\n"));
  std::list<Program> workers;
  for (int i = 0; i < 4; ++i) workers.emplace_back(example("work_queue", {"take", "bob"}));
  std::vector<std::string> taken;
  for (Program& worker : workers) taken.push_back(worker.finish().output);
  EXPECT_THAT(taken, testing::UnorderedElementsAre("b\n", "c\n", "d\n", ""));
}

TEST_F(Examples, TheLockFencesOffItsOldHolder) {
  EXPECT_THAT(run("fenced_lock"), prints("ann has the lock\nbob must wait\nbob has the lock\n"
                                         "ann was fenced off\nbob wrote the report\n"));
  EXPECT_THAT(ikada({"scan"}), prints("report\tby bob\n"));
}

}  // namespace
}  // namespace ikada::tests
