// What a node lets each kind of key do.

#include <gtest/gtest.h>

#include "protocol/two_phase.h"
#include "tests/dataplane/scenario.h"

namespace ikada::sim {
namespace {

using namespace protocol;
using enum Authority;
using Roles = std::set<Authority>;

// The roles for which `attempt` takes effect. The leader must count each of the others as dropped.
Roles who_may(const std::function<bool(Scenario&, Caller&)>& attempt) {
  Roles allowed;
  for (const Authority role : link::kRoles) {
    Scenario s;
    Caller caller(s, role);
    const auto dropped = [&] { return s.a().parts().peers.transport().dropped(); };
    const uint64_t before = dropped();
    const bool took_effect = attempt(s, caller);
    EXPECT_EQ(dropped() - before, took_effect ? 0 : 1);
    if (took_effect) allowed.insert(role);
  }
  return allowed;
}

Roles who_gets_an_answer_to(const Message& message) {
  return who_may([&](Scenario& s, Caller& caller) {
    caller.send(s.a().address, message);
    return s.run_until([&] { return !caller.last_reply().empty(); }, 100ms);
  });
}

Roles who_may_submit(const Command& command) {
  return who_may([&](Scenario& s, Caller& caller) {
    const Index before = s.safety().committed();
    caller.send(s.a().address, Submit{}, command);
    return s.run_until([&] { return s.safety().committed() > before; }, 100ms);
  });
}

TEST(Authority, AnyKeyReads) {
  const Roles all{kReadOnly, kReadWrite, kAdmin, kPeer};
  EXPECT_EQ(who_gets_an_answer_to(Read{.query = Get{{encode(Bytes("key"))}}}), all);
  EXPECT_EQ(who_gets_an_answer_to(StatusRequest{}), all);
}

TEST(Authority, OnlyReadWriteAndAdminKeysWrite) {
  EXPECT_EQ(who_may_submit(OpenSession{1}), (Roles{kReadWrite, kAdmin}));
  EXPECT_EQ(who_may_submit(Write{SessionId{1}, 1, 1}), (Roles{kReadWrite, kAdmin}));
}

TEST(Authority, OnlyAnAdminKeyReachesTheTablesOfSql) {
  const std::string key = encode(Bytes("key"));
  EXPECT_EQ(who_gets_an_answer_to(Read{.keyspace = kSqlKeyspace, .query = Get{{key}}}),
            Roles{kAdmin});
  EXPECT_EQ(who_may_submit(Write{SessionId{1}, 1, 1, kSqlKeyspace}), Roles{kAdmin});
}

TEST(Authority, WithoutASessionClientsOnlyFenceARange) {
  const auto who_may_make = [](const Move& move) {
    return who_may_submit(Write{.operations = {encode(Operation(Across{encode(move)}))}});
  };
  EXPECT_EQ(who_may_make(Fence{}), (Roles{kReadOnly, kReadWrite, kAdmin, kPeer}));
  EXPECT_EQ(who_may_make(Fence{.everything = true}), (Roles{kAdmin, kPeer}));
  EXPECT_EQ(who_may_make(Fence{.patience = 1}), (Roles{kAdmin, kPeer}));
  EXPECT_EQ(who_may_make(Finish{}), (Roles{kAdmin, kPeer}));
  EXPECT_EQ(who_may_make(Prepare{}), Roles{});
}

TEST(Authority, OnlyAnAdminKeyAdministers) {
  EXPECT_EQ(who_may_submit(Verify{1}), Roles{kAdmin});
  EXPECT_EQ(who_gets_an_answer_to(ChangeMembership{}), Roles{kAdmin});
  EXPECT_EQ(who_gets_an_answer_to(TransferLeadership{}), Roles{kAdmin});
  EXPECT_EQ(who_gets_an_answer_to(AddReplica{}), Roles{kAdmin});
  EXPECT_EQ(who_gets_an_answer_to(BackupRequest{}), Roles{kAdmin});
}

TEST(Authority, OnlyAPeerKeySpeaksAsAReplica) {
  const auto greet = [](Scenario& s, Caller& caller) {
    caller.send(s.a().address, PeerMessage{NodeId{9}, s.a().id()},
                dataplane::PeerBody(dataplane::Hello{}));
    return s.run_until([&] { return !caller.last_reply().empty(); }, 100ms);
  };
  EXPECT_EQ(who_may(greet), Roles{kPeer});
  const auto gossip = [](Scenario& s, Caller& caller) {
    caller.send(s.a().address, GossipMessage{},
                dataplane::GossipBody(dataplane::Beacon{{NodeId{9}}}));
    return s.run_until([&] { return !caller.last_reply().empty(); }, 100ms);
  };
  EXPECT_EQ(who_may(gossip), Roles{kPeer});
}

TEST(SealedLink, LeavesRoomForAnAppendWithAFullEntryAtTheDefaultMtu) {
  Scenario s;
  EXPECT_GE(s.a().parts().peers.max_append_bytes(), kMaxEntryBytes);
}

}  // namespace
}  // namespace ikada::sim
