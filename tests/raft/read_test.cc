#include <gtest/gtest.h>

#include "tests/raft/group.h"

namespace ikada::raft {
namespace {

constexpr Timing kLeases{.leader_leases = true};

struct Reader {
  Reader(Group& group, uint32_t id, Duration clock_lag = {})
      : raft(group[id].raft()), ticket(raft.request_read(group.now() - clock_lag)) {}

  // The index that the read must wait for, once that is known.
  std::optional<uint64_t> index() const {
    const ReadGrant grant = raft.read_grant();
    return ticket <= grant.ticket ? std::optional(grant.index.value) : std::nullopt;
  }

  Raft& raft;
  uint64_t ticket;
};

TEST(Reads, AreGrantedTheCommitIndexOnAnyReplicaWithoutAnEntry) {
  Group group(3);
  ASSERT_TRUE(group.elect(1));
  const uint64_t index = group.propose(1);
  for (const uint32_t id : {1, 2}) {
    const Reader read(group, id);
    EXPECT_FALSE(read.index());
    group.settle();
    EXPECT_EQ(read.index(), index);
    EXPECT_EQ(group[id].commit(), index);
  }
  EXPECT_EQ(group[1].terms().size(), index);
}

TEST(Reads, WaitOnANewLeaderUntilItHasCommittedInItsOwnTerm) {
  Group group(3);
  ASSERT_TRUE(group.elect(1));
  const uint64_t acknowledged = group.propose(1);
  group.crash(1);
  group.drops = [](const Letter& letter) {
    return letter.is<Append>() && !std::get<Append>(letter.message()).entries.bytes.empty();
  };
  ASSERT_TRUE(group.elect(2));
  ASSERT_LT(group[2].commit(), acknowledged);
  const Reader read(group, 2);
  group.run_for(100ms);
  EXPECT_FALSE(read.index());
  group.drops = nullptr;
  group.run_for(100ms);
  EXPECT_GT(read.index(), acknowledged);
}

TEST(Reads, AreNotConfirmedByRepliesToEarlierRounds) {
  for (const uint32_t reader : {1, 2}) {
    Group group(5);
    ASSERT_TRUE(group.elect(1));
    const Reader earlier(group, reader);
    group.settle();
    ASSERT_TRUE(earlier.index());
    const std::vector<Letter> duplicates = group.sent;
    group.freeze(1);
    group.keep_together({1, 2});
    ASSERT_TRUE(group.elect(3));
    group.propose(3);

    group.thaw(1);
    group.run_for(40ms);
    const Reader read(group, reader);
    group.settle();
    for (const Letter& letter : duplicates) {
      if (letter.to <= 2) group.deliver(letter);
    }
    group.settle();
    EXPECT_FALSE(read.index());
  }
}

TEST(Reads, TrustNoClockByDefault) {
  Group group(3);
  ASSERT_TRUE(group.elect(1));
  const Instant frozen_at = group.now();
  group.freeze(1);
  group.isolate(1);
  ASSERT_TRUE(group.elect(2));
  group.propose(2);
  group.thaw(1);
  const Reader read(group, 1, group.now() - frozen_at);
  group.settle();
  ASSERT_TRUE(group[1].leads());
  EXPECT_FALSE(read.index());
}

TEST(Leases, GrantAReadAtOnceAndRunOutBeforeAnotherLeaderCanBeElected) {
  Group group(3, kLeases);
  ASSERT_TRUE(group.elect(1));
  EXPECT_EQ(Reader(group, 1).index(), 1);
  group.isolate(1);
  group.run_for(kLeases.election_min - 10ms);
  ASSERT_TRUE(group[1].leads());
  EXPECT_FALSE(Reader(group, 1).index());
}

TEST(Leases, AreGivenUpInATransferAndDoNotHoldItUp) {
  Group group(3, kLeases);
  ASSERT_TRUE(group.elect(1));
  group.let_all_campaign();
  ASSERT_TRUE(group[1].raft().leading()->transfer_to(NodeId{2}));
  group.cut(2, 1);
  group.cut(3, 1);
  group.settle();
  ASSERT_TRUE(group[1].leads() && group[2].leads());
  EXPECT_FALSE(Reader(group, 1).index());
}

}  // namespace
}  // namespace ikada::raft
