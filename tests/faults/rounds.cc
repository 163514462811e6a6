#include "tests/faults/rounds.h"

#include <absl/cleanup/cleanup.h>

#include "tests/faults/sql_workload.h"
#include "tests/sim/txn_workload.h"
#include "tests/sim/workload.h"

namespace ikada::faults {
namespace {

constexpr Duration kFaultyTime = 5s;
constexpr size_t kRoundsOfBallast = 16;

constexpr const char* kWrites = "acknowledged writes";
constexpr const char* kLargeWrites = "acknowledged large writes";
constexpr const char* kCommits = "transactions committed";
constexpr const char* kCommitsAcross = "transactions committed across shards";
constexpr const char* kSqlCommits = "SQL transactions committed";

enum class Phase : uint8_t { kRaging, kHealing, kCalm };

// The simulator's clients and the ballast, on one thread.
class KeyValueLoad {
 public:
  KeyValueLoad(const Testbed& testbed, uint32_t keyspace, uint64_t round, uint64_t seed)
      : arena_(testbed, keyspace, seed),
        operations(arena_, 3, 5ms),
        transactions(arena_, 3, 30ms),
        ballast(arena_, round) {}

  // Starts calls while the faults rage, and sees to those under way until the cluster is healthy.
  void run(const std::atomic<Phase>& phase) {
    std::ignore = arena_.run_until([&] { return phase != Phase::kRaging; }, 24h);
    operations.stop();
    transactions.stop();
    ballast.stop();
    std::ignore = arena_.run_until([&] { return phase == Phase::kCalm; }, 24h);
  }

  void read_back_and_check() {
    if (!arena_.run_until([&] { return ballast.idle(); }, tests::kPatience) ||
        !transactions.read_back(tests::kPatience) ||
        !operations.write_and_read_back(tests::kPatience)) {
      throw sim::Violation("the clients made no progress without faults");
    }
    operations.check();
    transactions.check();
  }

 private:
  LiveArena arena_;

 public:
  sim::Workload operations;
  sim::TxnWorkload transactions;
  Ballast ballast;
};

}  // namespace

Rounds::Rounds(Testbed& testbed, Story& story, uint64_t seed)
    : testbed_(testbed),
      story_(story),
      random_(seed),
      nemesis_(testbed, story, random_.next()),
      operator_(testbed, story, random_.next()) {
  testbed.await_healthy();
  sql_url_ = run(testbed.ikada({"sql-url", "--timeout", "60"}));
  sql_url_.pop_back();
}

void Rounds::play(uint64_t round) {
  const auto keyspace = static_cast<uint32_t>(Ballast::kKeyspace + round);
  SqlWorkload sql(testbed_, sql_url_, random_.next());
  KeyValueLoad load(testbed_, keyspace, round, random_.next());
  std::atomic<Phase> phase = Phase::kRaging;
  std::future<void> clients = std::async(std::launch::async, [&] { load.run(phase); });
  {
    // Whatever fails, no thread is left waiting.
    const absl::Cleanup stop = [&] {
      phase = Phase::kCalm;
      for (Host& host : testbed_.hosts) host.resume();
    };
    rage();
    phase = Phase::kHealing;
    heal();
  }
  clients.get();
  load.read_back_and_check();
  story_.count(kSqlCommits, sql.finish());
  story_.count(kWrites, load.operations.acknowledged());
  story_.count(kLargeWrites, load.ballast.receipts().acknowledged.size());
  story_.count("unknown outcomes", load.operations.unknown());
  story_.count(kCommits, load.transactions.commits());
  story_.count(kCommitsAcross, load.transactions.commits_across());
  story_.count("clients that died while committing", load.transactions.deaths());

  testbed_.verify();
  keep(load.ballast.receipts());
  erase(keyspace);
}

void Rounds::rage() {
  operator_.begin();
  nemesis_.rage(kFaultyTime, [&] {
    operator_.attend();
    for (Host& host : testbed_.hosts) host.check();
  });
}

void Rounds::heal() {
  tests::await("the change of members to end", [&] {
    testbed_.revive();
    return operator_.attend();
  });
  testbed_.await_healthy();
  operator_.make_up_voters();
}

// The store grows for many rounds and then shrinks at once, so that its files both grow and are
// reused.
void Rounds::keep(Ballast::Receipts receipts) {
  ballast_.push_back(std::move(receipts));
  if (ballast_.size() < kRoundsOfBallast) return;
  audit_ballast();
  erase(Ballast::kKeyspace);
  ballast_.clear();
}

void Rounds::conclude() {
  audit_ballast();
  std::vector<const char*> expected{kWrites, kLargeWrites, kCommits, kSqlCommits};
  if (testbed_.layout.shards > 1) expected.push_back(kCommitsAcross);
  for (const char* kind : expected) {
    if (story_.totals().at(kind) == 0) throw sim::Violation(fmt::format("there were no {}", kind));
  }
}

void Rounds::audit_ballast() const {
  Client client = client_in(Ballast::kKeyspace);
  for (const Ballast::Receipts& receipts : ballast_) Ballast::audit(client, receipts);
}

Client Rounds::client_in(uint32_t keyspace) const {
  ClientSettings settings = testbed_.settings();
  settings.keyspace = keyspace;
  std::optional<Client> client;
  testbed_.network(Testbed::kClientsPort).visit([&] { client.emplace(settings); });
  return *std::move(client);
}

void Rounds::erase(uint32_t keyspace) const {
  Client client = client_in(keyspace);
  tests::await("a range to be deleted", [&] { return client.commit(Txn().del_range({})).ok(); });
}

}  // namespace ikada::faults
