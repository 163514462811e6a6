#include "storage/state_machine.h"

#include "base/overloaded.h"

namespace ikada::storage {
namespace {

using namespace protocol;

// Finds the keys that commands are about to use.
struct KeyGatherer {
  // It stops at anything malformed.
  template <class T>
  void from_list(Bytes list) const {
    Decoder decoder(list);
    for (T next; decoder.get(next);) std::visit(*this, next);
  }

  void operator()(const Transact& txn) const {
    from_list<Guard>(txn.guards);
    KeyGatherer{keyspace, locks, keys, true}.from_list<Step>(txn.then);
  }
  void operator()(const Across& across) const { from_list<Move>(across.move); }
  void operator()(const Finish& finish) const {
    const Locks::Holder* holder = locks.find(finish.txn);
    if (holder != nullptr) from_list<Step>(holder->prepare().part.then);
  }
  void operator()(const auto& any) const {
    if constexpr (requires { any.key; }) {
      if (!may_repeat || !keys.ends_near(keyspace, any.key)) keys.add(keyspace, any.key);
    }
    if constexpr (requires { any.part; }) (*this)(any.part);
  }

  Keyspace keyspace;
  const Locks& locks;
  KeyBatch& keys;
  bool may_repeat = false;
};

}  // namespace

Ledger ledger_in(Bytes state) { return state.empty() ? Ledger{} : take_front<Ledger>(state); }

std::string state_of(const Ledger& ledger) {
  State state;
  state.ledger = ledger;
  return state.save();
}

StateMachine::StateMachine(Store& store, const MachineOptions& options)
    : store_(store),
      options_(options),
      state_(options.sessions),
      snapshots_(options.snapshots),
      editor_(store.tree(), snapshots_, state_.ledger),
      ids_(editor_, options.ticks_per_id_period),
      transactor_(editor_, ids_),
      participant_(state_, transactor_, options.pending_bytes) {
  restart();
}

void StateMachine::restart() {
  const bool loaded = state_.load(store_.checkpoint().state);
  IKADA_ASSERT(loaded);
  snapshots_.close_all();
  editor_.restart();
  transactor_.abandon();
  participant_.abandon();
  applied_ = store_.checkpoint().index;
  next_index_ = applied_ + 1;
  command_.clear();
  write_.reset();
  checkpoint_wanted_ = reads_kept_waiting_ = false;
  blocked_at_ = verify_ = std::nullopt;
}

bool StateMachine::accepts_state(Bytes state) const { return State(options_.sessions).load(state); }

bool StateMachine::request_checkpoint() {
  if (store_.checkpointing()) return false;
  checkpoint_wanted_ = write_ || transactor_.running();
  if (checkpoint_wanted_) return false;
  return store_.begin_checkpoint(applied_, state_.save());
}

bool StateMachine::apply(Bytes entries, Listener& listener) {
  // A write that was blocked goes first, or prefetching could evict the page that it waited for.
  const bool resumed = std::exchange(blocked_at_, std::nullopt).has_value();
  const uint64_t progress_before = progress_;
  if (!resumed) prefetch(entries);
  for (fuel_ = options_.keys_per_slice; !entries.empty(); ++next_index_, ++progress_) {
    if (verify_) return false;
    Bytes rest = entries;
    if (!apply_entry(take_front<Entry>(rest), listener)) {
      if (fuel_ > 0) blocked_at_ = store_.events();
      if (resumed && progress_ != progress_before) prefetch(entries);
      return false;
    }
    entries = rest;
    if (checkpoint_wanted_) request_checkpoint();
  }
  return true;
}

void StateMachine::prefetch(Bytes entries) {
  upcoming_.clear();
  next_upcoming_ = 0;
  for (bool continues = !command_.empty() && !write_; !entries.empty();) {
    const auto entry = take_front<Entry>(entries);
    const bool whole = !std::exchange(continues, entry.kind == EntryKind::kPart);
    if (!whole || entry.kind != EntryKind::kCommand) continue;
    const auto command = decode<Command>(entry.payload);
    if (const auto* write = command ? std::get_if<Write>(&*command) : nullptr) {
      KeyGatherer{write->keyspace, state_.locks, upcoming_}.from_list<Operation>(
          write->operations.bytes);
    }
  }
  store_.tree().reader().prefetch(store_.tree().root(), upcoming_);
}

bool StateMachine::apply_entry(const Entry& entry, Listener& listener) {
  if (entry.kind == EntryKind::kPart) {
    if (command_.size() <= kMaxWriteRequestBytes) command_ += entry.payload;
    return true;
  }
  if (entry.kind == EntryKind::kCommand && !write_ && !transactor_.running()) {
    if (!store_.has_room_to_apply(state_.saved_bytes())) return false;
    command_ += entry.payload;
    begin_command(listener);
  }
  if (!finish_command(listener)) return false;
  command_.clear();
  release_if_large(command_);
  applied_ = next_index_;
  return true;
}

void StateMachine::begin_command(Listener& listener) {
  const std::optional<Command> command = checked_command(command_);
  // No leader admits a malformed one. Skipping it beats stopping every replica at every start.
  if (!command) return;
  results_.clear();
  std::visit(Overloaded{
                 [&](const OpenSession& open) {
                   listener.opened(next_index_,
                                   {open.nonce, state_.sessions.open(next_index_, open)});
                 },
                 [&](const Write& write) { begin_write(write, listener); },
                 [&](const Verify& verify) { verify_ = verify.nonce; },
                 [&](const Tick&) {
                   if (++state_.ledger.ticks % options_.ticks_per_id_period != 0) return;
                   transactor_.begin({.then = ids_.expiry()}, {kSystemKeyspace});
                 },
             },
             *command);
}

void StateMachine::begin_write(const Write& write, Listener& listener) {
  if (!write.session) return void(write_ = write);
  if (const auto ruling = state_.sessions.admit(write)) {
    return listener.answered(
        next_index_, {0, write.session, write.sequence, ruling->verdict, {ruling->results}});
  }
  write_ = write;
  results_ += state_.sessions.take_suspended();
  Bytes& left = write_->operations.bytes;
  for (Bytes done = results_; !done.empty() && !left.empty(); take_front<Operation>(left)) {
    take_front<OperationResult>(done);
  }
}

bool StateMachine::resume(auto& work) {
  const int64_t fuel_before = fuel_;
  const bool finished = work.resume(fuel_, results_);
  progress_ += fuel_before - fuel_;
  // With no fuel the next transaction cannot start, which gives the reads their turn.
  if (std::exchange(reads_kept_waiting_, mid_transaction()) && finished) fuel_ = 0;
  return finished;
}

bool StateMachine::finish_command(Listener& listener) {
  if (!write_) return !transactor_.running() || resume(transactor_);
  for (Bytes& left = write_->operations.bytes; !left.empty(); ++next_upcoming_, ++progress_) {
    Bytes rest = left;
    const auto operation = take_front<Operation>(rest);
    if (!state_.locks.empty() && must_wait(operation)) {
      state_.sessions.suspend(results_);
      results_.clear();
      return end_write(Verdict::kLocked, listener), true;
    }
    if (!std::visit([&](const auto& any) { return execute(any); }, operation)) return false;
    left = rest;
    ++operations_;
  }
  if (write_->session) state_.sessions.record(results_);
  return end_write(Verdict::kApplied, listener), true;
}

void StateMachine::end_write(Verdict verdict, Listener& listener) {
  listener.answered(next_index_, {0, write_->session, write_->sequence, verdict, {results_}});
  release_if_large(results_);
  write_.reset();
}

// A Move never waits, since a lock may depend on the next one.
bool StateMachine::must_wait(const Operation& operation) {
  if (const std::optional<Bytes> key = key_in(operation)) {
    return state_.locks.obstruct(write_->keyspace, Access{.begin = *key, .writes = true});
  }
  const auto* txn = std::get_if<Transact>(&operation);
  return txn != nullptr && !transactor_.running() && state_.locks.obstruct(write_->keyspace, *txn);
}

bool StateMachine::answer(const OperationResult& result) {
  encode_onto(results_, result);
  return true;
}

bool StateMachine::execute(const Put& put) {
  if (write_->disk_full) return answer(Declined::kDiskFull);
  const Keyspace keyspace = write_->keyspace;
  const Lookup* prefetched = upcoming_.match(next_upcoming_, keyspace, put.key);
  const bool done = prefetched != nullptr ? editor_.put(keyspace, *prefetched, put.value)
                                          : editor_.put(keyspace, put.key, put.value);
  return done && answer(Written{editor_.commit()});
}

bool StateMachine::execute(const Delete& erase) {
  const std::optional<bool> existed = editor_.erase(write_->keyspace, erase.key);
  if (!existed) return false;
  return *existed ? answer(Written{editor_.commit()}) : answer(Declined::kNotFound);
}

bool StateMachine::execute(const Add& add) {
  if (write_->disk_full) return answer(Declined::kDiskFull);
  const std::optional<Value> old = editor_.get(write_->keyspace, add.key);
  if (!old) return false;
  const auto sum = add_to(old->if_exists(), add.amount);
  if (!sum) return answer(sum.error());
  return editor_.put(write_->keyspace, add.key, sum->text()) &&
         answer(Added{editor_.commit(), sum->value});
}

Transactor::Terms StateMachine::terms() const {
  const size_t room = kMaxReplyBytes - std::min(results_.size(), kMaxReplyBytes);
  return {write_->keyspace, write_->disk_full, room};
}

bool StateMachine::execute(const Transact& txn) {
  if (!transactor_.running()) {
    if (fuel_ <= 0) return false;
    transactor_.begin(txn, terms());
  }
  return resume(transactor_);
}

bool StateMachine::execute(const Across& across) {
  if (!participant_.running()) {
    if (fuel_ <= 0) return false;
    participant_.begin(across.move, write_->session, terms());
  }
  return resume(participant_);
}

}  // namespace ikada::storage
