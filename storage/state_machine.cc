#include "storage/state_machine.h"

#include "base/overloaded.h"

namespace ikada::storage {
namespace {

using namespace protocol;

struct SavedState {
  Ledger ledger;
  Tail sessions;

  static auto fields(auto& self) { return std::tie(self.ledger, self.sessions); }
};

// A store that has never had a checkpoint has saved nothing.
bool load_state(Bytes state, Ledger& ledger, Sessions& sessions) {
  const auto saved = state.empty() ? SavedState{} : decode<SavedState>(state);
  if (saved) ledger = saved->ledger;
  return saved && sessions.load(saved->sessions.bytes);
}

// Adds the keys of a list of operations, guards or steps. It stops at anything malformed.
template <class T>
void gather_keys(Bytes list, Keyspace keyspace, KeyBatch& keys) {
  const auto gather = [&](const auto& any) {
    if constexpr (requires { any.key; }) {
      keys.add(keyspace, any.key);
    } else if constexpr (requires { any.guards; }) {
      gather_keys<Guard>(any.guards, keyspace, keys);
      gather_keys<Step>(any.then, keyspace, keys);
    }
  };
  Decoder decoder(list);
  for (T next; decoder.get(next);) std::visit(gather, next);
}

}  // namespace

Ledger ledger_in(Bytes state) {
  return state.empty() ? Ledger{} : take_front<SavedState>(state).ledger;
}

std::string state_of(const Ledger& ledger) { return encode(SavedState{ledger}); }

StateMachine::StateMachine(Store& store, const MachineOptions& options)
    : store_(store),
      options_(options),
      sessions_(options.sessions),
      snapshots_(options.snapshots),
      editor_(store.tree(), snapshots_, ledger_),
      ids_(editor_, options.ticks_per_id_period),
      transactor_(editor_, ids_) {
  restart();
}

void StateMachine::restart() {
  const bool loaded = load_state(store_.checkpoint().state, ledger_, sessions_);
  IKADA_ASSERT(loaded);
  snapshots_.close_all();
  transactor_.abandon();
  applied_ = store_.checkpoint().index;
  next_index_ = applied_ + 1;
  command_.clear();
  write_.reset();
  checkpoint_wanted_ = reads_kept_waiting_ = false;
  blocked_at_ = verify_ = std::nullopt;
}

bool StateMachine::accepts_state(Bytes state) const {
  Ledger ledger;
  Sessions sessions(options_.sessions);
  return load_state(state, ledger, sessions);
}

bool StateMachine::request_checkpoint() {
  if (store_.checkpointing()) return false;
  checkpoint_wanted_ = write_ || transactor_.running();
  if (checkpoint_wanted_) return false;
  std::string state = encode(ledger_);
  sessions_.save(state);
  return store_.begin_checkpoint(applied_, std::move(state));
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
      gather_keys<Operation>(write->operations.bytes, write->keyspace, upcoming_);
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
    if (!store_.has_room_to_apply(sizeof ledger_ + sessions_.saved_bytes())) return false;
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
                   const SessionId id{next_index_.value};
                   sessions_.open(id, open.replaces);
                   listener.opened(next_index_, {open.nonce, id});
                 },
                 [&](const Write& write) {
                   const auto ruling = sessions_.admit(write);
                   if (!ruling) return void(write_ = write);
                   listener.answered(
                       next_index_,
                       {0, write.session, write.sequence, ruling->verdict, {ruling->results}});
                 },
                 [&](const Verify& verify) { verify_ = verify.nonce; },
                 [&](const Tick&) {
                   if (++ledger_.ticks % options_.ticks_per_id_period != 0) return;
                   transactor_.begin({.then = ids_.expiry()}, {kSystemKeyspace});
                 },
             },
             *command);
}

bool StateMachine::finish_command(Listener& listener) {
  if (!write_) return !transactor_.running() || finish_transaction();
  for (Bytes& left = write_->operations.bytes; !left.empty(); ++next_upcoming_, ++progress_) {
    Bytes rest = left;
    if (!std::visit([&](const auto& any) { return execute(any); }, take_front<Operation>(rest)))
      return false;
    left = rest;
    ++operations_;
  }
  sessions_.record(results_);
  listener.answered(next_index_,
                    {0, write_->session, write_->sequence, Verdict::kApplied, {results_}});
  release_if_large(results_);
  write_.reset();
  return true;
}

bool StateMachine::finish_transaction() {
  const int64_t fuel_before = fuel_;
  const bool finished = transactor_.resume(fuel_, results_);
  progress_ += fuel_before - fuel_;
  // With no fuel the next transaction cannot start, which gives the reads their turn.
  if (std::exchange(reads_kept_waiting_, mid_transaction()) && finished) fuel_ = 0;
  return finished;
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

bool StateMachine::execute(const Transact& txn) {
  if (!transactor_.running()) {
    if (fuel_ <= 0) return false;
    const size_t room = kMaxReplyBytes - std::min(results_.size(), kMaxReplyBytes);
    transactor_.begin(txn, {write_->keyspace, write_->disk_full, room});
  }
  return finish_transaction();
}

}  // namespace ikada::storage
