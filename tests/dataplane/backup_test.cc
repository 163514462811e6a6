// What a replica sends to an operator who asks for a backup.

#include <gmock/gmock.h>

#include "protocol/two_phase.h"
#include "tests/dataplane/scenario.h"
#include "tests/support/seeds.h"

namespace ikada::sim {
namespace {

using namespace protocol;
using testing::HasSubstr;

// One transfer, a chunk at a time.
struct Backup {
  Backup(Scenario& scenario, SimNode& source, BackupMode mode = BackupMode::kLatest)
      : s(scenario),
        node(source),
        caller(s, Authority::kAdmin),
        request{s.random.next(), 0, mode} {}

  // Returns whether the next chunk came in time.
  bool fetch(Duration limit = 5s) {
    for (const Instant end = s.timeline.now() + limit; s.timeline.now() < end;) {
      caller.send(node.address, request);
      if (s.run_until([&] { return take_reply(); }, 50ms)) return refusal.empty();
    }
    return false;
  }

  bool fetch_all() {
    while (!finished && fetch()) {
    }
    return finished;
  }

  bool take_reply() {
    const auto envelope = decode<Envelope>(caller.last_reply());
    if (!envelope) return false;
    if (const auto* reply = std::get_if<AdminReply>(&envelope->message)) {
      return refusal = reply->refusal, true;
    }
    const auto& chunk = std::get<Chunk>(envelope->message);
    if (chunk.number != request.number || chunk.kind == ChunkKind::kNotYet) return false;
    for (Bytes rest = chunk.bytes.bytes; chunk.kind != ChunkKind::kState && !rest.empty();) {
      const auto row = take_front<Row>(rest);
      rows.emplace(storage::TreeKey::user_part(row.key), row.value);
    }
    finished = chunk.kind == ChunkKind::kLastRows;
    ++request.number;
    return true;
  }

  Scenario& s;
  SimNode& node;
  Caller caller;
  BackupRequest request;
  std::map<std::string, std::string> rows;
  std::string refusal;
  bool finished = false;
};

TEST(Backups, HoldEveryAcknowledgedWriteThoughTheSourceLags) {
  for_seeds(10, [](Random& random) {
    Scenario s(3, random.next());
    SimNode& source = random.chance(0.3) ? s.a() : s.b();
    s.b().pause_until(s.timeline.now() + 100ms);
    const std::string value(random.between(1, 20'000), 'v');
    ASSERT_TRUE(s.put("acknowledged", value).ok());
    s.begin(Put{"under way", value});
    Backup backup(s, source);
    ASSERT_TRUE(backup.fetch_all()) << backup.refusal;
    EXPECT_TRUE(backup.rows["acknowledged"] == value);
  });
}

TEST(Backups, ShowOneMomentHoweverMuchIsOverwrittenMeanwhile) {
  Scenario s;
  const std::string old_value(1000, 'o');
  s.fill(100, old_value);
  Backup backup(s, s.b());
  ASSERT_TRUE(backup.fetch());
  const uint64_t checkpoints = s.b().counters().checkpoints;
  while (!backup.finished) {
    s.fill(100);
    ASSERT_TRUE(backup.fetch()) << backup.refusal;
  }
  EXPECT_GT(s.b().counters().checkpoints, checkpoints + 2);
  EXPECT_THAT(backup.rows, testing::SizeIs(100));
  EXPECT_THAT(backup.rows, testing::Each(testing::Pair(testing::_, old_value)));
}

TEST(Backups, AtACutHoldATransactionWhoseLockWentInTheMiddleOfACommand) {
  dataplane::ReplicaOptions options = small_options();
  options.machine.keys_per_slice = 4;
  Scenario s(1, 1, options);
  const TxnId txn{{}, SessionId{1}, 1};
  const std::string part = encode(Step(Put{"locked", "committed"}));
  const std::string prepare = encode(Move(Prepare{txn, kMaxPatience, {.then = part}}));
  ASSERT_TRUE(s.finish(s.begin(Across{prepare})).ok());
  Backup earlier(s, s.a());  // for a checkpoint that has the lock
  ASSERT_TRUE(earlier.fetch_all());
  Backup cut(s, s.a(), BackupMode::kCut);
  ASSERT_FALSE(cut.fetch(100ms));

  // These share a command, which takes several turns.
  std::string steps;
  for (int n = 0; n < 20; ++n) encode_onto(steps, Step(Put{"key" + std::to_string(n), ""}));
  const Index checkpoint = s.a().parts().store.checkpoint().index;
  s.begin(Across{encode(Move(Finish{txn, Ruling::kThen}))});
  s.begin(Transact{.then = steps});
  const storage::StateMachine& machine = s.a().parts().machine;
  s.await([&] { return machine.locks().empty(); }, "the lock to go");
  ASSERT_EQ(machine.applied(), checkpoint);

  ASSERT_TRUE(cut.fetch_all()) << cut.refusal;
  EXPECT_EQ(cut.rows["locked"], "committed");
  EXPECT_THAT(cut.rows, testing::SizeIs(21));
}

TEST(Backups, FallSilentWhenNoLargeDatagramGetsThrough) {
  Scenario s;
  s.fill(20);
  Backup backup(s, s.a());
  ASSERT_TRUE(backup.fetch());
  s.network.weather.max_payload_bytes = 1000;
  EXPECT_FALSE(backup.fetch(1s));
  const auto last = std::get<Chunk>(decode<Envelope>(backup.caller.last_reply())->message);
  EXPECT_EQ(last.kind, ChunkKind::kState) << "it was told to go on waiting";
}

TEST(Backups, ComeFromALeaderThatIsCutOffOnlyIfStale) {
  Scenario s;
  s.put("key", "value");
  s.isolate(s.a().address);
  Backup confirmed(s, s.a());
  EXPECT_FALSE(confirmed.fetch(2s));
  EXPECT_EQ(confirmed.caller.last_reply(), "");
  Backup stale(s, s.a(), BackupMode::kStale);
  ASSERT_TRUE(stale.fetch_all());
  EXPECT_EQ(stale.rows["key"], "value");
}

TEST(Backups, AreRefusedByANodeThatHoldsNoData) {
  Scenario s;
  SimNode& joiner = s.add_joiner();
  joiner.start();
  Backup backup(s, joiner, BackupMode::kStale);
  EXPECT_FALSE(backup.fetch());
  EXPECT_THAT(backup.refusal, HasSubstr("no whole copy"));
}

TEST(Backups, AreBoundedAndEndWhenClosedOrForgotten) {
  Scenario s;
  std::deque<Backup> backups;
  const auto opens = [&] { return backups.emplace_back(s, s.b()).fetch(); };
  for (size_t n = 0; n < dataplane::SnapshotSource::kMaxBackups; ++n) ASSERT_TRUE(opens());
  EXPECT_FALSE(opens());
  EXPECT_THAT(backups.back().refusal, HasSubstr("too many"));

  backups[0].caller.send(s.b().address, CloseBackup{backups[0].request.transfer});
  s.run_for(10ms);
  EXPECT_TRUE(opens());

  s.run_for(31s);
  EXPECT_FALSE(backups[1].fetch());
  EXPECT_THAT(backups[1].refusal, HasSubstr("kept waiting"));
  EXPECT_TRUE(opens());
}

}  // namespace
}  // namespace ikada::sim
