#include "cli/planner.h"

#include <gmock/gmock.h>

#include <span>

#include "tests/support/seeds.h"

namespace ikada::cli {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

NodeSet nodes_up_to(uint64_t last) {
  NodeSet nodes;
  for (uint32_t id = 1; id <= last; ++id) nodes.insert({id});
  return nodes;
}

NodeId any_of(Random& random, uint64_t nodes) {
  return {static_cast<uint32_t>(random.between(1, nodes))};
}

// Lopsided, since the first nodes are drawn more often.
Layout random_layout(Random& random, uint64_t nodes, size_t voters) {
  Layout layout(random.between(1, 64));
  for (Holders& shard : layout) {
    while (shard.voters.size() < voters) {
      shard.voters.insert(any_of(random, random.between(1, nodes)));
    }
  }
  return layout;
}

// Fails the test on a move that a cluster would refuse.
Layout after(Layout layout, std::span<const Move> moves) {
  for (const auto& [id, from, to] : moves) {
    Holders& shard = layout.at(id.value);
    EXPECT_TRUE(!from || shard.voters.erase(from) + shard.learners.erase(from) == 1);
    EXPECT_TRUE(!to || shard.voters.insert(to).second);
    shard.learners.erase(to);
    EXPECT_THAT(shard.voters, testing::Not(IsEmpty()));
  }
  return layout;
}

// Fullest first.
std::vector<size_t> loads(const Layout& layout, const NodeSet& nodes) {
  std::vector<size_t> counts;
  for (const NodeId node : nodes) {
    counts.push_back(std::ranges::count_if(
        layout, [&](const Holders& shard) { return shard.voters.contains(node); }));
  }
  std::ranges::sort(counts, std::greater());
  return counts;
}

TEST(Planner, LevelsTheNodesWithTheFewestMoves) {
  for_seeds(100, [](Random& random) {
    const uint64_t count = random.between(1, 12);
    const size_t voters = random.between(1, std::min<uint64_t>(count, 5));
    const NodeSet nodes = nodes_up_to(count);
    const Layout layout = random_layout(random, count, voters);
    const std::vector<Move> moves = plan_rebalance(layout, nodes, voters);

    const std::vector<size_t> before = loads(layout, nodes);
    const std::vector<size_t> level = loads(after(layout, moves), nodes);
    EXPECT_LE(level.front() - level.back(), 1U);
    size_t excess = 0;
    for (size_t n = 0; n < count; ++n) excess += before[n] - std::min(before[n], level[n]);
    EXPECT_EQ(moves.size(), excess);

    const size_t done = random.between(0, moves.size());
    const Layout interrupted = after(layout, std::span(moves).first(done));
    EXPECT_EQ(plan_rebalance(interrupted, nodes, voters).size(), moves.size() - done);
  });
}

TEST(Planner, GivesEveryShardItsVotersAndNothingToANodeThatIsDown) {
  for_seeds(100, [](Random& random) {
    const uint64_t count = random.between(4, 9);
    Layout layout = random_layout(random, count, random.between(1, 4));
    for (Holders& shard : layout) {
      const NodeId learner = any_of(random, 3 * count);
      if (learner.value <= count && !shard.voters.contains(learner)) shard.learners = {learner};
    }
    NodeSet up = nodes_up_to(count);
    const NodeId down = up.extract(any_of(random, count)).value();
    const size_t voters = random.between(1, up.size());
    const std::vector<Move> moves = plan_rebalance(layout, up, voters);

    EXPECT_EQ(std::ranges::count(moves, down, &Move::to), 0);
    const Layout result = after(layout, moves);
    for (const Holders& shard : result) {
      EXPECT_EQ(shard.voters.size(), voters);
      EXPECT_THAT(shard.learners, IsEmpty());
    }
    EXPECT_THAT(plan_rebalance(result, up, voters), IsEmpty());
  });
}

TEST(Planner, DrainsANodeAndMovesNothingElse) {
  for_seeds(100, [](Random& random) {
    const uint64_t count = random.between(2, 9);
    const size_t voters = random.between(1, count);
    const Layout layout = random_layout(random, count, voters);
    const NodeId leaving = any_of(random, count);
    const std::vector<Move> moves = plan_drain(layout, leaving, nodes_up_to(count));

    EXPECT_THAT(moves, testing::Each(testing::Field(&Move::from, leaving)));
    for (const Holders& shard : after(layout, moves)) {
      EXPECT_FALSE(shard.voters.contains(leaving));
      EXPECT_EQ(shard.voters.size(), std::min<size_t>(voters, count - 1));
    }
  });
}

TEST(Planner, DrainsOntoTheLeastLoadedNodes) {
  Layout layout(3, {nodes_up_to(1)});
  layout.push_back({{NodeId{2}}});
  EXPECT_THAT(loads(after(layout, plan_drain(layout, {1}, nodes_up_to(3))), nodes_up_to(3)),
              ElementsAre(2, 2, 0));
}

TEST(Planner, FinishesAMoveThatWasInterrupted) {
  Layout layout(4, {nodes_up_to(3)});
  layout[2].learners = {NodeId{4}};
  EXPECT_THAT(plan_rebalance(layout, nodes_up_to(4), 3),
              testing::Contains(testing::FieldsAre(ShardId{2}, testing::_, NodeId{4})));
  EXPECT_THAT(plan_drain(layout, {1}, nodes_up_to(9)), testing::Contains(Move{{2}, {1}, {4}}));
  EXPECT_THAT(plan_drain(layout, {4}, nodes_up_to(3)), ElementsAre(Move{{2}, {4}, {}}));
}

}  // namespace
}  // namespace ikada::cli
