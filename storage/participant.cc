#include "storage/participant.h"

namespace ikada::storage {
namespace {

using namespace protocol;

Bytes no_steps() {
  static const std::string kEncoded = encode(OperationResult(Decided{}));
  return kEncoded;
}

}  // namespace

void Participant::begin(Bytes move, SessionId session, const Transactor::Terms& terms) {
  encoded_ = move;
  move_ = *decode<Move>(move);
  session_ = session;
  terms_ = terms;
  std::visit([&](const auto& any) { start(any); }, move_);
}

bool Participant::resume(int64_t& fuel, std::string& results) {
  while (stage_ != Stage::kAnswered) {
    if (!transactor_.resume(fuel, result_)) return false;
    if (stage_ == Stage::kTrying) {
      tried();
    } else if (stage_ == Stage::kTryingOtherwise) {
      lock(then_result_, result_);
    } else if (stage_ == Stage::kDeciding) {
      decided();
    } else {
      finished();
    }
  }
  encode_onto(results, OperationResult(Answered{answer_}));
  for (std::string* buffer : {&result_, &then_result_, &answer_}) release_if_large(*buffer);
  stage_ = Stage::kIdle;
  return true;
}

void Participant::run(Stage stage, const Transact& txn, const Transactor::Terms& terms) {
  stage_ = stage;
  result_.clear();
  transactor_.begin(txn, terms);
}

void Participant::answer(const Answer& answer) {
  stage_ = Stage::kAnswered;
  answer_.clear();
  encode_onto(answer_, answer);
}

// A checkpoint holds all of it. One move always fits, or the largest could never be made.
bool Participant::has_room_for(size_t bytes) const {
  const size_t pending = state_.locks.saved_bytes() + state_.rulings.saved_bytes();
  return pending + bytes <= max_pending_bytes_ ||
         (state_.locks.empty() && state_.rulings.records().empty());
}

void Participant::start(const Prepare& prepare) {
  if (!has_room_for(encoded_.size()) || state_.locks.find(prepare.txn) != nullptr ||
      state_.locks.obstruct(terms_.keyspace, prepare.part)) {
    return answer(Locked{});
  }
  terms_.trial = true;
  run(Stage::kTrying, prepare.part, terms_);
}

void Participant::tried() {
  guards_held_ = transactor_.guards_held();
  const Bytes otherwise = std::get<Prepare>(move_).part.otherwise;
  if (!guards_held_) return lock(no_steps(), result_);
  if (otherwise.empty()) return lock(result_, no_steps());
  // Another shard's guard may yet be false.
  then_result_.swap(result_);
  terms_.max_reply_bytes -= std::min(terms_.max_reply_bytes, then_result_.size());
  run(Stage::kTryingOtherwise, {.then = otherwise}, terms_);
}

void Participant::lock(Bytes then, Bytes otherwise) {
  state_.locks.acquire(terms_.keyspace, encoded_);
  answer(Prepared{guards_held_, then, otherwise});
}

void Participant::start(const Decide& decide) {
  // An Inquire may have been told "abort", and its shard has then let go of the locks.
  const bool given_up = decide.txn.session != session_ ||
                        decide.txn.number <= state_.sessions.aborted_through(session_);
  if (given_up || !has_room_for(0) || state_.locks.obstruct(terms_.keyspace, decide.part)) {
    return answer(Locked{});
  }
  terms_.whole = &decide;
  run(Stage::kDeciding, decide.part, terms_);
}

void Participant::decided() {
  const auto& decide = std::get<Decide>(move_);
  Ruling ruling = Ruling::kAbort;
  if (transactor_.took_effect()) {
    ruling = transactor_.guards_held() ? Ruling::kThen : Ruling::kOtherwise;
    state_.rulings.record(decide.txn, ruling, decide.prepared);
  }
  answer(Ruled{decide.txn, ruling, result_});
}

void Participant::start(const Inquire& inquire) {
  const Ruling ruling = state_.rulings.on(inquire.txn);
  if (ruling == Ruling::kAbort) {
    state_.sessions.abort_through(inquire.txn.session, inquire.txn.number);
  }
  answer(Ruled{inquire.txn, ruling});
}

void Participant::start(const Finish& finish) {
  const Locks::Holder* holder = state_.locks.find(finish.txn);
  if (holder == nullptr) return answer(Finished{finish.txn});
  if (finish.ruling == Ruling::kAbort) return finished();
  const Transact& part = holder->prepare().part;
  // It has been promised, so not even a full disk may refuse it.
  run(Stage::kFinishing, {.then = finish.ruling == Ruling::kThen ? part.then : part.otherwise},
      {holder->keyspace});
}

void Participant::finished() {
  const TxnId txn = std::get<Finish>(move_).txn;
  state_.locks.release(*state_.locks.find(txn));
  answer(Finished{txn});
}

void Participant::start(const Forget& forget) {
  state_.rulings.forget(forget.txn, forget.finished);
  answer(Done{});
}

void Participant::start(const Fence& fence) {
  if (const Locks::Holder* held = state_.locks.find_fence(fence.id)) {
    return answer(Held{held->hold});
  }
  // Fences that overlap in time could otherwise keep writers out for good. A backup paces itself,
  // and among busy readers would never find every shard free.
  const bool writers_turn = !fence.everything && state_.locks.owe_writers_a_turn();
  if (writers_turn || !has_room_for(encoded_.size())) return answer(Locked{});
  answer(Held{state_.locks.acquire(terms_.keyspace, encoded_).hold});
}

void Participant::start(const Release& release) {
  const Locks::Holder* held = state_.locks.find_fence(release.id);
  answer(Held{held != nullptr ? held->hold : 0});
  if (held != nullptr) state_.locks.release(*held);
}

}  // namespace ikada::storage
