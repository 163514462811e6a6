// The C++ client against a real node with several shards.

#include <thread>

#include "protocol/sharding.h"
#include "tests/integration/fixture.h"
#include "tests/support/seeds.h"

namespace ikada::tests {
namespace {

using testing::HasSubstr;
using Contents = std::map<std::string, std::string>;

constexpr size_t kShards = 4;

class AcrossShards : public ClusterTest {
 protected:
  void SetUp() override {
    memory_mib_ = 160;
    launch(1, {"--shards", std::to_string(kShards)});
  }

  Client read_only_client() {
    ClientSettings limited = settings();
    const Ended printed = ikada({"client-config", "--read-only"});
    write_file(folder_ / "read-only.toml", printed.output);
    limited.key = ClientSettings::from_file(folder_ / "read-only.toml").key;
    return Client(limited);
  }
};

// A key in that shard.
std::string key_in(size_t shard) {
  std::string key = "k";
  while (protocol::shard_of(key, kShards).value != shard) key += 'k';
  return key;
}

std::vector<Contents::value_type> rows_of(Cursor cursor) {
  std::vector<Contents::value_type> rows;
  while (const KeyValue* row = cursor.next()) rows.emplace_back(row->key, row->value);
  EXPECT_TRUE(cursor.result().ok()) << cursor.result().reason;
  return rows;
}

TEST_F(AcrossShards, ATxnTakesOneBranchEverywhereAndAnswersInTheCallersOrder) {
  Client shared = client();
  const auto [a, b, c] = std::array{key_in(0), key_in(1), key_in(2)};
  const Txn txn =
      Txn().if_absent(c).add(a, 1).add(b, 2).add(a, 4).put(c, "set").get(c).otherwise().get(b).del(
          a);
  const Result first = shared.commit(txn);
  ASSERT_TRUE(first.ok()) << first.reason;
  EXPECT_EQ(first.steps.at(1).sum, 2);
  EXPECT_EQ(first.steps.at(2).sum, 5);
  EXPECT_EQ(first.steps.at(4).value, "set");

  const Result second = shared.commit(txn);
  EXPECT_EQ(second.status, Status::kConflict);
  EXPECT_EQ(second.steps.at(0).value, "2");
  EXPECT_EQ(second.steps.at(0).version, shared.get(b).version);
  EXPECT_EQ(shared.get(a).status, Status::kNotFound);
}

TEST_F(AcrossShards, ARefusalInAnyShardLeavesAllUntouchedAndUnlocked) {
  Client shared = client();
  ASSERT_TRUE(shared.put(key_in(1), "text").ok());
  for (const size_t padding : {0, 5000}) {  // the larger part is the home
    const Result result =
        shared.commit(Txn().put(key_in(0), std::string(padding, 'x')).add(key_in(1), 1));
    EXPECT_THAT(std::string(result.reason), HasSubstr("not a whole number"));
    EXPECT_EQ(shared.get(key_in(0)).status, Status::kNotFound);
  }
  EXPECT_THAT(std::string(shared.commit(Txn().if_unchanged({"a", "z"}, 0, 0)).reason),
              HasSubstr("within one shard"));
}

TEST_F(AcrossShards, AnIdMakesARepeatChangeNothing) {
  const Txn txn = Txn().add(key_in(3), 1).add(key_in(0), 10).add(key_in(2), 100);
  for (int repeat = 0; repeat < 2; ++repeat) {
    const Result result = client().commit(txn, {"once"});
    EXPECT_EQ(result.steps.at(0).sum, 1);
    EXPECT_EQ(result.steps.at(1).sum, 10);
    EXPECT_EQ(result.steps.at(2).sum, 100);
  }
  EXPECT_EQ(client().get(key_in(0)).value, "10");
}

TEST_F(AcrossShards, WhatIsQueuedBeforeTheShardsAreKnownKeepsItsOrder) {
  Client fresh = client();
  std::map<std::string, std::vector<int64_t>> sums;
  int answers = 0;
  for (int i = 0; i < 400; ++i) {
    const std::string key = key_in(i % kShards);
    ASSERT_TRUE(fresh.add(key, 1, [&, key](const ResultView& result) {
      sums[key].push_back(result.sum);
      ++answers;
    }));
  }
  ASSERT_TRUE(fresh.commit(Txn().get(key_in(0)).get(key_in(3)), {}, [&](const ResultView& result) {
    EXPECT_EQ(result.steps.at(0).value, "100");
    EXPECT_EQ(result.steps.at(1).value, "100");
    ++answers;
  }));
  while (answers < 401) fresh.poll(10ms);
  for (const auto& [key, seen] : sums)
    EXPECT_TRUE(std::ranges::is_sorted(seen) && seen.back() == 100);
}

TEST_F(AcrossShards, ScansAndTransactionsMatchAnOrderedMap) {
  Client shared = client();
  Contents model;
  for_seeds(60, [&](Random& random) {
    const auto key = [&] {
      return std::string(random.chance(0.3) ? "{t}" : "") + std::to_string(random.below(1000));
    };
    const auto range = [&] { return KeyRange{key(), key()}; };
    const auto within = [&](const KeyRange& bounds) {
      const auto begin = model.lower_bound(bounds.begin);
      return std::pair(begin, bounds.begin < bounds.end ? model.lower_bound(bounds.end) : begin);
    };
    const KeyRange looked_at = range();
    const ScanOptions options{random.between(1, 300), random.chance(0.5)};
    const auto expected = [&] {
      const auto [begin, end] = within(looked_at);
      std::vector<Contents::value_type> rows;
      for (auto [low, high] = std::pair(begin, end); low != high && rows.size() < options.limit;) {
        rows.push_back(options.reverse ? *--high : *low++);
      }
      return rows;
    };

    Transaction transaction = shared.begin();
    if (const KeyRange doomed = range(); random.chance(0.1)) {
      transaction.del_range(doomed);
      model.erase(within(doomed).first, within(doomed).second);
    }
    for (int i = 0; i < 30; ++i) {
      const std::string chosen = key();
      transaction.put(chosen, model[chosen] = random_bytes(random, random.below(4000)));
    }
    EXPECT_EQ(rows_of(transaction.cursor(looked_at, options)), expected());
    ASSERT_TRUE(transaction.commit().ok());
    EXPECT_EQ(rows_of(shared.cursor(looked_at, options, {.stale = random.chance(0.3)})),
              expected());

    const Result page = shared.scan(looked_at, static_cast<uint32_t>(options.limit));
    auto [next, end] = within(looked_at);
    for (const KeyValue& row : page.rows) {
      ASSERT_NE(next, end);
      EXPECT_EQ(row.key, next++->first);
    }
    EXPECT_TRUE(page.ok() && page.rows.size() <= options.limit && (page.more || next == end));
  });
}

// The token is one key, so a reader that mixes two moments finds none, or two.
TEST_F(AcrossShards, EveryKindOfReadFindsATokenThatKeepsMovingExactlyOnce) {
  Client reader = read_only_client();
  Client shared = client();
  ASSERT_TRUE(shared.put(key_in(0), "token").ok());
  const std::jthread mover([&](const std::stop_token& stop) {
    Client own = client();
    for (size_t at = 0; !stop.stop_requested(); ++at) {
      EXPECT_TRUE(
          own.commit(Txn().del(key_in(at % kShards)).put(key_in((at + 1) % kShards), "token"))
              .ok());
    }
  });
  for (int round = 0; round < 20; ++round) {
    for (Client* client : {&reader, &shared}) {
      EXPECT_EQ(rows_of(client->cursor({})).size(), 1);
      EXPECT_EQ(client->scan({}, 10).rows.size(), 1);
      const Result audit = client->transact([](Transaction& transaction) {
        int found = 0;
        for (size_t shard = 0; shard < kShards; ++shard)
          found += transaction.get(key_in(shard)).ok();
        if (found != 1) throw std::logic_error("the token was lost or doubled");
      });
      EXPECT_TRUE(audit.ok()) << audit.reason;
    }
  }
}

TEST_F(AcrossShards, ATransactionConflictsWithAPhantomInAnyShard) {
  Client shared = client();
  for (size_t shard = 0; shard < kShards; ++shard) {
    Transaction transaction = shared.begin();
    EXPECT_EQ(rows_of(transaction.cursor({"k", "l"})).size(), shard);
    transaction.put("count", std::to_string(shard));
    ASSERT_TRUE(shared.put(key_in(shard), "phantom").ok());
    EXPECT_EQ(transaction.commit().status, Status::kConflict);
  }
  EXPECT_EQ(shared.get("count").status, Status::kNotFound);
}

}  // namespace
}  // namespace ikada::tests
