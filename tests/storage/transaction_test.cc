#include "tests/storage/machine.h"
#include "tests/support/seeds.h"

namespace ikada::storage {
namespace {

using namespace protocol;

// A state machine that takes one operation at a time.
struct Bench {
  OperationResult run(const Operation& operation) {
    ++sequence;
    const uint64_t index = script.write(session, sequence, sequence, {operation});
    machine.run(script);
    return decode<OperationResult>(machine.replies.at(index).second).value();
  }

  bool holds(const Guard& guard) {
    return std::get<Decided>(run(Transact{{}, encode(guard)})).guards_held;
  }

  void tick(int times) {
    for (int i = 0; i < times; ++i) script.add(Tick{});
    machine.run(script);
  }

  Contents scan(const View& view, const Scan& range) {
    Contents rows;
    Queries queries(machine.store->tree().reader());
    KeySpan span{std::string(range.begin), std::string(bounded(range.end)), range.reverse};
    machine.until([&] {
      const auto reply =
          queries.answer(view, {.query = Scan{span.begin, span.end, range.limit, span.reverse}});
      for (Bytes rest = reply ? reply->answers.bytes : Bytes(); !rest.empty();) {
        const auto row = take_front<Row>(rest);
        EXPECT_TRUE(span.begin <= row.key && row.key < span.end);
        if (row.version != Version{}) rows.emplace(row.key, row.value);
        span.pass(row.key);
      }
      return reply && reply->extent == Extent::kComplete;
    });
    return rows;
  }

  Machine machine;
  Script script;
  SessionId session = script.open();
  uint64_t sequence = 0;
};

TEST(Transactions, SeeTheirOwnWritesAndShareOneVersion) {
  Bench bench;
  bench.run(Put{"b", "old"});
  const auto steps = list_of<Step>(Fetch{"b"}, DeleteRange{"a", "c"}, Fetch{"b"}, Add{"b", 4},
                                   Put{"z", "1"}, Add{"z", 1}, Fetch{"z"}, Delete{"y"});
  EXPECT_EQ(encode(bench.run(Transact{.then = steps})),
            encode(OperationResult(
                Decided{{2},
                        true,
                        list_of<StepResult>(Found{{1}, "old"}, Done{}, Found{}, Sum{4}, Done{},
                                            Sum{2}, Found{{2}, "2"}, Found{})})));
  EXPECT_TRUE(bench.holds(VersionIs{"b", {2}}) && bench.holds(VersionIs{"z", {2}}));
}

TEST(Transactions, TakeOnlyTheBranchThatTheirGuardsChoose) {
  Bench bench;
  bench.run(Put{"k", ""});
  EXPECT_TRUE(bench.holds(ValueIs{"k", ""}));
  EXPECT_FALSE(bench.holds(ValueIs{"absent", ""}));
  EXPECT_TRUE(bench.holds(VersionIs{"absent", {}}));
  bench.run(Transact{{},
                     list_of<Guard>(VersionIs{"k", {1}}, VersionIs{"k", {}}),
                     list_of<Step>(Put{"then", "x"}),
                     list_of<Step>(Put{"otherwise", "x"})});
  EXPECT_FALSE(bench.machine.value("then"));
  EXPECT_TRUE(bench.machine.value("otherwise"));
}

TEST(Transactions, NoticeAWriteAnInsertOrADeleteInAGuardedRangeAndNothingOutsideIt) {
  const std::vector<std::pair<Operation, bool>> changes{{Put{"b", "x"}, false},
                                                        {Put{"bb", "x"}, false},
                                                        {Delete{"c"}, false},
                                                        {Put{"d", "x"}, true},
                                                        {Put{"a", "x"}, true}};
  for (const auto& [change, harmless] : changes) {
    Bench bench;
    bench.run(Put{"b", "x"});
    bench.run(Put{"c", "x"});
    bench.run(change);
    EXPECT_EQ(bench.holds(RangeUnchanged{"b", "d", 2, {2}}), harmless);
  }
}

TEST(Transactions, ChangeNothingIfALaterAddIsRefused) {
  Bench bench;
  bench.run(Put{"kept", "x"});
  const auto attempt = [&](Bytes value) {
    return std::get<Declined>(
        bench.run(Transact{.then = list_of<Step>(DeleteRange{}, Put{"n", value}, Add{"n", 1})}));
  };
  EXPECT_EQ(attempt("1.5"), Declined::kNotANumber);
  EXPECT_EQ(attempt("9223372036854775807"), Declined::kOverflow);
  EXPECT_EQ(bench.machine.value("kept"), "x");
  EXPECT_FALSE(bench.machine.value("n"));
}

TEST(Transactions, ChangeNothingIfTheReplyWouldPassTheLimit) {
  Bench bench;
  bench.run(Put{"large", std::string(64 * kKiB, 'x')});
  std::string steps = list_of<Step>(Put{"k", "v"});
  for (int i = 0; i < 255; ++i) encode_onto(steps, Step(Fetch{"large"}));
  const std::string one_more = steps + list_of<Step>(Fetch{"large"});
  EXPECT_EQ(std::get<Declined>(bench.run(Transact{.then = one_more})), Declined::kReplyTooLarge);
  EXPECT_FALSE(bench.machine.value("k"));
  EXPECT_TRUE(std::get<Decided>(bench.run(Transact{.then = steps})).guards_held);
}

TEST(Transactions, RunInSlicesWhenLargeAndKeepReadsAndCheckpointsOutMeanwhile) {
  Bench bench;
  std::string puts;
  for (int key = 0; key < 30'000; ++key) encode_onto(puts, Step(Put{std::to_string(key), "v"}));
  bench.run(Transact{.then = puts});
  bench.script.write(bench.session, 2, 2, {Transact{.then = list_of<Step>(DeleteRange{})}});

  StateMachine& machine = *bench.machine.machine;
  const Root& root = bench.machine.store->tree().root();
  while (machine.applied().value < bench.script.last()) {
    const uint64_t before = root.keys;
    bench.machine.offer(bench.script, 1);
    ASSERT_LT(before - root.keys, 2 * bench.machine.slice);
    if (root.keys == 0 || root.keys == 30'000) continue;
    ASSERT_TRUE(machine.mid_transaction());
    ASSERT_FALSE(machine.request_checkpoint());
  }
  EXPECT_EQ(root.keys, 0);
}

TEST(RequestIds, GiveTheFirstResultToAnySessionForAWholePeriodAndThenExpire) {
  Bench bench;
  const std::string add = list_of<Step>(Add{"n", 1});
  bench.tick(2);
  const std::string first = encode(bench.run(Transact{"id", {}, add}));
  bench.session = bench.script.open();
  bench.sequence = 0;
  bench.tick(3);
  EXPECT_EQ(encode(bench.run(Transact{"id", {}, add})), first);
  EXPECT_EQ(std::get<Declined>(bench.run(Transact{"id", {}, add + add})), Declined::kIdReused);
  EXPECT_EQ(bench.machine.value("n"), "1");

  bench.tick(1);
  EXPECT_EQ(bench.machine.store->tree().root().keys, 1);
  bench.run(Transact{"id", {}, add});
  EXPECT_EQ(bench.machine.value("n"), "2");
}

TEST(Snapshots, ShowEachItsOwnMomentInBothDirections) {
  for_seeds(15, [](Random& random) {
    Bench bench;
    Snapshots& snapshots = bench.machine.machine->snapshots();
    const auto any_key = [&] {
      return std::to_string(100 + random.below(150)) + std::string(200, '.');
    };
    Contents now;
    std::map<uint64_t, Contents> moments;
    for (uint64_t step = 1; step < 500; ++step) {
      const std::string key = any_key();
      const std::string end = std::max(key, any_key());
      if (random.chance(0.95)) {
        bench.run(Put{key, now[key] = random_bytes(random, random.below(2500))});
      } else {
        bench.run(Transact{.then = list_of<Step>(DeleteRange{key, end})});
        now.erase(now.lower_bound(key), now.lower_bound(end));
      }
      if (moments.empty() || random.chance(0.05)) {
        snapshots.open(step, {}, bench.machine.machine->ledger().version, {});
        moments[step] = now;
      }
      const auto moment =
          std::next(moments.begin(), static_cast<ptrdiff_t>(random.below(moments.size())));
      const View view{bench.machine.store->tree().root(),
                      snapshots.use(moment->first, {}, {}).value(), &snapshots};
      ASSERT_TRUE(bench.scan(view, {key, end, 5, random.chance(0.5)}) ==
                  Contents(moment->second.lower_bound(key), moment->second.lower_bound(end)));
      if (!random.chance(0.04)) continue;
      snapshots.close(moment->first);
      snapshots.tidy({});
      moments.erase(moment);
    }
  });
}

TEST(Snapshots, CostNothingWhileNoneIsOpenAndEndWhenIdleOrTooLarge) {
  Snapshots snapshots({.bytes = 10'000});
  EXPECT_FALSE(snapshots.watches({}));
  snapshots.open(1, {}, {1}, {});
  EXPECT_FALSE(snapshots.watches({7}));
  snapshots.tidy(Instant(9s));
  EXPECT_TRUE(snapshots.use(1, {}, Instant(9s)));
  snapshots.tidy(Instant(19s));
  EXPECT_FALSE(snapshots.use(1, {}, Instant(19s)));

  snapshots.open(2, {}, {1}, {});
  for (uint64_t n = 2; snapshots.watches({}); ++n) {
    snapshots.keep(std::to_string(n), {{1}, std::string(1000, 'x')}, {n});
    ASSERT_LE(snapshots.bytes(), 10'000);
  }
  snapshots.tidy({});
  EXPECT_EQ(snapshots.bytes(), 0);
}

TEST(Transactions, ALargeOneOverlapsItsDiskReads) {
  constexpr size_t kKeys = 1000;
  constexpr Duration kLatency = 1s;  // so that the idle steps of the rig do not count
  std::vector<std::string> keys(kKeys);
  std::string guards;
  std::string fetches;
  std::string puts;
  for (size_t n = 0; n < kKeys; ++n) {
    keys[n] = std::to_string(n * 7919 % kKeys);
    encode_onto(guards, Guard(VersionIs{keys[n], Version{1}}));
    encode_onto(fetches, Step(Fetch{keys[n]}));
    encode_onto(puts, Step(Put{keys[n], ""}));
  }
  for (const Transact& txn : {Transact{.guards = guards}, {.then = fetches}, {.then = puts}}) {
    Bench bench;
    Machine& machine = bench.machine;
    machine.options.pool_bytes = 8 * kMiB;
    machine.options.spare_bytes = 16 * kMiB;
    machine.restart();
    for (const std::string& key : keys) {
      machine.put(TreeKey({}, key).bytes(), std::string(500, 'v'));
    }
    machine.image();
    machine.restart();
    const uint64_t pages = machine.store->used_pages();
    machine.disk.min_latency = machine.disk.max_latency = kLatency;
    const Instant start = machine.timeline.now();
    EXPECT_TRUE(std::get<Decided>(bench.run(txn)).guards_held);
    EXPECT_LT((machine.timeline.now() - start) / kLatency, pages / 4);
  }
}

TEST(WriteSet, AgreesWithReplayingItsWrites) {
  for_seeds(300, [](Random& random) {
    WriteSet writes;
    std::array<std::optional<std::optional<Bytes>>, 10> model;
    for (int step = 0; step < 12; ++step) {
      const uint64_t low = random.below(10);
      const uint64_t high = random.below(11);
      if (random.chance(0.5)) {
        writes.set(
            std::to_string(low),
            model[low].emplace(random.chance(0.7) ? std::optional<Bytes>("v") : std::nullopt));
      } else {
        writes.erase_range(std::to_string(low), high == 10 ? "" : std::to_string(high));
        for (uint64_t key = low; key < high; ++key) model[key].emplace();
      }
      for (size_t key = 0; key < model.size(); ++key)
        ASSERT_TRUE(writes.find(std::to_string(key)) == model[key]);
    }
  });
}

}  // namespace
}  // namespace ikada::storage
