#include <gmock/gmock.h>

#include "tests/sim/damage.h"
#include "tests/support/seeds.h"
#include "wal/reader.h"

namespace ikada::wal {
namespace {

using testing::ElementsAre;
using Payloads = std::vector<std::string>;

constexpr ReplicaId kOwner{{1}, {1}, {}};
constexpr Options kTiny{
    .segment_bytes = 32 * kKiB, .max_batch_bytes = 8 * kKiB, .ring_bytes = 64 * kKiB};

// A log on a simulated disk.
struct Rig {
  explicit Rig(uint64_t seed = 1) : random(seed), disk(timeline, seed) {
    Log::create({disk, file}, kOwner, kTiny, random);
    open();
    sync();
  }

  void open() { log.emplace(DiskFile{disk, file}, kOwner, kTiny); }
  Index last() const { return log->outline().last().index; }

  void append(uint64_t term, Bytes payload) { replace(last().value + 1, term, payload); }
  void replace(uint64_t index, uint64_t term, Bytes payload) {
    log->append({index}, {{term}, EntryKind::kCommand, payload});
  }

  void start_writes() { log->flush(commit, timeline.now()); }

  // Lets one operation complete. Returns whether there was one.
  bool step() {
    start_writes();
    if (disk.idle()) return false;
    timeline.advance_to(disk.next_completion());
    disk.poll();
    log->poll();
    return true;
  }

  void sync() {
    while (step()) {
    }
  }

  void commit_each(std::initializer_list<Bytes> payloads) {
    for (const Bytes payload : payloads) {
      append(1, payload);
      sync();
    }
  }

  void go_quiet() {
    timeline.advance_to(timeline.now() + 10ms);
    sync();
  }

  void cut_power() {
    disk.cut_power();
    open();
  }

  Payloads read_all() {
    Payloads payloads;
    Reader reader(*log);
    for (Index next = log->outline().start().index + 1; next <= last(); disk.wait_for_all()) {
      const EntryRun run = reader.read(next, last(), 3000);
      for (Bytes rest = run.bytes; !rest.empty(); ++next)
        payloads.emplace_back(take_front<Entry>(rest).payload);
    }
    return payloads;
  }

  // The bytes of the file are put back as they were.
  void restore(const std::string& contents) {
    disk.cut_power();
    file.truncate(contents.size());
    file.overwrite(0, contents);
  }

  sim::Timeline timeline;
  Random random;
  sim::SimDisk disk;
  sim::SimFile file{disk, "the log"};
  std::optional<Log> log;
  Index commit;
};

TEST(Log, CommitsABacklogWithOneWrite) {
  Rig rig;
  for (int i = 0; i < 50; ++i) rig.append(1, "entry");
  EXPECT_EQ(rig.log->durable_index(), Index{});
  rig.step();
  EXPECT_EQ(rig.log->durable_index(), Index{50});
}

TEST(Log, KeepsTheVoteAndTheCommitIndexThroughAPowerCut) {
  Rig rig;
  rig.log->save_vote({{7}, NodeId{3}});
  EXPECT_FALSE(rig.log->vote_is_durable());
  rig.commit = {1};
  rig.commit_each({"a", "b"});
  EXPECT_TRUE(rig.log->vote_is_durable());
  rig.go_quiet();
  rig.cut_power();
  EXPECT_EQ(rig.log->vote(), (Vote{{7}, NodeId{3}}));
  EXPECT_EQ(rig.log->marked_commit(), Index{1});
}

TEST(Log, DoesNotCreditACompletionToTheEntriesThatReplacedIt) {
  Rig rig;
  rig.commit_each({"a"});
  rig.append(1, "first");
  rig.start_writes();
  rig.replace(2, 2, "second");
  rig.replace(2, 3, "third");
  rig.disk.wait_for_all();
  rig.log->poll();
  EXPECT_EQ(rig.log->durable_index(), Index{1});
  rig.sync();
  EXPECT_EQ(rig.log->durable_index(), Index{2});
  rig.cut_power();
  EXPECT_THAT(rig.read_all(), ElementsAre("a", "third"));
}

TEST(Log, DropsOnlyTheTornTailWhicheverOfItsSectorsSurvive) {
  Rig rig;
  rig.commit_each({"acknowledged"});
  const std::string before = rig.file.contents();
  const std::string filler(1200, 'x');
  rig.append(1, filler);
  rig.replace(2, 2, filler + 'y');
  rig.replace(2, 3, filler + 'z');
  rig.start_writes();
  rig.disk.wait_for_all();
  const std::string after = rig.file.contents();
  std::vector<size_t> sectors;
  for (size_t at = 0; at < after.size(); at += 512) {
    if (before.compare(at, 512, after, at, 512) != 0) sectors.push_back(at);
  }
  ASSERT_EQ(sectors.size(), 6);

  for (unsigned kept = 0; kept < 64; ++kept) {
    rig.restore(before);
    for (size_t n = 0; n < sectors.size(); ++n) {
      if ((kept >> n & 1) != 0)
        rig.file.overwrite(sectors[n], Bytes(after).substr(sectors[n], 512));
    }
    rig.open();
    Payloads expected{"acknowledged"};
    if ((kept & 7) == 7) expected.push_back(kept == 63 ? filler + 'y' : filler);
    ASSERT_EQ(rig.read_all(), expected) << kept;
    ASSERT_FALSE(rig.log->owed()) << kept;

    // Filling the hole with the very same entry must not bring back what lay beyond it.
    if (expected.size() > 1) continue;
    rig.commit_each({filler});
    rig.cut_power();
    ASSERT_THAT(rig.read_all(), ElementsAre("acknowledged", filler)) << kept;
  }
}

TEST(Log, SyncsWhatItFindsInTheCacheAfterTheProcessDies) {
  for_seeds(20, [](Random& random) {
    Rig rig(random.next());
    rig.append(1, "only cached");
    rig.start_writes();
    rig.disk.abandon_operations();
    rig.open();
    ASSERT_EQ(rig.log->durable_index(), Index{1});
    rig.cut_power();
    EXPECT_THAT(rig.read_all(), ElementsAre("only cached"));
  });
}

TEST(Log, KnowsDamageFromALaterBatchEvenWithoutAMark) {
  Rig rig;
  rig.commit_each({"a", "b", "c"});
  rig.file.flip_bit(rig.file.contents().find("\x01\x01"
                                             "b") +
                    2);
  rig.cut_power();
  EXPECT_THAT(rig.read_all(), ElementsAre("a"));
  EXPECT_EQ(rig.log->owed(), (LogPosition{{1}, {3}}));
}

TEST(Log, OwesLostEntriesAcrossRestartsUntilItHoldsThemAgain) {
  Rig rig;
  rig.commit_each({"a", "b"});
  rig.go_quiet();
  rig.file.make_unreadable(sim::marked_batches(rig.file).back().offset);
  rig.cut_power();
  rig.cut_power();
  EXPECT_EQ(rig.log->owed(), (LogPosition{{1}, {2}}));
  rig.commit_each({"b"});
  EXPECT_FALSE(rig.log->owed());
}

TEST(Log, TakesABitFlipAnywhereAsHarmlessOrAsDamage) {
  Rig rig;
  rig.log->save_vote({{1}, NodeId{2}});
  rig.commit_each({"a", "b"});
  rig.go_quiet();
  const size_t end = sim::marked_batches(rig.file).back().offset + kBlockBytes;
  const std::string good = rig.file.contents();
  for (size_t offset = 0; offset < end; offset += offset % kBlockBytes < 200 ? 1 : 487) {
    rig.restore(good);
    rig.file.flip_bit(offset, offset % 8);
    rig.open();
    ASSERT_EQ(rig.log->vote(), (Vote{{1}, NodeId{2}})) << offset;
    Payloads expected{"a", "b"};
    if (rig.log->owed() == LogPosition{{1}, {2}}) expected.resize(rig.last().value);
    ASSERT_EQ(rig.read_all(), expected) << offset;
  }
}

TEST(Log, ReportsDamageThatAReaderMeets) {
  Rig rig;
  for (int i = 0; i < 40; ++i) rig.commit_each({"entry"});
  rig.go_quiet();
  rig.file.flip_bit(sim::marked_batches(rig.file).front().offset + sizeof(BatchHeader));
  EXPECT_THAT([&] { rig.read_all(); },
              testing::ThrowsMessage<Damage>(testing::HasSubstr("the log is damaged")));
}

TEST(Log, RecyclesSegmentsSoThatAppendingCostsNoMoreAfterChurn) {
  Rig rig;
  for (int i = 0; i < 500; ++i) rig.commit_each({"churn"});
  const uint64_t grown = rig.file.size();
  for (int i = 0; i < 2000; ++i) {
    rig.log->compact(rig.last(), rig.last(), 0);
    rig.sync();
    rig.append(1, "steady");
    rig.step();
    ASSERT_EQ(rig.log->durable_index(), rig.last());
  }
  EXPECT_LE(rig.file.size(), grown + kTiny.segment_bytes);
}

TEST(Log, FindsAFullDiskWhileItStillHasRoomAndRecoversByItself) {
  Rig rig;
  rig.disk.full = true;
  while (!rig.log->disk_full()) rig.commit_each({"filling"});
  rig.commit_each({"still fits"});
  EXPECT_EQ(rig.log->durable_index(), rig.last());
  rig.disk.full = false;
  rig.timeline.advance_to(rig.timeline.now() + 1s);
  rig.sync();
  EXPECT_FALSE(rig.log->disk_full());
}

// What the log should hold: every state that it has been in since it was last known durable.
struct Model {
  struct State {
    uint64_t start;
    Payloads entries;  // from index 1, with those up to `start` meaningless
  };

  void change(Rig& rig, Random& random) {
    State next = states.back();
    const uint64_t last = next.entries.size();
    if (random.chance(0.02)) {
      rig.commit = {next.start = last + random.between(1, 5)};
      next.entries.resize(next.start);
      rig.log->restart({{++term}, rig.commit}, {});
    } else {
      const bool truncates = random.chance(0.1);
      next.entries.resize(truncates ? random.between(rig.commit.value, last) : last);
      next.entries.push_back(random_bytes(random, random.between(8, kMaxEntryPayloadBytes)));
      rig.replace(next.entries.size(), truncates ? ++term : term, next.entries.back());
    }
    states.push_back(std::move(next));
  }

  // Goes back to the state that the log has recovered. Returns whether there is one.
  bool match(Rig& rig) {
    const Payloads held = rig.read_all();
    const uint64_t start = rig.log->outline().start().index.value;
    const auto found = std::ranges::find_if(states, [&](const State& state) {
      return start >= state.start && state.entries.size() == rig.last().value &&
             std::ranges::equal(std::span(state.entries).subspan(start), held);
    });
    if (found == states.end()) return false;
    states = {*found};
    return true;
  }

  std::vector<State> states{{}};
  uint64_t term = 1;
};

TEST(Log, RecoversAStateThatItWasInAfterAPowerCutAtAnyStep) {
  for_seeds(60, [](Random& random) {
    Rig rig(random.next());
    Model model;
    for (int step = 0; step < 400; ++step) {
      if (random.chance(0.5) && rig.log->has_room(kMaxEntryBytes)) model.change(rig, random);
      if (random.chance(0.5)) rig.step();
      if (rig.log->durable_index() == rig.last()) model.states = {model.states.back()};
      if (random.chance(0.1)) {
        rig.commit = std::max(rig.commit, rig.log->durable_index());
        rig.log->compact({random.between(0, rig.commit.value)}, {}, random.below(64 * kKiB));
      }
      if (!random.chance(0.04)) continue;
      rig.cut_power();
      ASSERT_FALSE(rig.log->owed());
      ASSERT_TRUE(model.match(rig));
      rig.commit = rig.log->marked_commit();
    }
  });
}

TEST(Log, CarriesIndexesPast32Bits) {
  Rig rig;
  rig.log->restart({{1}, {UINT32_MAX}}, {});
  rig.commit_each({"a", "b"});
  rig.cut_power();
  EXPECT_EQ(rig.last().value, uint64_t{UINT32_MAX} + 2);
  EXPECT_THAT(rig.read_all(), ElementsAre("a", "b"));
}

}  // namespace
}  // namespace ikada::wal
