#pragma once

#include "storage/state.h"
#include "storage/transactor.h"

namespace ikada::storage {

// One shard's side of two-phase commit. It applies one Move at a time, in slices.
//
// A Prepare tries both branches without writing, and keeps the transaction under lock. Nothing that
// it read can change meanwhile, so Finish takes the ruled branch afresh and meets no surprise.
class Participant {
 public:
  Participant(State& state, Transactor& transactor, size_t max_pending_bytes)
      : state_(state), transactor_(transactor), max_pending_bytes_(max_pending_bytes) {}

  bool running() const { return stage_ != Stage::kIdle; }
  void abandon() { stage_ = Stage::kIdle; }

  // `move` must be well formed, and must stay in place until it has ended. `session` sent it.
  void begin(Bytes move, SessionId session, const Transactor::Terms& terms);

  // As Transactor::resume().
  bool resume(int64_t& fuel, std::string& results);

 private:
  enum class Stage : uint8_t { kIdle, kAnswered, kTrying, kTryingOtherwise, kDeciding, kFinishing };

  void start(const protocol::Prepare& prepare);
  void start(const protocol::Decide& decide);
  void start(const protocol::Inquire& inquire);
  void start(const protocol::Finish& finish);
  void start(const protocol::Forget& forget);
  void start(const protocol::Fence& fence);
  void start(const protocol::Release& release);

  // Each follows a run of the Transactor.
  void tried();
  void lock(Bytes then, Bytes otherwise);
  void decided();
  void finished();

  bool has_room_for(size_t bytes) const;
  void run(Stage stage, const protocol::Transact& txn, const Transactor::Terms& terms);
  void answer(const protocol::Answer& answer);

  State& state_;
  Transactor& transactor_;
  size_t max_pending_bytes_;

  Stage stage_ = Stage::kIdle;
  Bytes encoded_;
  protocol::Move move_;
  SessionId session_;
  Transactor::Terms terms_;
  bool guards_held_ = false;
  std::string result_;       // of the Transactor's latest run
  std::string then_result_;  // while the other branch is tried
  std::string answer_;
};

}  // namespace ikada::storage
