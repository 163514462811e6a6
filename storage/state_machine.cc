#include "storage/state_machine.h"

#include <charconv>

namespace ikada::storage {
namespace {

using namespace protocol;

struct SavedState {
  Version version;
  Tail sessions;

  static auto fields(auto& self) { return std::tie(self.version, self.sessions); }
};

// A store that has never had a checkpoint has saved nothing.
bool load_state(Bytes state, Version& version, Sessions& sessions) {
  const auto saved = state.empty() ? SavedState{} : decode<SavedState>(state);
  if (saved) version = saved->version;
  return saved && sessions.load(saved->sessions.bytes);
}

std::optional<int64_t> parse_number(Bytes text) {
  int64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc{} && end == text.end() ? std::optional(number) : std::nullopt;
}

}  // namespace

StateMachine::StateMachine(Store& store, SessionLimits limits)
    : store_(store), limits_(limits), sessions_(limits) {
  restart();
}

void StateMachine::restart() {
  const bool loaded = load_state(store_.checkpoint().state, version_, sessions_);
  IKADA_ASSERT(loaded);
  applied_ = store_.checkpoint().index;
  next_index_ = applied_ + 1;
  parts_.clear();
  checkpoint_wanted_ = false;
  write_offset_ = blocked_at_ = verify_ = std::nullopt;
}

bool StateMachine::accepts_state(Bytes state) const {
  Version version;
  Sessions sessions(limits_);
  return load_state(state, version, sessions);
}

bool StateMachine::request_checkpoint() {
  if (store_.checkpointing()) return false;
  checkpoint_wanted_ = write_offset_.has_value();
  if (checkpoint_wanted_) return false;
  std::string state = encode(version_);
  sessions_.save(state);
  return store_.begin_checkpoint(applied_, std::move(state));
}

void StateMachine::apply(Bytes entries, Listener& listener) {
  // A write that was blocked goes first, or prefetching could evict the page that it waited for.
  const bool resumed = std::exchange(blocked_at_, std::nullopt).has_value();
  const auto started_at = std::pair(next_index_, write_offset_);
  if (!resumed) prefetch(entries);
  for (; !entries.empty() && !verify_; ++next_index_) {
    Bytes rest = entries;
    if (!apply_entry(take_front<Entry>(rest), listener)) {
      blocked_at_ = store_.events();
      if (resumed && started_at != std::pair(next_index_, write_offset_)) prefetch(entries);
      return;
    }
    entries = rest;
    if (checkpoint_wanted_) request_checkpoint();
  }
}

void StateMachine::prefetch(Bytes entries) {
  upcoming_.clear();
  next_upcoming_ = 0;
  for (bool continues = !parts_.empty(); !entries.empty();) {
    const auto entry = take_front<Entry>(entries);
    const bool whole = !std::exchange(continues, entry.kind == EntryKind::kPart);
    if (!whole || entry.kind != EntryKind::kCommand) continue;
    const auto command = decode<Command>(entry.payload);
    const auto* write = command ? std::get_if<Write>(&*command) : nullptr;
    if (write == nullptr) continue;
    Decoder operations(write->operations.bytes);
    for (Operation next; operations.get(next);) upcoming_.add(write->keyspace, key_of(next));
  }
  store_.tree().reader().prefetch(store_.tree().root(), upcoming_);
}

bool StateMachine::apply_entry(const Entry& entry, Listener& listener) {
  if (entry.kind == EntryKind::kPart) {
    if (parts_.size() <= kMaxWriteRequestBytes) parts_ += entry.payload;
    return true;
  }
  if (entry.kind == EntryKind::kCommand) {
    const size_t earlier_bytes = parts_.size();
    const Bytes command = parts_.empty() ? entry.payload : parts_.append(entry.payload);
    if (!apply_command(command, listener)) {
      parts_.resize(earlier_bytes);
      return false;
    }
  }
  parts_.clear();
  applied_ = next_index_;
  return true;
}

bool StateMachine::apply_command(Bytes command, Listener& listener) {
  if (!write_offset_) {
    if (!store_.has_room_to_apply(sizeof version_ + sessions_.saved_bytes())) return false;
    // No leader admits such a command. Skipping it beats stopping every replica at every start.
    if (!well_formed_command(command)) return true;
  }
  const auto decoded = take_front<Command>(command);
  if (const auto* write = std::get_if<Write>(&decoded)) return apply_write(*write, listener);
  if (const auto* open = std::get_if<OpenSession>(&decoded)) {
    const SessionId id{next_index_.value};
    sessions_.open(id, open->replaces);
    listener.opened(next_index_, {open->nonce, id});
  } else {
    verify_ = std::get<Verify>(decoded).nonce;
  }
  return true;
}

bool StateMachine::apply_write(const Write& write, Listener& listener) {
  if (!write_offset_) {
    if (const auto ruling = sessions_.admit(write)) {
      listener.answered(next_index_,
                        {0, write.session, write.sequence, ruling->verdict, {ruling->results}});
      return true;
    }
    write_offset_ = 0;
    results_.clear();
  }
  for (Bytes rest = write.operations.bytes.substr(*write_offset_); !rest.empty();) {
    const auto operation = take_front<Operation>(rest);
    const TreeKey key(write.keyspace, key_of(operation));
    const auto run = [&](const auto& any) { return execute(key.bytes(), any); };
    const bool declined = write.disk_full && !std::holds_alternative<Delete>(operation);
    const auto result = declined ? Declined::kDiskFull : std::visit(run, operation);
    if (!result) return false;
    encode_onto(results_, *result);
    ++next_upcoming_;
    write_offset_ = write.operations.bytes.size() - rest.size();
  }
  write_offset_.reset();
  sessions_.record(results_);
  listener.answered(next_index_, {0, write.session, write.sequence, Verdict::kApplied, {results_}});
  return true;
}

std::optional<OperationResult> StateMachine::execute(Bytes key, const Put& put) {
  const std::span<Lookup> upcoming = upcoming_.lookups();
  const Sighting guess =
      next_upcoming_ < upcoming.size() ? upcoming[next_upcoming_].reached : Sighting{};
  if (!store_.tree().put(key, {version_ + 1, put.value}, guess)) return {};
  return Written{++version_};
}

std::optional<OperationResult> StateMachine::execute(Bytes key, const Delete& /*erase*/) {
  const std::optional<bool> existed = store_.tree().erase(key);
  if (!existed) return {};
  if (!*existed) return Declined::kNotFound;
  return Written{++version_};
}

std::optional<OperationResult> StateMachine::execute(Bytes key, const Add& add) {
  Tree& tree = store_.tree();
  const std::optional<Value> old = tree.reader().get(tree.root(), key);
  if (!old) return {};
  const std::optional<int64_t> number = old->exists() ? parse_number(old->bytes) : 0;
  if (!number) return Declined::kNotANumber;
  int64_t sum = 0;
  if (__builtin_add_overflow(*number, add.amount, &sum)) return Declined::kOverflow;

  std::array<char, 20> digits{};
  const Bytes text(digits.data(), std::to_chars(digits.begin(), digits.end(), sum).ptr);
  if (!tree.put(key, {version_ + 1, text})) return {};
  return Added{++version_, sum};
}

}  // namespace ikada::storage
