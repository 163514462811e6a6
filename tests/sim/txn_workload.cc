#include "tests/sim/txn_workload.h"

#include <fmt/core.h>

namespace ikada::sim {
namespace {

using ActKind = Act::Kind;
using Acts = std::vector<Act>;

constexpr size_t kMaxRuns = 6;
constexpr uint64_t kAccounts = 4;
constexpr uint64_t kSlots = 40;

// Each unknown outcome can double the search for an order.
constexpr uint64_t kMaxUnknowns = 3;
constexpr uint64_t kMaxDeaths = 8;

int64_t number_in(const std::optional<std::string>& value) { return value ? std::stol(*value) : 0; }

// A get, as a step of a one-shot transaction saw it.
Act seen_by(const ResultView& result, size_t step, const std::string& key) {
  const auto& found = result.steps.at(step);
  return {
      ActKind::kGet, key, {}, found.found ? std::optional(std::string(found.value)) : std::nullopt};
}

void demand_queued(bool queued) {
  if (!queued) throw Violation("a client's queue was full");
}

}  // namespace

TxnWorkload::TxnWorkload(Arena& arena, size_t clients, Duration mean_pause)
    : arena_(arena),
      random_(arena.next_seed()),
      mean_pause_(mean_pause),
      padding_(random_.chance(0.5) ? 0 : 700, '.') {
  for (size_t i = 0; i < clients; ++i)
    clients_.push_back(&arena.add_client(random_.between(100ms, 1s)));
  arena.add(*this);
}

std::string TxnWorkload::key(char group, uint64_t number) const {
  return fmt::format("!{}{:02}{}", group, number, padding_);
}

void TxnWorkload::take_turn() {
  if (arena_.now() >= doomed_at_) return strike_client();
  next_turn_ = arena_.now() + random_.between(0ns, 2 * mean_pause_);
  constexpr std::array kPlans{&TxnWorkload::transfer, &TxnWorkload::append, &TxnWorkload::audit,
                              &TxnWorkload::toggle_within_quota, &TxnWorkload::anything};
  // Several at once, or they would seldom overlap.
  for (uint64_t burst = random_.between(1, 3); burst > 0 && runs_.size() < kMaxRuns; --burst) {
    if (random_.chance(0.2)) {
      one_shot();
    } else if (arena_.sharded() && random_.chance(0.4)) {
      constexpr std::array kAcross{&TxnWorkload::transfer_at_once, &TxnWorkload::transfer_at_once,
                                   &TxnWorkload::read_at_once, &TxnWorkload::scan_at_once,
                                   &TxnWorkload::audit_a_cut};
      (this->*kAcross[random_.below(kAcross.size())])();
    } else {
      advance(begin((this->*kPlans[random_.below(kPlans.size())])()));
    }
  }
}

TxnWorkload::Plan TxnWorkload::transfer() {
  const uint64_t from = random_.below(kAccounts);
  const std::array accounts{key('a', from),
                            key('a', (from + random_.between(1, kAccounts - 1)) % kAccounts)};
  return [accounts](const Acts& done) -> std::optional<Act> {
    const size_t side = done.size() % 2;
    if (done.size() < 2) return Act{ActKind::kGet, accounts[side]};
    if (done.size() == 4) return {};
    return Act{ActKind::kPut,
               accounts[side],
               {},
               std::to_string(number_in(done[side].value) + (side == 0 ? -7 : 7))};
  };
}

TxnWorkload::Plan TxnWorkload::append() {
  return [list = key('l', random_.below(2)),
          item = ++moment_](const Acts& done) -> std::optional<Act> {
    if (done.empty()) return Act{ActKind::kGet, list};
    if (done.size() == 2) return {};
    return Act{ActKind::kPut, list, {}, fmt::format("{} {:40}", done[0].value.value_or(""), item)};
  };
}

// Reads a range, and writes one key of it according to how many it holds: the shape of a phantom.
TxnWorkload::Plan TxnWorkload::toggle_within_quota() {
  return [slot = key('q', random_.below(6))](const Acts& done) -> std::optional<Act> {
    if (done.empty()) return Act{ActKind::kScan, "!q", "!r"};
    if (done.size() == 2) return {};
    return done[0].rows.size() < 3 ? Act{ActKind::kPut, slot, {}, "taken"}
                                   : Act{ActKind::kDelete, done[0].rows[0].first};
  };
}

TxnWorkload::Plan TxnWorkload::audit() {
  return [reverse = random_.chance(0.5)](const Acts& done) -> std::optional<Act> {
    if (done.size() == 2) return {};
    if (done.empty()) return Act{ActKind::kScan, "!a", "!b"};
    return Act{.kind = ActKind::kScan, .key = "!", .end = "\"", .reverse = reverse};
  };
}

Act TxnWorkload::any_act() {
  const uint64_t slot = random_.below(kSlots);
  Act act{std::array{ActKind::kGet, ActKind::kGet, ActKind::kScan, ActKind::kPut, ActKind::kPut,
                     ActKind::kPut, ActKind::kDelete, ActKind::kDeleteRange}[random_.below(8)],
          key('s', slot), key('s', slot + random_.below(12))};
  if (act.kind == ActKind::kPut)
    act.value = fmt::format("{:{}}", ++moment_, random_.chance(0.9) ? 9 : 5000);
  if (random_.chance(0.5)) act.limit = random_.between(1, 4);
  act.reverse = random_.chance(0.5);
  return act;
}

TxnWorkload::Plan TxnWorkload::anything() {
  return [this, length = random_.between(1, 8)](const Acts& done) {
    return done.size() < length ? std::optional(any_act()) : std::nullopt;
  };
}

TxnWorkload::Run& TxnWorkload::begin(Plan plan) {
  Run& run = runs_.emplace_back();
  run.client = clients_[random_.below(clients_.size())];
  run.plan = std::move(plan);
  run.record.began = ++moment_;
  run.snapshot = run.client->core().new_snapshot();
  return run;
}

void TxnWorkload::advance(Run& run) {
  while (std::optional<Act> act = run.plan(run.record.acts)) {
    if (!perform(run, run.record.acts.emplace_back(*std::move(act)))) return;
  }
  conclude(run);
}

// Returns whether the act is done. If not, the run advances when it is.
bool TxnWorkload::perform(Run& run, Act& act) {
  protocol::WriteSet& writes = run.draft.writes();
  if (act.kind == ActKind::kScan) {
    run.pager.emplace(KeyRange{act.key, act.end}, ScanOptions{act.limit, act.reverse}, &run.draft);
    return scan_on(run), false;
  }
  if (act.kind == ActKind::kDeleteRange) return writes.erase_range(act.key, act.end), true;
  if (act.kind != ActKind::kGet) return writes.set(act.key, act.value), true;
  if (const auto own = writes.find(act.key)) return act.value = *own, true;

  const auto done = [this, &run, &act](const ResultView& result) {
    if (read_failed(run, result)) return;
    if (result.ok()) act.value = result.value;
    run.draft.note_read(act.key, result.version);
    advance(run);
  };
  demand_queued(run.client->core().get(act.key, {}, done, &run.snapshot));
  return false;
}

void TxnWorkload::scan_on(Run& run) {
  while (const KeyValue* row = run.pager->next())
    run.record.acts.back().rows.emplace_back(row->key, row->value);
  if (!run.pager->needs_page()) return advance(run);
  const auto done = [this, &run](const ResultView& page) {
    if (read_failed(run, page)) return;
    run.pager->take(client::copy_of(page));
    scan_on(run);
  };
  demand_queued(run.client->core().scan(run.pager->next_scan(), {}, done, &run.snapshot));
}

bool TxnWorkload::read_failed(Run& run, const ResultView& result) {
  if (result.ok() || result.status == Status::kNotFound) return false;
  arena_.tell("a transaction cannot read: " + std::string(result.reason));
  if (result.status == Status::kConflict) ++lost_snapshots_;
  run.record.acts.pop_back();
  end(run);
  return true;
}

void TxnWorkload::conclude(Run& run) {
  if (run.draft.writes().empty() && run.snapshot.is_one_moment()) return end(run);
  // Without an id, the outcome may stay unknown.
  if (!arena_.sharded() || unknowns_ >= kMaxUnknowns || random_.chance(0.7))
    run.id = std::to_string(++moment_);
  run.txn = run.draft.as_txn();
  run.on_outcome = [](Run& own, const ResultView& result) { own.record.committed = result.ok(); };
  commit(run);
}

// If a slot holds a guessed value, or none, it adds to an account; otherwise it does something
// else.
void TxnWorkload::one_shot() {
  Run& run = begin({});
  const Act guard{ActKind::kGet,
                  key('q', random_.below(6)),
                  {},
                  random_.chance(0.5) ? std::optional("taken") : std::nullopt};
  const std::string account = key('a', random_.below(kAccounts));
  const Act range{ActKind::kDeleteRange, key('s', random_.below(kSlots)),
                  key('s', random_.below(kSlots))};
  (guard.value ? run.txn.if_value(guard.key, *guard.value) : run.txn.if_absent(guard.key));
  run.txn.get(account)
      .add(account, 1)
      .get(account)
      .otherwise()
      .get(guard.key)
      .del_range(range.key < range.end ? KeyRange{range.key, range.end} : KeyRange{"!", "!"});
  run.on_outcome = [guard, account, range](Run& own, const ResultView& result) {
    const auto seen = [&](size_t step, const std::string& name) {
      return seen_by(result, step, name);
    };
    own.record.committed = true;
    if (!result.ok()) {
      own.record.acts = {seen(0, guard.key), range};
      if (own.record.acts[0].value == guard.value)
        throw Violation("a true guard was taken for false");
      return;
    }
    const int64_t sum = result.steps.at(1).sum;
    if (sum != number_in(seen(0, account).value) + 1) throw Violation("an add gave a wrong sum");
    own.record.acts = {guard,
                       seen(0, account),
                       {ActKind::kPut, account, {}, std::to_string(sum)},
                       seen(2, account)};
  };
  run.id = std::to_string(++moment_);
  commit(run);
}

void TxnWorkload::transfer_at_once() {
  Run& run = begin({});
  const uint64_t from = random_.below(kAccounts);
  const std::array accounts{key('a', from),
                            key('a', (from + random_.between(1, kAccounts - 1)) % kAccounts)};
  run.txn.get(accounts[0]).add(accounts[0], -5).get(accounts[1]).add(accounts[1], 5);
  run.on_outcome = [accounts](Run& own, const ResultView& result) {
    own.record.committed = true;
    for (const size_t side : {0, 1}) {
      const Act before = seen_by(result, 2 * side, accounts[side]);
      const int64_t sum = number_in(before.value) + (side == 0 ? -5 : 5);
      if (result.steps.at(2 * side + 1).sum != sum) throw Violation("an add gave a wrong sum");
      own.record.acts.push_back(before);
      own.record.acts.push_back({ActKind::kPut, accounts[side], {}, std::to_string(sum)});
    }
  };
  run.id = std::to_string(++moment_);
  commit(run);
}

void TxnWorkload::read_at_once() {
  Run& run = begin({});
  for (uint64_t account = 0; account < kAccounts; ++account) run.txn.get(key('a', account));
  run.on_outcome = [this](Run& own, const ResultView& result) {
    own.record.committed = true;
    for (uint64_t account = 0; account < kAccounts; ++account) {
      own.record.acts.push_back(seen_by(result, account, key('a', account)));
    }
    ++reads_across_;
  };
  commit(run);
}

void TxnWorkload::scan_at_once() {
  Run& run = begin({});
  const Act& asked = run.record.acts.emplace_back(Act{.kind = ActKind::kScan,
                                                      .key = "!",
                                                      .end = random_.chance(0.5) ? "!b" : "\"",
                                                      .reverse = random_.chance(0.3)});
  const auto done = [this, &run](const ResultView& page) {
    if (read_failed(run, page)) return;
    Act& act = run.record.acts.back();
    for (const auto& row : page.rows) act.rows.emplace_back(row.key, row.value);
    if (page.more) act.limit = act.rows.size();
    run.record.committed = true;
    ++reads_across_;
    end(run);
  };
  const auto limit = static_cast<uint32_t>(random_.between(2, 60));
  demand_queued(run.client->core().scan({asked.key, asked.end, limit, asked.reverse}, {}, done));
}

void TxnWorkload::audit_a_cut() {
  Run& run = begin(audit());
  const auto done = [this, &run](const ResultView& result) {
    if (!result.ok()) return end(run);
    ++reads_across_;
    advance(run);
  };
  demand_queued(run.client->core().cut({"!", "\""}, {}, done, run.snapshot));
}

// A client that stalls comes back with messages for which the cluster has stopped waiting.
void TxnWorkload::strike_client() {
  doomed_at_ = kNever;
  if (deaths_ == kMaxDeaths || random_.chance(0.5)) {
    arena_.tell("a client stalls");
    return doomed_->pause_until(arena_.now() + random_.between(10ms, 900ms));
  }
  arena_.tell("a client dies");
  ++deaths_;
  doomed_->pause_until(kNever);
  *std::ranges::find(clients_, doomed_) = &arena_.add_client(random_.between(100ms, 1s));
  std::vector<Run*> orphans;
  for (Run& run : runs_) {
    if (run.client == doomed_) orphans.push_back(&run);
  }
  for (Run* run : orphans) run->committing ? commit_in_doubt(*run) : forget(*run);
}

void TxnWorkload::commit_in_doubt(Run& run) {
  run.doubted = true;
  if (!run.id.empty()) {
    // A draft is only ever committed by a client that has read, and so knows of the shards.
    const auto done = [this, &run](const ResultView& result) {
      result.status == Status::kNotFound ? commit(run) : commit_in_doubt(run);
    };
    run.client = clients_[random_.below(clients_.size())];
    return demand_queued(run.client->core().get("never written", {}, done));
  }
  if (!run.draft.writes().empty()) {
    ++unknowns_;
    run.record.committed = true;
    run.record.ended = TransactionRecord::kUnknown;
    records_.push_back(run.record);
  }
  forget(run);
}

void TxnWorkload::commit(Run& run) {
  run.committing = true;
  if (arena_.sharded() && next_turn_ != kNever && doomed_at_ == kNever && random_.chance(0.04)) {
    doomed_ = run.client;
    doomed_at_ = arena_.now() + random_.between(0us, 2ms);
  }
  const auto done = [this, &run](const ResultView& result) {
    if (result.status == Status::kRefused)
      throw Violation("a commit was refused: " + std::string(result.reason));
    if (result.ok() || result.status == Status::kConflict) {
      ++(result.ok() ? commits_ : conflicts_);
      if (result.ok() && result.version == 0) ++commits_across_;
      run.on_outcome(run, result);
      run.record.version = result.version;
    } else if (run.doubted || result.status == Status::kUnknown) {
      return commit_in_doubt(run);
    }
    end(run);
  };
  demand_queued(run.client->core().commit(run.txn, {run.id}, done));
}

// What a transaction read must make sense even if it did not commit.
void TxnWorkload::end(Run& run) {
  run.client->core().close(run.snapshot);
  run.record.ended = ++moment_;
  if (!run.record.committed) run.record.version = run.snapshot.version().value_or(Version{}).value;
  const bool read_one_moment =
      run.snapshot.is_cut || (run.snapshot.version() && run.snapshot.is_one_moment());
  if (run.record.committed || read_one_moment) records_.push_back(std::move(run.record));
  forget(run);
}

void TxnWorkload::forget(const Run& run) {
  runs_.remove_if([&](const Run& other) { return &other == &run; });
}

bool TxnWorkload::read_back(Duration limit) {
  const auto idle = [&] { return runs_.empty(); };
  if (!arena_.run_until(idle, limit)) return false;
  for (const Instant end = arena_.now() + limit; arena_.now() < end;) {
    const size_t before = records_.size();
    advance(begin(audit()));
    if (!arena_.run_until(idle, limit)) return false;
    if (records_.size() > before && records_.back().acts.size() == 2) return true;
  }
  return false;
}

void TxnWorkload::check() const {
  const std::string complaint =
      arena_.sharded() ? search_for_serial_order(records_) : check_strictly_serializable(records_);
  if (!complaint.empty()) throw Violation(complaint);
}

}  // namespace ikada::sim
