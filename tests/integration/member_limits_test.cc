// `member add` says no before the operator has set a machine up in vain.

#include "tests/integration/fixture.h"

namespace ikada::tests {
namespace {

class MemberLimits : public ClusterTest {
 protected:
  Command add(uint32_t id) const { return {"add", to_string(address({id}))}; }
};

TEST_F(MemberLimits, OneMemberTooManyIsRefusedBeforeItsFolderIsWritten) {
  launch(1);
  for (uint32_t id = 2; id <= kMaxMembers; ++id) {
    ASSERT_THAT(admit({id}, add(id) + Command{"--learner"}), succeeds());
  }
  EXPECT_THAT(ikada(Command{"member"} + add(kMaxMembers + 1) + Command{"--learner"}),
              exits(2, "at most 18 voters and learners"));
  EXPECT_FALSE(exists(folder({kMaxMembers + 1})));
}

TEST_F(MemberLimits, AFolderThatIsLeftFromAMistypedAddressIsExplained) {
  launch(1);
  EXPECT_THAT(ikada(Command{"member"} + add(9) + Command{"--timeout", "1"}), exits(3, "in time"));
  EXPECT_THAT(ikada(Command{"member"} + add(2)),
              exits(2, "node2 holds a node for " + to_string(address({9}))));
}

}  // namespace
}  // namespace ikada::tests
