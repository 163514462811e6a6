#include "tests/storage/machine.h"
#include "tests/support/seeds.h"

namespace ikada::storage {
namespace {

using namespace protocol;

// One shard, with a session for moves and one for plain writes.
struct Shard {
  template <class Expected>
  std::optional<Expected> make(const Move& move) {
    ++moves;
    const uint64_t index = script.write(mover, moves, moves, {Across{encode(move)}});
    machine.run(script);
    const auto result = decode<OperationResult>(machine.replies.at(index).second).value();
    const auto answer = decode<Answer>(std::get<Answered>(result).answer).value();
    const auto* expected = std::get_if<Expected>(&answer);
    return expected != nullptr ? std::optional(*expected) : std::nullopt;
  }

  std::pair<Verdict, std::string> write(uint64_t sequence, const std::vector<Operation>& writes) {
    const uint64_t index = script.write(writer, sequence, sequence, writes);
    machine.run(script);
    return machine.replies.at(index);
  }

  bool prepares(uint64_t number, const Transact& part) {
    return make<Prepared>(Prepare{txn(number), 0, part}).has_value();
  }

  std::optional<Ruled> decide(uint64_t number, const Transact& part, bool others_held = true,
                              const OperationResult& others = Decided{}) {
    const std::string result = encode(others);
    return make<Ruled>(
        Decide{txn(number), ShardSet::only({1}), 7, {others_held, result, result}, part});
  }

  Ruling inquire(uint64_t number) { return make<Ruled>(Inquire{txn(number)})->ruling; }
  TxnId txn(uint64_t number) const { return {{}, mover, number}; }

  void checkpoint_and_restart() {
    machine.image();
    machine.restart();
  }

  Machine machine;
  Script script;
  SessionId mover = script.open();
  SessionId writer = script.open();
  uint64_t moves = 0;
};

TEST(TwoPhase, APrepareWritesNothingAndFinishTakesTheRuledBranchAfterARestart) {
  for (const auto& [ruling, expected] :
       {std::pair{Ruling::kAbort, "1"}, {Ruling::kThen, "6"}, {Ruling::kOtherwise, "other"}}) {
    Shard shard;
    shard.write(1, {Put{"a", "1"}});
    const auto prepared = shard.make<Prepared>(Prepare{
        shard.txn(1), 0, {{}, {}, list_of<Step>(Add{"a", 5}), list_of<Step>(Put{"a", "other"})}});
    EXPECT_EQ(std::get<Decided>(*decode<OperationResult>(prepared->then)).steps,
              list_of<StepResult>(Sum{6}));
    EXPECT_EQ(shard.machine.value("a"), "1");

    shard.checkpoint_and_restart();
    for (int repeat = 0; repeat < 2; ++repeat) {
      EXPECT_TRUE(shard.make<Finished>(Finish{shard.txn(1), ruling}));
      EXPECT_EQ(shard.machine.value("a"), expected);
    }
    EXPECT_TRUE(shard.machine.machine->locks().empty());
  }
}

TEST(TwoPhase, AWriteStopsAtALockAndGoesOnFromThereExactlyOnce) {
  Shard shard;
  ASSERT_TRUE(shard.prepares(1, {.then = list_of<Step>(Add{"b", 10})}));
  const std::vector<Operation> adds{Add{"a", 1}, Add{"b", 1}, Add{"c", 1}};
  EXPECT_EQ(shard.write(1, adds).first, Verdict::kLocked);
  shard.checkpoint_and_restart();
  EXPECT_EQ(shard.write(1, adds).first, Verdict::kLocked);
  EXPECT_EQ(shard.machine.value("c"), std::nullopt);

  shard.make<Finished>(Finish{shard.txn(1), Ruling::kThen});
  EXPECT_EQ(shard.write(1, adds), applied(Added{{1}, 1}, Added{{3}, 11}, Added{{4}, 1}));
}

TEST(TwoPhase, AWriteThatWasGivenUpAtALockLendsNoResultsToTheNext) {
  Shard shard;
  ASSERT_TRUE(shard.prepares(1, {.then = list_of<Step>(Delete{"b"})}));
  EXPECT_EQ(shard.write(1, {Add{"a", 1}, Add{"b", 1}}).first, Verdict::kLocked);
  EXPECT_EQ(shard.write(2, {Add{"c", 5}}), applied(Added{{2}, 5}));
}

TEST(TwoPhase, TheHomeKeepsItsRulingUntilEveryShardHasFinished) {
  Shard shard;
  const std::string then = list_of<Step>(Put{"a", "then"});
  const std::string otherwise = list_of<Step>(Put{"a", "otherwise"});
  EXPECT_EQ(shard.decide(1, {{}, {}, then, otherwise}, false)->ruling, Ruling::kOtherwise);
  EXPECT_EQ(shard.machine.value("a"), "otherwise");

  shard.make<Done>(Forget{shard.txn(1), ShardSet::only({2})});
  shard.checkpoint_and_restart();
  EXPECT_EQ(shard.inquire(1), Ruling::kOtherwise);
  shard.make<Done>(Forget{shard.txn(1), ShardSet::only({1})});
  EXPECT_TRUE(shard.machine.machine->rulings().records().empty());
}

TEST(TwoPhase, NoTransactionCommitsOnceItHasBeenCalledAborted) {
  Shard shard;
  const std::string put = list_of<Step>(Put{"a", "1"});
  EXPECT_EQ(shard.inquire(5), Ruling::kAbort);
  shard.checkpoint_and_restart();
  EXPECT_FALSE(shard.decide(5, {.then = put}));

  const std::string none = encode(OperationResult(Decided{}));
  EXPECT_TRUE(shard.make<Locked>(
      Decide{{{}, SessionId{999}, 6}, ShardSet::only({1}), 0, {true, none, none}, {.then = put}}));
  EXPECT_EQ(shard.machine.value("a"), std::nullopt);
  EXPECT_EQ(shard.decide(6, {.then = put})->ruling, Ruling::kThen);
}

TEST(TwoPhase, AnotherShardsRefusalOrARecalledIdAborts) {
  Shard shard;
  const std::string add = list_of<Step>(Add{"a", 1});
  EXPECT_EQ(shard.decide(1, {.then = add}, true, Declined::kOverflow)->ruling, Ruling::kAbort);

  const std::string first(
      shard.decide(2, {"id", {}, add}, true, Decided{.steps = list_of<StepResult>(Sum{40})})
          ->result);
  EXPECT_EQ(std::get<Decided>(*decode<OperationResult>(first)).steps,
            list_of<StepResult>(Sum{40}, Sum{1}));
  const auto again = shard.decide(3, {"id", {}, add});
  EXPECT_EQ(again->ruling, Ruling::kAbort);
  EXPECT_EQ(again->result, first);
  EXPECT_EQ(shard.machine.value("a"), "1");
}

TEST(TwoPhase, AFenceStopsNewWritersButNotAFinishAndThenGivesThemATurn) {
  Shard shard;
  ASSERT_TRUE(shard.prepares(1, {.then = list_of<Step>(Put{"b", "1"})}));
  const uint64_t hold = shard.make<Held>(Fence{9, 0, false, "a", "c"})->hold;
  EXPECT_TRUE(shard.make<Held>(Fence{10, 0, false, "a", "b"}));
  shard.make<Finished>(Finish{shard.txn(1), Ruling::kThen});
  EXPECT_EQ(shard.machine.value("b"), "1");

  EXPECT_EQ(shard.write(1, {Put{"c", "1"}}).first, Verdict::kApplied);
  EXPECT_EQ(shard.write(2, {Put{"b", "2"}}).first, Verdict::kLocked);
  EXPECT_TRUE(shard.make<Locked>(Fence{11}));
  EXPECT_EQ(shard.make<Held>(Release{9})->hold, hold);
  EXPECT_EQ(shard.make<Held>(Release{9})->hold, 0);
  EXPECT_GT(shard.make<Held>(Fence{9})->hold, hold);
}

TEST(TwoPhase, AWritersTurnLastsUntilItHasComeBack) {
  Shard shard;
  ASSERT_TRUE(shard.make<Held>(Fence{9, 0, false, "a", "c"}));
  EXPECT_EQ(shard.write(1, {Put{"b", "1"}}).first, Verdict::kLocked);
  EXPECT_NE(shard.make<Held>(Release{9})->hold, 0);
  shard.checkpoint_and_restart();

  EXPECT_TRUE(shard.prepares(1, {.then = list_of<Step>(Put{"outside", "1"})}));
  EXPECT_TRUE(shard.make<Locked>(Fence{10}));
  EXPECT_EQ(shard.make<Held>(Fence{9, 0, false, "a", "c"})->hold, 0);
  EXPECT_TRUE(shard.make<Held>(Fence{.id = 11, .everything = true}));
  shard.make<Held>(Release{11});

  EXPECT_EQ(shard.write(1, {Put{"b", "1"}}).first, Verdict::kApplied);
  EXPECT_TRUE(shard.machine.machine->locks().fences().empty());
}

TEST(TwoPhase, AFenceOnEverythingKeepsAnIdFromBeingFiled) {
  Shard shard;
  const std::string fetch = list_of<Step>(Fetch{"a"});
  ASSERT_TRUE(shard.make<Held>(Fence{8}));
  EXPECT_TRUE(shard.decide(1, {"early", {}, fetch}));
  ASSERT_TRUE(shard.make<Held>(Fence{.id = 9, .everything = true}));
  EXPECT_TRUE(shard.decide(2, {.then = fetch}));
  EXPECT_FALSE(shard.decide(3, {"late", {}, fetch}));
}

// Keys are single letters, and a claim is the set of letters that it covers.
struct Claim {
  uint32_t reads = 0;
  uint32_t writes = 0;
  std::string guards;
  std::string steps;

  bool clashes_with(const Claim& other) const {
    return ((writes & (other.reads | other.writes)) | (reads & other.writes)) != 0;
  }
};

Claim random_claim(Random& random) {
  constexpr Bytes kLetters = "abcdefghijklmnopqrstuvwxyz";
  Claim claim;
  for (uint64_t left = random.between(1, 4); left > 0; --left) {
    const uint64_t first = random.below(20);
    const uint64_t length = random.below(5);
    const Bytes begin = kLetters.substr(first, 1);
    const Bytes end = kLetters.substr(first + length, 1);
    const uint64_t kind = random.below(4);
    if (kind == 0) encode_onto(claim.guards, Guard(VersionIs{begin}));
    if (kind == 1) encode_onto(claim.guards, Guard(RangeUnchanged{begin, end}));
    if (kind == 2) encode_onto(claim.steps, Step(Put{begin}));
    if (kind == 3) encode_onto(claim.steps, Step(DeleteRange{begin, end}));
    (kind < 2 ? claim.reads : claim.writes) |= (kind % 2 == 0 ? 1U : (1U << length) - 1) << first;
  }
  return claim;
}

TEST(Locks, ObstructExactlyWhatANaiveModelDoes) {
  for_seeds(30, [](Random& random) {
    Locks locks;
    std::map<uint64_t, Claim> held;
    for (uint64_t number = 1; number < 300; ++number) {
      const Claim claim = random_claim(random);
      const Transact txn{{}, claim.guards, claim.steps};
      const bool clashes =
          std::ranges::any_of(held, [&](auto& other) { return claim.clashes_with(other.second); });
      ASSERT_EQ(locks.obstruct({1}, txn), clashes);
      ASSERT_FALSE(locks.obstruct({2}, txn));
      if (!clashes) {
        locks.acquire({1}, encode(Move(Prepare{{.number = number}, 0, txn})));
        held[number] = claim;
      } else if (random.chance(0.5)) {
        const auto leaving = std::next(held.begin(), static_cast<int>(random.below(held.size())));
        locks.release(*locks.find({.number = leaving->first}));
        held.erase(leaving);
      } else {
        std::string saved;
        locks.save(saved);
        ASSERT_LE(saved.size(), locks.saved_bytes());
        Decoder decoder(saved);
        ASSERT_TRUE(locks.load(decoder));
      }
    }
  });
}

}  // namespace
}  // namespace ikada::storage
