#include "cli/survey.h"

#include <gtest/gtest.h>

#include "cli/comparison.h"

namespace ikada::cli {
namespace {

using enum Seat;

Address address_of(uint32_t id) { return {id, 7400}; }

// Node 1 leads. `up` lists the nodes that answer.
Survey::Answers answers(const std::vector<Seat>& seats, const std::vector<uint32_t>& up) {
  Membership membership;
  for (uint32_t id = 1; id <= seats.size(); ++id) {
    membership.members.push_back({{id}, address_of(id), {id}, seats[id - 1]});
  }
  Survey::Answers all;
  for (const uint32_t id : up) {
    all[address_of(id)] = {.node = {id}, .incarnation = {id}, .membership = membership};
  }
  all[address_of(1)].role = protocol::Role::kLeader;
  return all;
}

size_t tolerated(const std::vector<Seat>& seats, const std::vector<uint32_t>& up) {
  return Survey(answers(seats, up)).tolerated_failures();
}

TEST(Survey, CountsTheVotersToSpare) {
  EXPECT_EQ(tolerated({kVoter}, {1}), 0U);
  EXPECT_EQ(tolerated({kVoter, kVoter, kVoter}, {1, 2, 3}), 1U);
  EXPECT_EQ(tolerated({kVoter, kVoter, kVoter, kVoter}, {1, 2, 3, 4}), 1U);
  EXPECT_EQ(tolerated({kVoter, kVoter, kVoter, kLearner}, {1, 2, 4}), 0U);
  EXPECT_EQ(tolerated({kVoter, kVoter, kVoter}, {1}), 0U);
}

TEST(Survey, AJointMembershipIsAsWeakAsItsWeakerHalf) {
  EXPECT_EQ(tolerated({kVoter, kVoter, kOutgoing, kIncoming}, {1, 2, 4}), 0U);
  EXPECT_EQ(tolerated({kVoter, kVoter, kOutgoing, kIncoming}, {1, 2, 3, 4}), 1U);
}

TEST(Survey, AWipedNodeDoesNotPassForTheMemberThatItWas) {
  Survey::Answers all = answers({kVoter, kVoter, kVoter}, {1, 2, 3});
  all[address_of(3)].incarnation = {99};
  const Survey survey(all);
  EXPECT_EQ(survey.of(survey.membership().members[2]), nullptr);
  EXPECT_EQ(survey.tolerated_failures(), 0U);
}

TEST(Survey, BelievesTheLeaderOfTheLatestTerm) {
  Survey::Answers all = answers({kVoter, kVoter, kVoter}, {1, 2, 3});
  all[address_of(2)].role = protocol::Role::kLeader;
  all[address_of(2)].term = {1};
  EXPECT_EQ(Survey(all).leader().node, NodeId{2});
}

TEST(Comparison, ADifferenceCountsEvenIfAReplicaIsMissing) {
  const protocol::Digest digest{.hash = 1};
  Comparison comparison{{{{1}, std::nullopt}, {{2}, digest}, {{3}, digest}}};
  EXPECT_FALSE(comparison.complete());
  EXPECT_FALSE(comparison.differs());
  comparison.digests[{3}]->hash = 2;
  EXPECT_TRUE(comparison.differs());
}

}  // namespace
}  // namespace ikada::cli
