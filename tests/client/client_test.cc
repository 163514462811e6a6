#include <gmock/gmock.h>

#include "tests/dataplane/scenario.h"
#include "tests/support/seeds.h"

namespace ikada::sim {
namespace {

using testing::HasSubstr;

void deafen_client(Scenario& s) {
  for (const SimNode& node : s.nodes()) s.network.cut(node.address.ip, s.client.address.ip);
}

TEST(Client, PacksWaitingOperationsIntoOneEntry) {
  Scenario s;
  const Index before = s.safety().committed();
  for (int i = 0; i < 49; ++i) s.begin(protocol::Add{"n", 1});
  EXPECT_EQ(s.add("n").sum, 50);
  EXPECT_EQ(s.safety().committed(), before + 1);
}

TEST(Client, GathersAStreamOfWritesThatEachCameAlone) {
  Scenario s;
  s.add("n");
  const Index before = s.safety().committed();
  for (int i = 0; i < 50; ++i) {
    s.begin(protocol::Add{"n", 1});
    s.client.core().flush();
  }
  EXPECT_EQ(s.add("n").sum, 52);
  EXPECT_EQ(s.safety().committed(), before + 4 + 1);
}

TEST(Client, AsksEverLessWhileThereIsNoLeaderAndStillFindsTheNext) {
  for (const bool survivor : {false, true}) {
    Scenario s;
    SimClient& patient = s.add_client(1min);
    std::optional<Status> outcome;
    s.a().kill();
    s.b().kill();
    if (!survivor) s.c().kill();
    ASSERT_TRUE(patient.core().write(protocol::Put{"k", "v"},
                                     [&](const ResultView& result) { outcome = result.status; }));
    s.run_for(4s);
    size_t sent = 0;
    s.network.on_send = [&](const Packet& packet) { sent += packet.from == patient.address; };
    s.run_for(1s);
    EXPECT_LE(sent, 15U);

    s.start_all();
    s.await_leader();
    s.run_for(500ms);
    EXPECT_EQ(outcome, Status::kOk);
  }
}

TEST(Pacer, WaitsLongerThan200MsOnlyWhileAnswersStaySlow) {
  client::Pacer pacer;
  pacer.measured(1ms);
  pacer.measured(400ms);
  EXPECT_EQ(pacer.patience(), 200ms);
  pacer.measured(400ms);
  EXPECT_EQ(pacer.patience(), 800ms);
  pacer.measured(1ms);
  EXPECT_EQ(pacer.patience(), 200ms);
}

TEST(Client, SparesALeaderThatIsOnlySlow) {
  Scenario s(1);
  s.add("n");
  size_t sent = 0;
  s.network.on_send = [&](const Packet& packet) { sent += packet.from == s.client.address; };
  s.a().pause_until(s.now() + 400ms);
  EXPECT_EQ(s.add("n").sum, 2);
  EXPECT_LE(sent, 20U);
}

TEST(Client, LeavesADeadLeaderHoweverShortItsTimeout) {
  for (const bool reads : {false, true}) {
    Scenario s;
    SimClient& hasty = s.add_client(5ms);
    const auto succeeds = [&] {
      bool answered = false;
      const auto done = [&](const ResultView& result) {
        answered = result.status == Status::kNotFound;
      };
      EXPECT_TRUE(reads ? hasty.core().get("absent", {}, done)
                        : hasty.core().write(protocol::Delete{"absent"}, done));
      s.run_for(10ms);
      return answered;
    };
    const auto soon_succeeds = [&] {
      for (int tries = 0; tries < 200; ++tries) {
        if (succeeds()) return true;
      }
      return false;
    };
    ASSERT_TRUE(soon_succeeds());
    s.a().kill();
    EXPECT_TRUE(soon_succeeds()) << (reads ? "a read" : "a write");
  }
}

TEST(Client, KeepsPipelinedWritesInOrderAndOnceThroughABadNetwork) {
  for_seeds(10, [](Random& random) {
    Scenario s(3, random.next());
    s.network.weather = {.max_delay = 300us, .loss = 0.05, .duplication = 0.1, .replay = 0.05};
    std::vector<Scenario::Call> calls;
    for (int i = 0; i < 300; ++i) {
      calls.push_back(s.begin(protocol::Add{"n", 1}));
      s.run_for(50us);
    }
    for (int64_t sum = 1; const auto& call : calls) ASSERT_EQ(s.finish(call).sum, sum++);
  });
}

TEST(Client, CallsAWriteUnknownNotFailedWhenItsLeaderIsDeposedBeforeReplying) {
  Scenario s;
  deafen_client(s);
  const auto put = s.begin(protocol::Put{"k", "v"});
  s.run_for(30us);
  s.admin.transfer_leadership(s.b().id());
  s.run_for(10ms);
  s.network.heal();
  s.network.cut(s.b().address.ip, s.client.address.ip);
  EXPECT_EQ(s.finish(put).status, Status::kUnknown);
  s.network.heal();
  EXPECT_EQ(s.get("k").value, "v");
}

TEST(Client, GetsTheOriginalReplyFromANewLeaderThatHasItOnlyFromASnapshot) {
  Scenario s;
  s.c().kill();
  deafen_client(s);
  const auto add = s.begin(protocol::Add{"n", 1});
  SimClient& other = s.add_client(1s);
  for (int i = 0; i < 300; ++i) {
    ASSERT_TRUE(other.core().write(protocol::Add{"n", 10}, [](const ResultView&) {}));
    s.run_for(1ms);
  }
  s.c().start();
  s.verify();
  ASSERT_EQ(s.c().counters().snapshots_installed, 1);
  s.admin.transfer_leadership(s.c().id());
  s.await([&] { return s.c().leads(); }, "a transfer");
  s.network.heal();
  EXPECT_EQ(s.finish(add).sum, 1);
  EXPECT_EQ(s.get("n").value, "3001");
}

TEST(Client, NeverResendsAWriteUnderANewSession) {
  dataplane::ReplicaOptions options = small_options();
  options.machine.sessions.count = 1;
  Scenario s(3, 1, options);
  deafen_client(s);
  const auto add = s.begin(protocol::Add{"n", 1});
  ASSERT_TRUE(s.add_client(1s).core().write(protocol::Put{"k", "v"}, [](const ResultView&) {}));
  s.run_for(10ms);
  s.network.heal();
  const Result result = s.finish(add);
  EXPECT_EQ(result.status, Status::kUnknown);
  EXPECT_THAT(result.reason, HasSubstr("session"));
  EXPECT_EQ(s.add("n").sum, 2);
}

TEST(Client, ReplacesASessionThatWasEvictedWhileItSatIdle) {
  dataplane::ReplicaOptions options = small_options();
  options.machine.sessions.count = 1;
  Scenario s(3, 1, options);
  ASSERT_TRUE(s.add_client(1s).core().write(protocol::Put{"k", "v"}, [](const ResultView&) {}));
  s.run_for(11s);
  EXPECT_EQ(s.add("n").sum, 1);
}

TEST(Client, KeepsUpWithMembersWhileItsLeaderStaysTheSame) {
  Scenario s;
  std::vector<Member> members{Operator::as_member(s.a(), Seat::kVoter)};
  for (int i = 0; i < 2; ++i) {
    SimNode& fresh = s.add_joiner();
    fresh.start();
    members.push_back(Operator::as_member(fresh, Seat::kLearner));
  }
  s.admin.change_membership(members);
  s.run_for(500ms);
  for (Member& member : members) member.seat = Seat::kVoter;
  s.admin.change_membership(members);
  s.run_for(500ms);
  ASSERT_TRUE(s.put("k", "v").ok());
  for (SimNode* old : {&s.a(), &s.b(), &s.c()}) old->kill();
  EXPECT_EQ(s.get("k").value, "v");
}

TEST(Client, AsksAgainForTheKeysThatDidNotFitOneReply) {
  Scenario s;
  s.fill(20, std::string(30'000, 'v'));
  std::vector<Scenario::Call> calls(21);
  for (size_t key = 0; key < calls.size(); ++key)
    calls[key] = s.begin_get("key" + std::to_string(key));
  for (size_t key = 0; key < 20; ++key) EXPECT_EQ(s.finish(calls[key]).value.size(), 30'000);
  EXPECT_EQ(s.finish(calls[20]).status, Status::kNotFound);
}

TEST(Client, MatchesEachAnswerToItsKeyWhenRepliesComeInPartsThroughABadNetwork) {
  for_seeds(10, [](Random& random) {
    Scenario s(3, random.next());
    std::vector<std::string> values(300);
    for (size_t key = 0; key < values.size(); ++key) {
      values[key] = random_bytes(random, random.below(random.chance(0.98) ? 260 : 3000));
      s.begin(protocol::Put{std::to_string(key), values[key]});
    }
    ASSERT_TRUE(s.put("last", "").ok());
    s.network.weather = {.max_delay = 300us, .loss = 0.05, .duplication = 0.1, .replay = 0.05};
    std::vector<Scenario::Call> calls;
    calls.reserve(values.size());
    for (size_t key = 0; key < values.size(); ++key)
      calls.push_back(s.begin_get(std::to_string(key)));
    for (size_t key = 0; key < values.size(); ++key) {
      const Result result = s.finish(calls[key]);
      ASSERT_TRUE(result.ok()) << result.reason;
      ASSERT_EQ(result.value, values[key]);
    }
  });
}

TEST(Client, RefusesWhatIsPastALimitAtOnceAndNamesIt) {
  Scenario s;
  const std::string key(kMaxKeyBytes + 1, 'k');
  EXPECT_THAT(s.begin(protocol::Delete{key})->value().reason, HasSubstr("1 KiB"));
  EXPECT_THAT(s.begin_get(key)->value().reason, HasSubstr("1 KiB"));
  EXPECT_THAT(s.begin(protocol::Put{"k", std::string(kMaxValueBytes + 1, 'v')})->value().reason,
              HasSubstr("1 MiB"));
  EXPECT_TRUE(s.put(key.substr(1), "").ok());
  EXPECT_TRUE(s.put("", "the empty key").ok());
}

TEST(Client, PushesBackInsteadOfQueueingWithoutBound) {
  Scenario s;
  const std::string value(1300, 'v');
  size_t queued = 0;
  while (s.client.core().write(protocol::Put{"k", value}, [](const ResultView&) {})) ++queued;
  EXPECT_EQ(queued, kMaxRequestsInFlight);
  s.run_for(1s);
  EXPECT_TRUE(s.put("k", value).ok());
}

TEST(KeyRange, WithAPrefixEndsJustPastEveryKeyThatHasIt) {
  EXPECT_EQ(KeyRange::with_prefix("ab").end, "ac");
  EXPECT_EQ(KeyRange::with_prefix("a\x7f").end, "a\x80");
  EXPECT_EQ(KeyRange::with_prefix("a\xff\xff").end, "b");
  EXPECT_EQ(KeyRange::with_prefix("\xff").end, "");
  EXPECT_EQ(KeyRange::with_prefix("").end, "");
}

}  // namespace
}  // namespace ikada::sim
