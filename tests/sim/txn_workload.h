#pragma once

#include <list>

#include "client/pager.h"
#include "tests/sim/arena.h"
#include "tests/sim/serializability.h"

namespace ikada::sim {

// Clients that run transfers, list appends, range reads and range deletes, as interactive and as
// one-shot transactions. Each commit carries an id, and is sent again until its outcome is known.
// Its keys sort before all of Workload's. With many shards they also read across them, some commits
// have no id, and clients stall or die in the middle of a commit.
class TxnWorkload final : public Actor {
 public:
  TxnWorkload(Arena& arena, size_t clients, Duration mean_pause);

  Instant next_turn() const override { return std::min(next_turn_, doomed_at_); }
  void take_turn() override;

  void stop() { next_turn_ = doomed_at_ = kNever; }

  // Lets every transaction end, and then reads everything. Returns whether that came in time.
  [[nodiscard]] bool read_back(Duration limit);

  // Throws Violation unless the transactions were strictly serializable.
  void check() const;

  uint64_t commits() const { return commits_; }
  uint64_t conflicts() const { return conflicts_; }
  uint64_t commits_across() const { return commits_across_; }
  uint64_t reads_across() const { return reads_across_; }
  uint64_t deaths() const { return deaths_; }
  uint64_t lost_snapshots() const { return lost_snapshots_; }

 private:
  // Chooses a transaction's next act from those that it has done, or ends it.
  using Plan = std::function<std::optional<Act>(const std::vector<Act>&)>;

  struct Run {
    ArenaClient* client;
    Plan plan;
    TransactionRecord record;
    client::Snapshot snapshot;
    client::Draft draft{snapshot};
    std::optional<client::Pager> pager;
    Txn txn;
    std::string id;
    bool committing = false;
    bool doubted = false;
    std::function<void(Run&, const ResultView&)> on_outcome;
  };

  std::string key(char group, uint64_t number) const;
  Plan transfer();
  Plan append();
  Plan toggle_within_quota();
  Plan audit();
  Act any_act();
  Plan anything();

  Run& begin(Plan plan);
  void advance(Run& run);
  bool perform(Run& run, Act& act);
  void scan_on(Run& run);
  bool read_failed(Run& run, const ResultView& result);
  void conclude(Run& run);
  void one_shot();
  void transfer_at_once();
  void read_at_once();
  void scan_at_once();
  void audit_a_cut();
  void commit(Run& run);
  void commit_in_doubt(Run& run);
  void strike_client();
  void forget(const Run& run);
  void end(Run& run);

  Arena& arena_;
  Random random_;
  Duration mean_pause_;
  Instant next_turn_;
  std::string padding_;
  std::vector<ArenaClient*> clients_;
  ArenaClient* doomed_ = nullptr;
  Instant doomed_at_ = kNever;
  std::list<Run> runs_;
  std::vector<TransactionRecord> records_;
  uint64_t moment_ = 0;
  uint64_t commits_ = 0;
  uint64_t conflicts_ = 0;
  uint64_t lost_snapshots_ = 0;
  uint64_t commits_across_ = 0;
  uint64_t reads_across_ = 0;
  uint64_t deaths_ = 0;
  uint64_t unknowns_ = 0;
};

}  // namespace ikada::sim
