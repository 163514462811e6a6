#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>

#include "bench/operations.h"

namespace ikada::bench {
namespace {

using Verdict = Operations::Verdict;

constexpr int kDraws = 200'000;

// How often each number came, as a share of all draws.
std::vector<double> shares(uint64_t count, const std::function<uint64_t(Random&)>& draw) {
  Random random(1);
  std::vector<double> found(count);
  for (int i = 0; i < kDraws; ++i) found.at(draw(random)) += 1.0 / kDraws;
  return found;
}

std::vector<double> shares(Distribution distribution, uint64_t count) {
  KeyChooser chooser(distribution);
  return shares(count, [&](Random& random) { return chooser.draw(random, count); });
}

TEST(Distributions, ZipfianFollowsItsDefinition) {
  for (const uint64_t count : {1, 2, 3, 100, 257, 100'000}) {
    std::vector<double> expected(count);
    for (uint64_t rank = 0; rank < count; ++rank) expected[rank] = std::pow(rank + 1, -0.99);
    std::partial_sum(expected.begin(), expected.end(), expected.begin());
    auto found = shares(count, std::bind_front(&Zipfian::draw, Zipfian(count)));
    std::partial_sum(found.begin(), found.end(), found.begin());
    for (uint64_t rank = 0; rank < count; ++rank) {
      ASSERT_NEAR(found[rank], expected[rank] / expected.back(), rank < 2 ? 0.004 : 0.02)
          << rank << " of " << count;
    }
  }
}

TEST(Distributions, UniformFavoursNoKey) {
  EXPECT_THAT(shares(Distribution::kUniform, 20), testing::Each(testing::DoubleNear(0.05, 0.003)));
}

// The weights of YCSB's ten thousand million ranks add up to 26.469.
TEST(Distributions, ScrambledZipfianScattersAFewHotKeys) {
  const std::vector<double> found = shares(Distribution::kZipfian, 100'000);
  std::vector<int> by_heat(found.size());
  std::iota(by_heat.begin(), by_heat.end(), 0);
  std::ranges::sort(by_heat, std::greater(), [&](int key) { return found[key]; });
  EXPECT_NEAR(found[by_heat[0]], 1 / 26.469, 0.002);
  EXPECT_NEAR(found[by_heat[1]], std::pow(2, -0.99) / 26.469, 0.002);
  EXPECT_GT(std::abs(by_heat[0] - by_heat[1]), 1000);
}

TEST(Distributions, LatestFavoursTheNewestKeyAsKeysAreAdded) {
  KeyChooser chooser(Distribution::kLatest);
  for (const uint64_t count : {10, 1000}) {
    const auto found = shares(count, [&](Random& random) { return chooser.draw(random, count); });
    EXPECT_NEAR(found[count - 1] / found[count - 2], std::pow(2, 0.99), 0.1);
    EXPECT_GT(found[0], 0);
  }
}

class Workloads : public testing::Test {
 protected:
  static constexpr uint64_t kKeys = 1000;

  static Operations of(std::string_view name, Share share = {}) {
    return {{*std::ranges::find(kWorkloads, name, &Workload::name), kKeys}, share, 1};
  }

  static Operation next(Operations& operations, std::optional<Kind> kind = {}) {
    Operation operation{};
    do operations.begin(operation);
    while (kind && operation.kind != kind);
    return operation;
  }

  ResultView found(uint64_t key) { return {.version = 7, .value = kept(dataset_.value(key))}; }

  ResultView rows(const std::vector<uint64_t>& keys, bool more = false) {
    ResultView result{.more = more};
    for (const uint64_t key : keys)
      result.rows.push_back({kept(dataset_.key(key)), found(key).value});
    return result;
  }

  static Verdict scan(uint64_t from, uint32_t limit, const ResultView& answer) {
    Operation operation{Kind::kScan, 0, limit, {{{from}}}};
    return of("scan").receive(operation, answer);
  }

 private:
  std::string_view kept(std::string_view text) { return *texts_.emplace(text).first; }

  Dataset dataset_{Plan().value_bytes};
  std::set<std::string> texts_;
};

TEST_F(Workloads, HaveTheirStandardMixes) {
  const std::map<std::string_view, std::map<Kind, double>> standard{
      {"put", {{Kind::kUpdate, 1}}},
      {"get", {{Kind::kRead, 1}}},
      {"transfer", {{Kind::kTransfer, 1}}},
      {"scan", {{Kind::kScan, 1}}},
      {"ycsb-a", {{Kind::kRead, 0.5}, {Kind::kUpdate, 0.5}}},
      {"ycsb-b", {{Kind::kRead, 0.95}, {Kind::kUpdate, 0.05}}},
      {"ycsb-c", {{Kind::kRead, 1}}},
      {"ycsb-d", {{Kind::kRead, 0.95}, {Kind::kInsert, 0.05}}},
      {"ycsb-e", {{Kind::kScan, 0.95}, {Kind::kInsert, 0.05}}},
      {"ycsb-f", {{Kind::kRead, 0.5}, {Kind::kReadModifyWrite, 0.5}}}};
  for (const Workload& workload : kWorkloads) {
    Operations operations = of(workload.name);
    std::map<Kind, double> mix;
    for (int i = 0; i < kDraws; ++i) mix[next(operations).kind] += 1.0 / kDraws;
    for (const auto& [kind, share] : standard.at(workload.name)) {
      EXPECT_NEAR(mix[kind], share, 0.004) << workload.name;
    }
  }
}

TEST_F(Workloads, ScansAskForOneToAHundredRows) {
  Operations operations = of("ycsb-e");
  const auto lengths =
      shares(100, [&](Random&) { return next(operations, Kind::kScan).rows_left - 1; });
  EXPECT_THAT(lengths, testing::Each(testing::DoubleNear(0.01, 0.001)));
}

TEST_F(Workloads, AReadMustFindItsOwnKeysValue) {
  Operations operations = of("get");
  const auto verdict_on = [&](Operation read, const ResultView& answer) {
    return operations.receive(read, answer);
  };
  const Operation read = next(operations);
  EXPECT_EQ(verdict_on(read, found(read.key())), Verdict::kDone);
  EXPECT_EQ(verdict_on(read, found(read.key() + 1)), Verdict::kWrongRead);
  EXPECT_EQ(verdict_on(read, {.status = Status::kNotFound}), Verdict::kWrongRead);
  EXPECT_EQ(verdict_on(read, {.status = Status::kUnavailable}), Verdict::kFailed);
}

TEST_F(Workloads, AScanMustFindEveryLoadedKeyInOrder) {
  EXPECT_EQ(scan(5, 3, rows({5, 6, 7})), Verdict::kDone);
  EXPECT_EQ(scan(5, 3, rows({5, 6}, true)), Verdict::kContinue);
  EXPECT_EQ(scan(999, 9, rows({999, 1004, 1007})), Verdict::kDone);

  EXPECT_EQ(scan(5, 3, rows({5, 6})), Verdict::kWrongRead);
  EXPECT_EQ(scan(5, 3, rows({5, 7, 8})), Verdict::kWrongRead);
  EXPECT_EQ(scan(5, 1, rows({5, 6})), Verdict::kWrongRead);
  EXPECT_EQ(scan(999, 9, rows({999, 1004, 1004})), Verdict::kWrongRead);
  ResultView altered = rows({5});
  altered.rows[0].value.remove_suffix(1);
  EXPECT_EQ(scan(5, 1, altered), Verdict::kWrongRead);
}

TEST_F(Workloads, AReadModifyWriteKeepsTheVersionThatItRead) {
  Operations operations = of("ycsb-f");
  Operation operation = next(operations, Kind::kReadModifyWrite);
  EXPECT_EQ(operations.receive(operation, found(operation.key())), Verdict::kContinue);
  EXPECT_EQ(operation.sides[0].version, 7U);
  EXPECT_EQ(operations.receive(operation, {.status = Status::kConflict}), Verdict::kConflict);
}

TEST_F(Workloads, ATransferMovesMoneyBetweenTwoAccounts) {
  Operations operations = of("transfer");
  for (int i = 0; i < 10'000; ++i) {
    Operation transfer = next(operations);
    ASSERT_EQ(operations.receive(transfer, {.value = "10"}), Verdict::kContinue);
    ASSERT_EQ(operations.receive(transfer, {.value = "-3"}), Verdict::kContinue);
    const auto& [payer, payee] = transfer.sides;
    ASSERT_TRUE(payer.key != payee.key && payer.balance < -3 && payer.balance + payee.balance == 7);
    ASSERT_EQ(operations.receive(transfer, {}), Verdict::kDone);
  }
}

TEST_F(Workloads, TheLatestKeysAreReadOnlyOnceInsertedWhateverOrderTheAnswersComeIn) {
  Operations operations = of("ycsb-d", {.thread = 1, .threads = 3});
  Random random(2);
  std::vector<Operation> under_way;
  std::set<uint64_t> inserted;
  uint64_t newest_read = 0;
  for (int i = 0; i < kDraws; ++i) {
    const Operation operation = next(operations);
    if (operation.kind == Kind::kRead) {
      ASSERT_TRUE(operation.key() < kKeys || inserted.contains(operation.key()));
      newest_read = std::max(newest_read, operation.key());
      continue;
    }
    ASSERT_EQ((operation.key() - kKeys) % 3, 1U);
    under_way.push_back(operation);
    if (under_way.size() < 10) continue;
    std::swap(under_way[random.below(under_way.size())], under_way.back());
    const ResultView answer{.status = random.chance(0.1) ? Status::kUnknown : Status::kOk};
    if (operations.receive(under_way.back(), answer) == Verdict::kDone) {
      ASSERT_TRUE(inserted.insert(under_way.back().key()).second);
    }
    under_way.pop_back();
  }
  EXPECT_GT(newest_read + 1000, *inserted.rbegin());
}

}  // namespace
}  // namespace ikada::bench
