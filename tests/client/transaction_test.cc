#include <gmock/gmock.h>

#include "client/pager.h"
#include "tests/dataplane/scenario.h"

namespace ikada::sim {
namespace {

using testing::HasSubstr;

// An interactive transaction, made of the same parts as the blocking one.
class Session {
 public:
  explicit Session(Scenario& s) : s_(s), snapshot_(s.client.core().new_snapshot()) {}

  Result get(Bytes key) {
    Result result = s_.call([&](client::Core& core, Callback done) {
      return core.get(key, {}, std::move(done), &snapshot_);
    });
    draft_.note_read(key, result.version);
    return result;
  }

  // The keys, joined.
  std::string scan(const KeyRange& range, ScanOptions options = {}) {
    std::string keys;
    for (client::Pager pager(range, options, &draft_);;) {
      while (const KeyValue* row = pager.next()) keys += row->key;
      if (!pager.needs_page()) return keys;
      pager.take(s_.call([&](client::Core& core, Callback done) {
        return core.scan(pager.next_scan(), {}, std::move(done), &snapshot_);
      }));
    }
  }

  protocol::WriteSet& writes() { return draft_.writes(); }
  Status commit() { return s_.commit(draft_.as_txn()).status; }

 private:
  Scenario& s_;
  client::Snapshot snapshot_;
  client::Draft draft_{snapshot_};
};

void fail_over(Scenario& s) {
  s.a().kill();
  s.await_leader();
}

TEST(InteractiveTransactions, OfTwoThatReadAndWriteOneKeyOneConflicts) {
  Scenario s;
  ASSERT_TRUE(s.put("balance", "100").ok());
  Session first(s);
  Session second(s);
  for (Session* session : {&first, &second}) {
    ASSERT_EQ(session->get("balance").value, "100");
    session->writes().set("balance", "110");
  }
  EXPECT_EQ(first.commit(), Status::kOk);
  EXPECT_EQ(second.commit(), Status::kConflict);
}

TEST(InteractiveTransactions, CommitWholeOrFailWholeAcrossAFailover) {
  Scenario s;
  Session writer(s);
  Session reader(s);
  for (Session* session : {&writer, &reader})
    ASSERT_EQ(session->get("x").status, Status::kNotFound);
  writer.writes().set("x", "1");
  fail_over(s);
  writer.writes().set("y", "2");
  EXPECT_EQ(s.get("x").status, Status::kNotFound);
  EXPECT_EQ(writer.commit(), Status::kOk);
  EXPECT_EQ(s.get("x").version, s.get("y").version);

  // The new leader has no such snapshot, and does not quietly start a fresh one.
  const Result read = reader.get("y");
  EXPECT_EQ(read.status, Status::kConflict);
  EXPECT_THAT(read.reason, HasSubstr("snapshot is too old"));
}

TEST(InteractiveTransactions, KeepTheirSnapshotWhenTheLeadershipIsHandedOver) {
  Scenario s;
  ASSERT_TRUE(s.put("y", "old").ok());
  Session reader(s);
  ASSERT_EQ(reader.get("x").status, Status::kNotFound);
  s.admin.transfer_leadership(s.b().id());
  s.await([&] { return s.b().leads(); }, "the handover");
  ASSERT_TRUE(s.put("y", "new").ok());
  EXPECT_EQ(reader.get("y").value, "old");
}

TEST(InteractiveTransactions, ScanTheirSnapshotUnderTheirOwnWritesAndCatchAPhantom) {
  Scenario s;
  ASSERT_TRUE(s.commit(Txn().put("a", "").put("c", "").put("e", "").put("g", "")).ok());
  Session session(s);
  ASSERT_EQ(session.scan({}), "aceg");
  ASSERT_TRUE(s.put("f", "").ok());
  session.writes().erase_range("a", "d");
  session.writes().set("b", "");
  session.writes().set("g", std::nullopt);
  session.writes().set("h", "");
  EXPECT_EQ(session.scan({}), "beh");
  EXPECT_EQ(session.scan({}, {.limit = 2, .reverse = true}), "he");
  EXPECT_EQ(session.scan({"c", ""}, {.limit = 1}), "e");
  EXPECT_EQ(session.commit(), Status::kConflict);
}

TEST(InteractiveTransactions, KeepTheirSnapshotHoweverManyKeysAreInserted) {
  dataplane::ReplicaOptions options = small_options();
  options.machine.snapshots.bytes = kKiB;
  Scenario s(3, 1, options);
  ASSERT_TRUE(s.commit(Txn().put("a", "").put("z", "")).ok());
  Session session(s);
  ASSERT_TRUE(session.get("a").ok());
  Txn inserts;
  for (int key = 0; key < 10'000; ++key) inserts.put("m" + std::to_string(key), "");
  ASSERT_TRUE(s.commit(inserts).ok());
  EXPECT_EQ(session.get("m1").status, Status::kNotFound);
  EXPECT_EQ(session.scan({}), "az");
  EXPECT_EQ(session.scan({}, {.reverse = true}), "za");
}

TEST(InteractiveTransactions, DoNotConflictOverKeysPastTheirScansLimit) {
  Scenario s;
  ASSERT_TRUE(s.put("a", "").ok());
  Session session(s);
  ASSERT_EQ(session.scan({}, {.limit = 1}), "a");
  ASSERT_TRUE(s.put("b", "").ok());
  session.writes().set("a", std::nullopt);
  EXPECT_EQ(session.commit(), Status::kOk);
}

TEST(RequestIds, MakeARetryAfterAnUnknownOutcomeTakeEffectOnceAcrossAFailover) {
  Scenario s;
  s.network.cut(s.a().address.ip, s.client.address.ip);
  const Txn add = Txn().add("n", 1);
  ASSERT_EQ(s.commit(add, {"the id"}).status, Status::kUnknown);
  fail_over(s);
  ASSERT_EQ(s.add("n").sum, 2);
  EXPECT_EQ(s.commit(add, {"the id"}).steps.at(0).sum, 1);
  EXPECT_EQ(s.get("n").value, "2");
}

}  // namespace
}  // namespace ikada::sim
