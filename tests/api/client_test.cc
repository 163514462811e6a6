// The C++ client against a real node: threads, contention and limits.

#include <sys/wait.h>
#include <unistd.h>

#include <thread>

#include "base/limits.h"
#include "tests/api/one_node.h"

namespace ikada::tests {
namespace {

using testing::HasSubstr;
using EmbeddedClient = OneNode;

constexpr int kThreads = 6;

void on_many_threads(const std::function<void(int)>& work) {
  std::vector<std::jthread> threads;
  threads.reserve(kThreads);
  for (int thread = 0; thread < kThreads; ++thread) threads.emplace_back(work, thread);
}

TEST_F(EmbeddedClient, ThreadsThatShareItEachGetTheirOwnAnswers) {
  constexpr int kRounds = 100;
  Client shared = client();
  on_many_threads([&](int thread) {
    const std::string own = "thread " + std::to_string(thread);
    for (int round = 1; round <= kRounds; ++round) {
      EXPECT_EQ(shared.add(own, 1).sum, round);
      EXPECT_EQ(shared.get(own).value, std::to_string(round));
      EXPECT_TRUE(shared.add("all", 1).ok());
    }
  });
  EXPECT_EQ(shared.get("all").value, std::to_string(kThreads * kRounds));
}

TEST_F(EmbeddedClient, RefusesEveryCallInAForkedChildAndGoesOnInTheParent) {
  Client inherited = client();
  ASSERT_TRUE(inherited.put("k", "parent").ok());
  const pid_t child = fork();
  if (child == 0) {
    Status queued = Status::kOk;
    const bool taken =
        inherited.del("k", [&](const ResultView& result) { queued = result.status; });
    const bool refused = taken && queued == Status::kRefused &&
                         inherited.put("k", "child").status == Status::kRefused;
    _exit(refused && client().put("fresh", "child").ok() ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  EXPECT_EQ(inherited.get("k").value, "parent");
}

TEST_F(EmbeddedClient, TransactLosesNoUpdateUnderContention) {
  constexpr int kRounds = 20;
  Client shared = client();
  on_many_threads([&](int) {
    for (int round = 0; round < kRounds; ++round) {
      const Result result = shared.transact([](Transaction& transaction) {
        transaction.put("marks", transaction.get("marks").value + 'x');
      });
      EXPECT_TRUE(result.ok()) << result.reason;
    }
  });
  EXPECT_EQ(shared.get("marks").value.size(), kThreads * kRounds);
}

TEST_F(EmbeddedClient, ATransactionMayHave200000OperationsAndNoMore) {
  Client writer = client();
  Txn txn;
  for (size_t i = 0; i < kMaxTransactionOperations; ++i) txn.add("n", 1);
  const Result largest = writer.commit(txn);
  ASSERT_EQ(largest.steps.size(), kMaxTransactionOperations) << largest.reason;
  EXPECT_EQ(largest.steps.back().sum, 200'000);

  const Result over = writer.commit(txn.add("n", 1));
  EXPECT_EQ(over.status, Status::kRefused);
  EXPECT_THAT(over.reason, HasSubstr("200,000"));
  EXPECT_EQ(writer.get("n").value, "200000");
}

TEST_F(EmbeddedClient, ATransactionMayHave16MiBAndNoMore) {
  constexpr size_t kRoomForFraming = 32;
  const std::string value(kMaxValueBytes - kRoomForFraming, 'v');
  Client writer = client();
  Txn txn;
  for (size_t i = 0; i < kMaxTransactionBytes / kMaxValueBytes; ++i) {
    txn.put(std::to_string(i), value);
  }
  const Result largest = writer.commit(txn);
  ASSERT_TRUE(largest.ok()) << largest.reason;
  EXPECT_TRUE(writer.get("15").value == value);

  const Result over = writer.commit(txn.put("over", std::string(16 * kRoomForFraming, 'v')));
  EXPECT_EQ(over.status, Status::kRefused);
  EXPECT_THAT(over.reason, HasSubstr("16 MiB"));
  EXPECT_EQ(writer.get("over").status, Status::kNotFound);
}

}  // namespace
}  // namespace ikada::tests
