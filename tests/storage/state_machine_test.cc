#include "tests/storage/machine.h"
#include "tests/support/seeds.h"

namespace ikada::storage {
namespace {

using namespace protocol;

TEST(StateMachine, GivesEachOperationItsOwnResultAndVersion) {
  Script script;
  const uint64_t index =
      script.write(script.open(), 1, 1,
                   {Put{"a", "text"}, Add{"a", 1}, Add{"n", -5}, Add{"n", INT64_MIN}, Delete{"a"},
                    Delete{"a"}, Put{"n", "40"}, Add{"n", 2}});
  Machine machine;
  machine.run(script);
  EXPECT_EQ(machine.replies[index],
            applied(Written{{1}}, Declined::kNotANumber, Added{{2}, -5}, Declined::kOverflow,
                    Written{{3}}, Declined::kNotFound, Written{{4}}, Added{{5}, 42}));
  EXPECT_EQ(machine.value("n"), "42");
}

TEST(StateMachine, LetsNobodyUseASessionByKnowingWhenItWasOpened) {
  Script script;
  const SessionId guess{script.add(OpenSession{.nonce = 7}).last()};
  const uint64_t index = script.write(guess, 1, 1, {Put{"a", "forged"}});
  Machine machine;
  machine.run(script);
  EXPECT_EQ(machine.replies[index].first, Verdict::kNoSession);
}

TEST(StateMachine, KeepsKeyspacesApart) {
  Script script;
  const SessionId session = script.open();
  for (const uint32_t keyspace : {0U, 255U, 256U, UINT32_MAX - 1}) {
    script.write(session, script.last(), 1, {Put{"key", std::to_string(keyspace)}}, {keyspace});
  }
  Machine machine;
  machine.run(script);
  Queries queries(machine.store->tree().reader());
  for (const uint32_t keyspace : {0U, 255U, 256U, UINT32_MAX - 1}) {
    const auto reply = queries.answer({machine.store->tree().root()},
                                      {.keyspace = {keyspace}, .query = Scan{"", "", 9}});
    EXPECT_EQ(decode<Row>(reply.value().answers.bytes).value().value, std::to_string(keyspace));
  }
}

TEST(StateMachine, AnswersARepeatFromMemoryAndRefusesGapsAndWhatIsBelowTheFloor) {
  Script script;
  const SessionId session = script.open();
  const uint64_t first = script.write(session, 1, 1, {Add{"n", 1}});
  const uint64_t gap = script.write(session, 3, 1, {Add{"n", 100}});
  const uint64_t repeat = script.write(session, 1, 1, {Add{"n", 1}});
  const uint64_t gave_up = script.write(session, 3, 3, {Add{"n", 100}});
  const uint64_t late = script.write(session, 2, 1, {Add{"n", 10}});
  Machine machine;
  machine.run(script);
  EXPECT_EQ(machine.replies[repeat], machine.replies[first]);
  EXPECT_EQ(machine.replies[gap].first, Verdict::kGap);
  EXPECT_EQ(machine.replies[gave_up], applied(Added{{2}, 101}));
  EXPECT_EQ(machine.replies[late].first, Verdict::kBelowFloor);
  EXPECT_EQ(machine.value("n"), "101");
}

TEST(StateMachine, NeverRenewsASessionThatWasEvictedOrReplaced) {
  Script script;
  const SessionId idle = script.open();
  const SessionId replaced = script.open();
  script.write(idle, 1, 1, {Add{"n", 1}});
  script.open(replaced);
  script.open();
  const uint64_t retry = script.write(idle, 1, 1, {Add{"n", 1}});
  const uint64_t late = script.write(replaced, 1, 1, {Add{"n", 1}});
  Machine machine(1, {.count = 2});
  machine.run(script);
  EXPECT_EQ(machine.replies[retry].first, Verdict::kNoSession);
  EXPECT_EQ(machine.replies[late].first, Verdict::kNoSession);
  EXPECT_EQ(machine.value("n"), "1");
}

TEST(StateMachine, ForgetsTheOldestRepliesButNotTheirSessionsWhenTheyTakeTooMuchRoom) {
  Script script;
  const SessionId old = script.open();
  script.write(old, 1, 1, {Add{"n", 1}});
  script.write(script.open(), 1, 1, {Add{"n", 1}});
  const uint64_t retry = script.write(old, 1, 1, {Add{"n", 1}});
  const uint64_t next = script.write(old, 2, 2, {Add{"n", 1}});
  Machine machine(1, {.reply_bytes = 20});
  machine.run(script);
  EXPECT_EQ(machine.replies[retry].first, Verdict::kBelowFloor);
  EXPECT_EQ(machine.replies[next], applied(Added{{3}, 3}));
}

TEST(StateMachine, DiscardsACommandThatANewLeaderCutShort) {
  Script script;
  const SessionId session = script.open();
  script.write(session, 1, 1, {Put{"cut", std::string(5000, 'x')}});
  script.entries.back() = encode(Entry{{2}, EntryKind::kNoOp});
  script.write(session, 1, 1, {Put{"whole", std::string(5000, 'y')}});
  Machine machine;
  machine.run(script);
  EXPECT_EQ(machine.value("cut"), std::nullopt);
  EXPECT_EQ(machine.value("whole"), std::string(5000, 'y'));
}

Script random_script(Random& random) {
  Script script;
  std::vector<std::pair<SessionId, uint64_t>> sessions;
  while (script.last() < 600) {
    if (sessions.empty() || random.chance(0.03)) sessions.emplace_back(script.open(), 0);
    auto& [session, sequence] = sessions[random.below(sessions.size())];
    const std::string key = std::to_string(random.below(200)) + std::string(300, 'k');
    const std::string other = std::to_string(random.below(200)) + std::string(300, 'k');
    const std::string value = random_bytes(random, random.below(random.chance(0.9) ? 600 : 9000));
    if (random.chance(0.9)) ++sequence;
    if (random.chance(0.02)) script.add(Tick{});
    const std::string id = random.chance(0.5) ? "" : std::to_string(random.below(30));
    const std::string steps = encode(Step(Fetch{key}), Step(Put{other, "5"}), Step(Add{other, 1}),
                                     Step(DeleteRange{key, key.substr(0, 2) + "3"}));
    if (random.chance(0.3)) {
      script.write(session, sequence, sequence / 2, {Transact{id, {}, steps}});
      continue;
    }
    script.write(session, sequence, sequence - std::min<uint64_t>(sequence, 3),
                 {Add{"counter", 1}, Put{key, value},
                  random.chance(0.5) ? Operation(Delete{other}) : Add{other, 1}});
  }
  return script;
}

TEST(StateMachine, EndsUpTheSameHoweverEntriesAreBatchedAndWhereverThePowerIsCut) {
  for_seeds(25, [](Random& random) {
    const Script script = random_script(random);
    const SessionLimits limits{.count = 6, .reply_bytes = 400};
    Machine one_by_one(1, limits);
    one_by_one.run(script, 1);

    Machine troubled(random.next(), limits);
    troubled.slice = 2;
    troubled.restart();
    while (troubled.machine->next_index().value <= script.last()) {
      troubled.offer(script, random.between(1, 8));
      if (random.chance(0.2)) troubled.machine->request_checkpoint();
      if (random.chance(0.02)) troubled.restart();
    }
    EXPECT_TRUE(troubled.replies == one_by_one.replies);
    EXPECT_TRUE(troubled.image() == one_by_one.image());
  });
}

TEST(StateMachine, CarriesIndexesVersionsAndSequencesPast31And32Bits) {
  for (const uint64_t edge : {uint64_t{1} << 31, uint64_t{1} << 32}) {
    Machine machine;
    machine.until(
        [&] { return machine.store->begin_checkpoint({edge - 3}, state_of(Ledger{{edge - 1}})); });
    machine.finish_checkpoint();
    machine.restart();
    Script script{.first = edge - 2};
    const SessionId session = script.open();
    script.write(session, edge - 1, edge - 1, {Add{"n", 1}});
    script.write(session, edge, edge - 1, {Add{"n", 1}});
    machine.run(script);
    EXPECT_EQ(machine.replies[edge], applied(Added{{edge + 1}, 2}));
  }
}

}  // namespace
}  // namespace ikada::storage
