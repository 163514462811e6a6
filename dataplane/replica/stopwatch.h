#pragma once

#include "base/histogram.h"
#include "base/ids.h"
#include "base/ring_queue.h"

namespace ikada::dataplane {

// Times requests from their arrival until something that moves along the log has passed them. Those
// that arrived together are timed as one, until the last of them is passed.
class Stopwatch {
 public:
  static constexpr size_t kMaxGroups = 1024;

  explicit Stopwatch(TimeHistogram& times) : times_(times) {}

  // Past kMaxGroups, requests join the group before them, and so seem slower than they were.
  void start(Instant arrived, uint64_t requests, Index last = {}) {
    if (groups_.empty() || (groups_.back().arrived != arrived && !groups_.full())) {
      groups_.push() = {arrived};
    }
    groups_.back().requests += requests;
    groups_.back().last = last;
  }

  void stop(Instant now, Index passed = {}) {
    for (; !groups_.empty() && groups_.front().last <= passed; groups_.pop()) {
      times_.record((now - groups_.front().arrived).count(), groups_.front().requests);
    }
  }

  void abandon() { groups_.clear(); }

 private:
  struct Group {
    Instant arrived;
    uint64_t requests = 0;
    Index last;
  };

  TimeHistogram& times_;
  RingQueue<Group> groups_{kMaxGroups};
};

}  // namespace ikada::dataplane
