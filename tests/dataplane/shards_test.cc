// Many shards on a node: finding them, moving them, and sharing the node among them.

#include <gmock/gmock.h>

#include "base/shard_ids.h"
#include "dataplane/shards/placement.h"
#include "dataplane/worker_options.h"
#include "protocol/sharding.h"
#include "tests/dataplane/scenario.h"
#include "tests/support/seeds.h"

namespace ikada::sim {
namespace {

using namespace protocol;
using dataplane::FileKind;
using dataplane::Leadership;
using testing::HasSubstr;

dataplane::WorkerOptions layout(uint16_t shards, size_t replicas, uint16_t workers = 1) {
  dataplane::WorkerOptions options{
      .replica = small_options(), .replicas = replicas, .count = workers};
  options.replica.shards = shards;
  return options;
}

class Sharded : public Scenario {
 public:
  Sharded(size_t founders, dataplane::WorkerOptions options, uint64_t seed = 1)
      : Scenario(founders, seed, std::move(options)) {
    await_leaders();
  }

  void await_leaders() {
    for (const ShardId shard : shards()) {
      await([&] { return leader(shard) != nullptr && committed(shard) > Index{}; }, "a leader");
    }
    run_for(200ms);
  }

  Index committed(ShardId shard) const { return safety(shard).membership().index; }

  std::string key_in(ShardId shard, int skipped = 0) const {
    for (int number = 0;; ++number) {
      std::string key = "key" + std::to_string(number);
      if (shard_of(key, shards().size()) == shard && skipped-- == 0) return key;
    }
  }

  template <class Reply>
  Reply ask(Address to, ShardId shard, Message message) {
    Caller& caller = callers_.emplace_back(*this, Authority::kAdmin);
    caller.send(to, shard, std::move(message));
    await([&] { return !caller.last_reply().empty(); }, "an answer");
    return std::get<Reply>(decode<Envelope>(caller.last_reply()).value().message);
  }

  ReplicaAdded add_replica(const SimNode& node, ShardId shard, Index based_on) {
    return ask<ReplicaAdded>(node.address_for(shard), shard, AddReplica{1, based_on});
  }

  void change(ShardId shard, const std::vector<Member>& target) {
    for (int attempt = 0; safety(shard).membership().members != target; ++attempt) {
      if (attempt == 50) throw Violation("the membership did not change");
      admin.change_membership(target, shard);
      run_for(100ms);
    }
  }

  void move(ShardId shard, const SimNode& from, const SimNode& to) {
    std::vector<Member> target = admin.members(shard);
    target.push_back(add_replica(to, shard, committed(shard)).learner);
    std::ranges::sort(target, {}, &Member::id);
    change(shard, target);
    std::erase_if(target, [&](const Member& member) { return member.id == from.id(); });
    for (Member& member : target) member.seat = Seat::kVoter;
    change(shard, target);
    await_leaders();
  }

  std::vector<size_t> leaderships() {
    std::vector<size_t> counts;
    for (const SimNode& node : nodes()) {
      counts.push_back(
          std::ranges::count_if(shards(), [&](ShardId shard) { return node.leads(shard); }));
    }
    std::ranges::sort(counts);
    return counts;
  }

  uint64_t elections() const {
    uint64_t total = 0;
    for (const ShardId shard : shards()) total += safety(shard).elections();
    return total;
  }

 private:
  std::list<Caller> callers_;
};

TEST(Shards, ACutFromANodeThatLacksAShardSaysSo) {
  Sharded s(4, layout(4, 3));
  client::Snapshot snapshot;
  const Result cut = s.call([&](client::Core& core, Callback done) {
    return core.cut({}, from(s.nodes().front()), std::move(done), snapshot);
  });
  EXPECT_THAT(std::string(cut.reason), HasSubstr("chosen node"));
}

TEST(Placement, GivesEachShardDistinctNodesAndEachNodeAnEvenShare) {
  for_seeds(200, [](Random& random) {
    std::vector<Member> nodes(random.between(1, 12));
    for (uint32_t n = 0; n < nodes.size(); ++n) nodes[n].id = {n + 1};
    const size_t replicas = random.between(1, std::min(nodes.size(), kMaxVoters));
    const size_t shards = random.between(1, kMaxShards);
    std::vector<size_t> held(nodes.size());
    for (const ShardId shard : shard_ids(shards)) {
      const std::vector<Member> founders = dataplane::founders_of(shard, nodes, replicas);
      ASSERT_EQ(founders.size(), replicas);
      ASSERT_TRUE(check_members(founders));
      for (const Member& founder : founders) ++held[founder.id.value - 1];
    }
    EXPECT_LE(std::ranges::max(held) - std::ranges::min(held), 1U);
  });
}

int sum_of_squares(const std::vector<NodeId>& leaders) {
  int sum = 0;
  for (const NodeId leader : leaders) sum += static_cast<int>(std::ranges::count(leaders, leader));
  return sum;
}

int evenest(const std::vector<Leadership>& shards, std::vector<NodeId>& chosen) {
  if (chosen.size() == shards.size()) return sum_of_squares(chosen);
  int best = INT_MAX;
  for (const NodeId candidate : shards[chosen.size()].candidates) {
    chosen.push_back(candidate);
    best = std::min(best, evenest(shards, chosen));
    chosen.pop_back();
  }
  return best;
}

TEST(Spreading, ComesToRestAsEvenAsTheBestOfAllChoices) {
  for_seeds(300, [](Random& random) {
    std::vector<Leadership> shards(random.between(1, 9));
    for (Leadership& shard : shards) {
      const auto first = static_cast<uint32_t>(random.between(1, 4));
      shard = {{first}, {{first}, {first + static_cast<uint32_t>(random.between(1, 2))}}};
    }
    std::vector<NodeId> plan;
    for (int round = 0; round < 30; ++round) {
      plan = dataplane::spread_leaders(shards);
      for (size_t n = 0; n < shards.size(); ++n) shards[n].leader = plan[n];
    }
    EXPECT_EQ(dataplane::spread_leaders(shards), plan);
    std::vector<NodeId> chosen;
    EXPECT_EQ(sum_of_squares(plan), evenest(shards, chosen));
  });
}

TEST(Shards, EveryNodeLocatesEveryShardAtTheWorkerThatOwnsIt) {
  Sharded s(5, layout(6, 2, 3));
  s.node({2}).kill();
  s.node({2}).workers = 2;
  s.node({2}).start();
  s.run_for(1s);
  s.await_leaders();
  for (const SimNode& node : s.nodes()) {
    for (const ShardId shard : s.shards()) {
      const auto moved = s.ask<Moved>(node.address, shard, Locate{});
      EXPECT_EQ(moved.shards, 6);
      EXPECT_EQ(moved.leader, s.leader(shard)->id());
      EXPECT_EQ(moved.membership.find(moved.leader)->address, s.leader(shard)->address_for(shard));
      EXPECT_EQ(static_cast<bool>(moved.sender),
                node.holds(shard) && node.address_for(shard) == node.address);
    }
  }
}

TEST(Shards, AReplicaMovesAwayAndBackAsAnotherIncarnation) {
  Sharded s(4, layout(2, 3, 2));
  const ShardId shard{0};
  SimNode& home = s.node({1});
  ASSERT_TRUE(s.put(s.key_in(shard), "v").ok());
  const Member old = Operator::as_member(home, Seat::kLearner, shard);
  const Index first = s.committed(shard);
  s.move(shard, home, s.node({4}));
  s.await([&] { return !home.folders.exists({FileKind::kPages, shard}); }, "the deletion");
  home.cut_power();
  home.start();
  EXPECT_FALSE(home.holds(shard));
  EXPECT_FALSE(s.safety(shard).membership().would_admit(old));

  s.move(shard, s.node({2}), home);
  const Incarnation incarnation = home.parts(shard).log.incarnation();
  EXPECT_NE(incarnation, old.incarnation);
  EXPECT_THAT(s.add_replica(home, shard, first).refusal, HasSubstr("has changed"));
  EXPECT_THAT(s.add_replica(home, shard, s.committed(shard)).refusal,
              HasSubstr("a member already"));
  EXPECT_EQ(home.parts(shard).log.incarnation(), incarnation);
  EXPECT_EQ(s.get(s.key_in(shard), from(home)).value, "v");
}

TEST(Shards, AReplicaThatMissesItsChanceToJoinIsRefusedAndDeleted) {
  Sharded s(4, layout(2, 3));
  const ShardId shard{0};
  const Member learner = s.add_replica(s.node({4}), shard, s.committed(shard)).learner;
  EXPECT_EQ(s.add_replica(s.node({4}), shard, s.committed(shard)).learner, learner);
  std::vector<Member> target = s.admin.members(shard);
  target.pop_back();
  s.change(shard, target);
  s.await_leaders();
  target.push_back(learner);
  const ChangeMembership late{1, s.committed(shard), target};
  EXPECT_THAT(s.ask<AdminReply>(s.leader(shard)->address, shard, late).refusal,
              HasSubstr("made for another membership"));
  s.await([&] { return !s.node({4}).holds(shard); }, "the deletion");
}

TEST(Shards, ANodeWithAFullDiskRefusesANewReplicaAndGoesOn) {
  Sharded s(4, layout(4, 3));
  const ShardId shard{0};
  SimNode& newcomer =
      *std::ranges::find_if(s.nodes(), [&](auto& node) { return !node.holds(shard); });
  newcomer.disk.full = true;
  EXPECT_THAT(s.add_replica(newcomer, shard, s.committed(shard)).refusal,
              HasSubstr("disk is full"));
  EXPECT_TRUE(newcomer.running());
  newcomer.disk.full = false;
  s.move(shard, *s.leader(shard), newcomer);
  s.verify();
}

TEST(Shards, TheOnlyShardMovesAwayAndBack) {
  Sharded s(2, layout(1, 1));
  ASSERT_TRUE(s.put("key", "v").ok());
  s.move({}, s.node({1}), s.node({2}));
  s.move({}, s.node({2}), s.node({1}));
  EXPECT_EQ(s.get("key").value, "v");
}

TEST(Shards, NodesThatShareNoShardFindEachOtherAfterARestart) {
  Sharded s(1, layout(2, 1));
  ASSERT_TRUE(s.put(s.key_in({1}), "v").ok());
  SimNode& joiner = s.add_joiner();
  joiner.start();
  s.move({1}, s.node({1}), joiner);
  s.run_for(1s);
  for (SimNode& node : s.nodes()) node.cut_power();
  s.start_all();
  s.await_leaders();
  EXPECT_EQ(s.ask<Moved>(s.node({1}).address, {1}, Locate{}).leader, joiner.id());
  EXPECT_EQ(s.ask<Moved>(joiner.address, {0}, Locate{}).leader, NodeId{1});
}

TEST(Shelf, APowerCutAtAnyStepLeavesAReplicaWholeOrGone) {
  for_seeds(300, [](Random& random) {
    const Timeline timeline;
    SimDisk disk(timeline, random.next());
    SimFolders folders(disk);
    dataplane::Shelf shelf(folders);
    using enum dataplane::Shelf::State;
    const dataplane::ReplicaOptions options = small_options();
    for (Index since{1}; since < Index{12}; ++since) {
      const auto before = shelf.state_of({});
      disk.power_cut_while_blocked = 0.1;
      std::optional<bool> held;
      try {
        ASSERT_TRUE(before == kHeld ? shelf.drop({}).has_value()
                                    : shelf.create(options, since, random).has_value());
        held = before != kHeld;
      } catch (const PowerCut&) {
        held.reset();
      }
      disk.power_cut_while_blocked = 0;
      disk.cut_power();
      folders.cut_power(random);
      const auto after = shelf.state_of({});
      ASSERT_EQ(after == kHeld, held.value_or(after == kHeld));
      ASSERT_TRUE(after != kNeverHeld || before == kNeverHeld);
      if (after != kHeld) continue;
      const wal::Log log(shelf.open({}).value().log, options.id, options.log);
      if (before != kHeld) {
        ASSERT_EQ(log.since(), since);
      }
    }
  });
}

TEST(Shards, TheMostNodesFormAClusterOfTheMostShards) {
  Sharded s(kMaxNodes, layout(kMaxShards, 3));
  for (const ShardId shard : s.shards()) EXPECT_TRUE(s.put(s.key_in(shard), "v").ok());
}

TEST(Shards, OneWithoutAMajorityLeavesTheOthersServing) {
  Sharded s(5, layout(5, 3));
  s.node({1}).kill();
  s.node({2}).kill();
  EXPECT_FALSE(s.put(s.key_in({0}), "v").ok());
  for (const ShardId shard : {ShardId{1}, ShardId{4}})
    EXPECT_TRUE(s.put(s.key_in(shard), "v").ok());
}

TEST(Shards, AReplicaWhoseLogCannotBeOpenedFailsAloneAndCanBeReplaced) {
  Sharded s(3, layout(2, 3));
  const ShardId shard{1};
  SimNode& node = s.node({3});
  node.kill();
  node.folders.file({FileKind::kLog, shard}).flip_bit(20);
  node.folders.file({FileKind::kLog, shard}).flip_bit(kBlockBytes + 20);
  node.start();
  s.run_for(1s);
  const ReplicaStatus status = s.ask<StatusReply>(node.address, shard, StatusRequest{}).status;
  EXPECT_EQ(status.condition, Condition::kFailed);
  EXPECT_THAT(status.detail, HasSubstr("log.1 is damaged"));
  ASSERT_TRUE(s.put(s.key_in({0}), "v").ok());
  EXPECT_EQ(s.get(s.key_in({0}), from(node)).value, "v");

  std::vector<Member> target = s.admin.members(shard);
  target.pop_back();
  s.change(shard, target);
  s.move(shard, s.node({1}), node);
  EXPECT_EQ(node.replica(shard).condition(), Condition::kHealthy);
}

TEST(Shards, ALoneReplicaWithDamagedPagesDoesNotStopItsNode) {
  Sharded s(1, layout(2, 1));
  s.a().kill();
  s.a().folders.file({FileKind::kPages, {1}}).truncate(0);
  s.a().start();
  s.run_for(2 * small_options().repair_patience);
  EXPECT_EQ(s.a().replica({1}).condition(), Condition::kRepairing);
  EXPECT_TRUE(s.put(s.key_in({0}), "v").ok());
}

TEST(Shards, LeadersSpreadEvenlyAndThenStay) {
  for (uint64_t seed = 1; seed <= 3; ++seed) {
    Sharded s(5, layout(15, 3, 2), seed);
    s.node({1}).kill();
    s.run_for(1s);
    s.node({1}).start();
    s.run_for(15s);
    EXPECT_THAT(s.leaderships(), testing::Each(3));
    const uint64_t elections = s.elections();
    s.run_for(5s);
    EXPECT_EQ(s.elections(), elections);
  }
}

TEST(Shards, LeadersThatAnOperatorChoseStayForAWhile) {
  dataplane::WorkerOptions options = layout(3, 3);
  options.choice_holds_for = 20s;
  Sharded s(3, options);
  for (const ShardId shard : s.shards()) s.admin.transfer_leadership({1}, shard);
  s.run_for(19s);
  EXPECT_THAT(s.leaderships(), testing::ElementsAre(0, 0, 3));
  s.run_for(5s);
  EXPECT_THAT(s.leaderships(), testing::Each(1));
}

TEST(Shards, IdleOnesShareTheirDatagrams) {
  const auto datagrams_a_second = [](uint16_t shards) {
    Sharded s(3, layout(shards, 3));
    s.run_for(5s);
    dataplane::Report before;
    dataplane::Report after;
    s.a().worker().report(before);
    s.run_for(1s);
    s.a().worker().report(after);
    return after.datagrams_sent - before.datagrams_sent;
  };
  EXPECT_LT(datagrams_a_second(48), 2 * datagrams_a_second(3));
}

TEST(Shards, ATurnVisitsOnlyThoseThatHaveWork) {
  Sharded s(3, layout(16, 3));
  s.run_for(5s);
  size_t visits = 0;
  size_t turns = 0;
  for (int write = 0; write < 100; ++write) {
    const Scenario::Call call = s.begin(Put{"key", "v"});
    s.await([&] { return ++turns, visits += s.a().visited().size(), call->has_value(); },
            "a write");
  }
  EXPECT_LT(visits, 2 * turns);
}

TEST(Shards, TheBufferPoolGoesToWhicheverIsBusy) {
  Sharded s(1, layout(8, 1));
  const std::string value(1500, 'v');
  for (const ShardId shard : {ShardId{2}, ShardId{5}}) {
    // More than half the pool, and so more than four times an even share.
    constexpr int kKeys = 140;
    for (int n = 0; n < kKeys; ++n) ASSERT_TRUE(s.put(s.key_in(shard, n), value).ok());
    const auto pages_read_for_all = [&] {
      const uint64_t before = s.a().parts(shard).store.pool_counts().pages_read;
      for (int n = 0; n < kKeys; ++n) EXPECT_EQ(s.get(s.key_in(shard, n)).value, value);
      return s.a().parts(shard).store.pool_counts().pages_read - before;
    };
    pages_read_for_all();
    pages_read_for_all();
    EXPECT_EQ(pages_read_for_all(), 0U);
  }
}

TEST(Budget, FitsTheMostShardsInTheDefaultMemoryAndSaysWhatLessLacks) {
  dataplane::NodeSettings node{.shards = kMaxShards};
  ASSERT_TRUE(check_shards(node));
  size_t pools = 0;
  for (size_t index = 0; index < 5; ++index)
    pools += worker_options(node, index, 5).replica.store.pool_bytes;
  EXPECT_THAT(pools,
              testing::AllOf(testing::Gt(400 * kMiB),
                             testing::Le(worker_options(node, 0, 1).replica.store.pool_bytes)));
  node.memory_bytes = 256 * kMiB;
  EXPECT_THAT(check_shards(node).error().message,
              HasSubstr("64 shards need a memory_mib of at least"));
  node.shards = kMaxShards + 1;
  EXPECT_THAT(check_shards(node).error().message, HasSubstr("from 1 to 64 shards"));
}

}  // namespace
}  // namespace ikada::sim
