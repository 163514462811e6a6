#include "storage/transactor.h"

namespace ikada::storage {
namespace {

using namespace protocol;
using enum TreeReader::ScanEnd;

constexpr size_t kDoomedBytes = 2 * kKiB;
constexpr size_t kKeysAhead = 64;

}  // namespace

void Transactor::begin(const Transact& txn, const Terms& terms) {
  txn_ = txn;
  terms_ = terms;
  if (!txn.id.empty())
    terms_.max_reply_bytes = std::min(terms.max_reply_bytes, kMaxFiledReplyBytes);
  stage_ = txn.id.empty() ? Stage::kGuards : Stage::kRecall;
  pending_ = txn.guards;
  guards_held_ = terms.whole == nullptr || terms.whole->others.guards_held;
  took_effect_ = walking_ = false;
  declined_.reset();
  writes_.clear();
  step_results_.clear();
}

bool Transactor::resume(int64_t& fuel, std::string& results) {
  fuel_ = fuel;
  while (running() && run_stage()) {
  }
  // Only after progress, or in a small pool it could keep evicting the page that is waited for.
  if (running() && fuel_ > 0 && fuel_ < fuel) read_ahead();
  fuel = fuel_;
  if (running()) return false;
  results += Bytes(record_).substr(sizeof(uint64_t));
  writes_.clear();
  release_if_large(step_results_);
  release_if_large(record_);
  return true;
}

template <class GuardOrStep>
void Transactor::gather_reads() {
  const auto gather = [&]<class Kind>(const Kind& any) {
    if constexpr (requires { any.key; } && !std::is_same_v<Kind, Put>) {
      ahead_.add(terms_.keyspace, any.key);
    }
  };
  Bytes rest = pending_;
  for (size_t n = 0; n < kKeysAhead && !rest.empty(); ++n) {
    std::visit(gather, take_front<GuardOrStep>(rest));
  }
}

// Starts the disk reads for the next keys while one is waited for. A transaction that fits an entry
// was prefetched with its neighbours.
void Transactor::read_ahead() {
  if (txn_.guards.size() + txn_.then.size() + txn_.otherwise.size() < kMaxEntryPayloadBytes) return;
  ahead_.clear();
  if (stage_ == Stage::kGuards) gather_reads<Guard>();
  if (stage_ == Stage::kSteps) gather_reads<Step>();
  if (stage_ == Stage::kWriteKeys) {
    auto next = next_key_;
    for (size_t n = 0; n < kKeysAhead && next != writes_.keys().end(); ++n, ++next) {
      ahead_.add(terms_.keyspace, next->first);
    }
  }
  editor_.prefetch(ahead_);
}

bool Transactor::run_stage() {
  constexpr std::array kStages{&Transactor::recall,     &Transactor::check_guards,
                               &Transactor::take_steps, &Transactor::erase_ranges,
                               &Transactor::write_keys, &Transactor::file};
  return (this->*kStages[static_cast<size_t>(stage_) - 1])();
}

uint64_t Transactor::fingerprint() const {
  return terms_.whole != nullptr ? terms_.whole->fingerprint : fingerprint_of(txn_);
}

void Transactor::conclude(const OperationResult& result) {
  record_.clear();
  encode_onto(record_, fingerprint(), result);
}

bool Transactor::recall() {
  const std::optional<Value> filed = ids_.find(terms_.keyspace, txn_.id);
  if (!filed) return false;
  stage_ = filed->exists() ? Stage::kIdle : Stage::kGuards;
  record_ = filed->bytes;
  if (filed->exists() && !record_.starts_with(bytes_of(fingerprint())))
    conclude(Declined::kIdReused);
  return true;
}

bool Transactor::check_guards() {
  while (guards_held_ && !pending_.empty()) {
    if (fuel_ <= 0) return false;
    Bytes rest = pending_;
    const auto holds =
        std::visit([&](const auto& any) { return check(any); }, take_front<Guard>(rest));
    if (!holds) return false;
    spend(pending_.size() - rest.size());
    guards_held_ = *holds;
    pending_ = rest;
  }
  pending_ = guards_held_ ? txn_.then : txn_.otherwise;
  if (const Decide* whole = terms_.whole) {
    adopt(guards_held_ ? whole->others.then : whole->others.otherwise);
  }
  stage_ = Stage::kSteps;
  return true;
}

void Transactor::adopt(Bytes others_result) {
  const auto result = take_front<OperationResult>(others_result);
  if (const auto* declined = std::get_if<Declined>(&result)) {
    declined_ = *declined;
  } else {
    step_results_ = std::get<Decided>(result).steps;
  }
}

std::optional<bool> Transactor::check(const VersionIs& guard) {
  const std::optional<Value> value = editor_.get(terms_.keyspace, guard.key);
  if (!value) return {};
  spend(value->bytes.size());
  return value->version == guard.version;
}

std::optional<bool> Transactor::check(const ValueIs& guard) {
  const std::optional<Value> value = editor_.get(terms_.keyspace, guard.key);
  if (!value) return {};
  return value->exists() && value->bytes == guard.value;
}

// A newer key shows a write or an insert. With none, a smaller count shows a delete.
std::optional<bool> Transactor::check(const RangeUnchanged& guard) {
  if (!std::exchange(walking_, true)) {
    span_ = {std::string(guard.begin), std::string(bounded(guard.end))};
    keys_seen_ = 0;
  }
  bool changed = false;
  const auto count = [&](Bytes key, Value value) {
    changed = value.version > guard.version || ++keys_seen_ > guard.keys;
    span_.pass(TreeKey::user_part(key));
    return !changed && --fuel_ > 0;
  };
  if (editor_.list(terms_.keyspace, span_, std::ref(count)) != kExhausted && !changed) return {};
  walking_ = false;
  return !changed && keys_seen_ == guard.keys;
}

bool Transactor::take_steps() {
  while (!declined_ && !pending_.empty()) {
    if (fuel_ <= 0) return false;
    Bytes rest = pending_;
    if (!std::visit([&](const auto& any) { return take(any); }, take_front<Step>(rest)))
      return false;
    spend(pending_.size() - rest.size());
    if (step_results_.size() > terms_.max_reply_bytes) declined_ = Declined::kReplyTooLarge;
    pending_ = rest;
  }
  decide();
  return true;
}

// Each shard gives its part a version of its own, and only as it writes it.
Version Transactor::next_version() const {
  return terms_.trial || terms_.whole != nullptr ? kUnassigned : editor_.ledger().version + 1;
}

std::optional<Value> Transactor::read_own(Bytes key) {
  if (const auto own = writes_.find(key)) {
    return *own ? Value{next_version(), **own} : Value{};
  }
  const std::optional<Value> stored = editor_.get(terms_.keyspace, key);
  if (stored) spend(stored->bytes.size());
  return stored;
}

bool Transactor::take(const Put& put) {
  if (terms_.disk_full) declined_ = Declined::kDiskFull;
  writes_.set(put.key, put.value);
  encode_onto(step_results_, StepResult(Done{}));
  return true;
}

bool Transactor::take(const Delete& erase) {
  const std::optional<Value> old = read_own(erase.key);
  if (!old) return false;
  encode_onto(step_results_, StepResult(Found{old->version, {}}));
  if (old->exists()) writes_.set(erase.key, std::nullopt);
  return true;
}

bool Transactor::take(const Add& add) {
  const std::optional<Value> old = read_own(add.key);
  if (!old) return false;
  const auto sum = add_to(old->if_exists(), add.amount);
  if (terms_.disk_full || !sum) {
    declined_ = sum ? Declined::kDiskFull : sum.error();
    return true;
  }
  writes_.set(add.key, sum->text());
  encode_onto(step_results_, StepResult(Sum{sum->value}));
  return true;
}

bool Transactor::take(const Fetch& fetch) {
  const std::optional<Value> value = read_own(fetch.key);
  if (!value) return false;
  spend(value->bytes.size());
  encode_onto(step_results_, StepResult(Found{value->version, value->bytes}));
  return true;
}

bool Transactor::take(const DeleteRange& range) {
  writes_.erase_range(range.begin, range.end);
  encode_onto(step_results_, StepResult(Done{}));
  return true;
}

void Transactor::decide() {
  const bool large = writes_.keys().size() + writes_.ranges().size() > kSmallKeys ||
                     (!txn_.id.empty() && step_results_.size() > kMaxCellBytes);
  if (terms_.disk_full && large) declined_ = Declined::kDiskFull;
  if (declined_) writes_.clear();
  // A full disk is not filed as the result, so that the same id can be tried again.
  const bool writes = !writes_.empty() || (!txn_.id.empty() && declined_ != Declined::kDiskFull);
  const Version version = editor_.ledger().version + (writes ? 1 : 0);
  conclude(declined_ ? OperationResult(*declined_) : Decided{version, guards_held_, step_results_});
  next_range_ = writes_.ranges().begin();
  next_key_ = writes_.keys().begin();
  took_effect_ = !declined_;
  stage_ = writes && !terms_.trial ? Stage::kEraseRanges : Stage::kIdle;
}

bool Transactor::erase_ranges() {
  while (next_range_ != writes_.ranges().end()) {
    if (fuel_-- <= 0) return false;
    // What has been erased is gone, so each batch is simply the first keys of the range.
    span_.begin = next_range_->first;
    span_.end = next_range_->second;
    doomed_.clear();
    const auto doom = [&](Bytes key, Value) {
      encode_onto(doomed_, TreeKey::user_part(key));
      return doomed_.size() < kDoomedBytes;
    };
    const auto end = editor_.list(terms_.keyspace, span_, std::ref(doom));
    for (Bytes rest = doomed_; !rest.empty(); --fuel_) {
      if (!editor_.erase(terms_.keyspace, take_front<Bytes>(rest))) return false;
    }
    if (end == kBlocked && doomed_.empty()) return false;
    if (end == kExhausted) ++next_range_;
  }
  stage_ = Stage::kWriteKeys;
  return true;
}

bool Transactor::write_keys() {
  for (; next_key_ != writes_.keys().end(); ++next_key_) {
    if (fuel_ <= 0) return false;
    const auto& [key, value] = *next_key_;
    const bool done = value ? editor_.put(terms_.keyspace, key, *value)
                            : editor_.erase(terms_.keyspace, key).has_value();
    if (!done) return false;
    spend(value ? value->size() : 0);
  }
  stage_ = Stage::kFile;
  return true;
}

bool Transactor::file() {
  if (!txn_.id.empty() && !ids_.file(terms_.keyspace, txn_.id, record_)) return false;
  editor_.commit();
  stage_ = Stage::kIdle;
  return true;
}

}  // namespace ikada::storage
