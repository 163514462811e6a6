#pragma once

#include "base/io/clock.h"
#include "dataplane/metrics.h"

namespace ikada::dataplane {

// Divides all of a worker's time among the stages of its loop, at one reading of the clock a stage.
class Profile {
 public:
  explicit Profile(const Clock& clock) : clock_(clock), latest_(clock.now()) {}

  // Returns the time.
  Instant enter(Stage stage) { return enter(stage, clock_.now()); }
  Instant enter(Stage stage, Instant now) {
    turn_[static_cast<size_t>(stage_)] += now - latest_;
    stage_ = stage;
    return latest_ = now;
  }

  void begin_turn(Stage stage) { turn_began_ = enter(stage); }

  // A turn that had no work was idle in all its stages.
  void end_turn(bool worked) {
    const Instant now = enter(Stage::kIdle);
    if (worked) metrics_.busy_turns.record((now - turn_began_).count());
    for (size_t stage = 0; stage < turn_.size(); ++stage) {
      metrics_.stage_times[worked ? stage : static_cast<size_t>(Stage::kIdle)] += turn_[stage];
    }
    turn_ = {};
  }

  Instant turn_began() const { return turn_began_; }
  Instant latest() const { return latest_; }
  const WorkerMetrics& metrics() const { return metrics_; }

 private:
  const Clock& clock_;
  Stage stage_ = Stage::kIdle;
  Instant latest_;
  Instant turn_began_;
  StageTimes turn_{};
  WorkerMetrics metrics_;
};

}  // namespace ikada::dataplane
