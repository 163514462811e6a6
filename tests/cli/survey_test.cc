#include "cli/survey.h"

#include <gmock/gmock.h>

#include "cli/comparison.h"
#include "cli/diagnosis.h"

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

TEST(Diagnosis, NamesEachKindOfProblemOnce) {
  Survey::Answers all = answers(std::vector(7, kVoter), {1, 2, 3, 4, 5, 6, 7});
  const auto problems = [&] {
    const Survey survey(all);
    return problems_in(survey, survey.membership().members);
  };
  protocol::ReplicaStatus& leader = all[address_of(1)];
  leader.commit = leader.applied = Index{2 * kFarBehind};
  for (uint32_t id = 2; id <= 7; ++id) leader.followers.push_back({{id}, leader.commit, true});
  EXPECT_THAT(problems(), testing::IsEmpty());

  all.erase(address_of(2));
  all[address_of(3)].incarnation = {99};
  all[address_of(4)].condition = protocol::Condition::kDiskFull;
  all[address_of(4)].detail = "no room in a\nb";
  leader.followers[3].live = false;
  leader.followers[4].match = Index{kFarBehind};
  all[address_of(6)].commit = Index{1};
  all[address_of(7)].setup.version = "9.0";
  using testing::HasSubstr;
  EXPECT_THAT(problems(), testing::ElementsAre(
                              HasSubstr("2 does not answer at 0.0.0.2:7400, although the leader"),
                              HasSubstr("run `ikada member replace 3`"),
                              HasSubstr("4 has a full disk: no room in a\\nb; add space"),
                              HasSubstr("5 is up, but the leader does not hear"),
                              "Node 6 is 100001 entries behind.", HasSubstr("and 9.0")));
}

TEST(Diagnosis, ANewLeaderDoesNotTakeAFollowerThatItHasNotHeardForEmpty) {
  Survey::Answers all = answers({kVoter, kVoter, kVoter}, {1, 2});
  all[address_of(1)].commit = Index{50};
  all[address_of(1)].followers = {{.node = {2}}, {.node = {3}}};
  all[address_of(2)].applied = Index{47};
  const Survey survey(all);
  EXPECT_EQ(entries_behind(survey, survey.membership().members[1]), 3U);
  EXPECT_FALSE(entries_behind(survey, survey.membership().members[2]));
}

TEST(Diagnosis, AReplicaIsReadyAsAMemberThatHasALeaderAndHasReplayedItsLog) {
  protocol::ReplicaStatus status = answers({kVoter}, {1}).at(address_of(1));
  EXPECT_EQ(why_not_ready(status), "knows of no leader");
  status.leader = {1};
  status.commit = Index{kFarBehind + 1};
  EXPECT_EQ(why_not_ready(status), "has 100001 entries to apply");
  status.applied = Index{1};
  status.condition = protocol::Condition::kDiskFull;
  EXPECT_EQ(why_not_ready(status), "");
  status.node = {2};
  EXPECT_EQ(why_not_ready(status), "is not a member");
  status.condition = protocol::Condition::kDiskStalled;
  EXPECT_EQ(why_not_ready(status), "has a stalled disk");
}

}  // namespace
}  // namespace ikada::cli
