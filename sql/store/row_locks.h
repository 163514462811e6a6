#pragma once

#include <list>
#include <map>
#include <string>
#include <vector>

#include "sql/pacer.h"

namespace ikada::sql {

// For each row that sessions of one Engine are updating, their fibers. The first holds the lock.
using LockQueues = std::map<std::string, std::list<Fiber*>, std::less<>>;

// One transaction's locks. They make writers of a hot row take turns instead of aborting each
// other. Serializability does not rest on them, so one that is slow to come is done without, and
// there is no deadlock to detect.
class RowLocks {
 public:
  RowLocks(Pacer& pacer, LockQueues& queues) : pacer_(pacer), queues_(queues) {}
  RowLocks(const RowLocks&) = delete;
  ~RowLocks() {
    while (!places_.empty()) leave_last();
  }

  void acquire(const std::string& key) {
    Fiber* const self = &pacer_.fiber();
    const auto queue = queues_.try_emplace(key).first;
    std::list<Fiber*>& fibers = queue->second;
    if (!fibers.empty() && fibers.front() == self) return;
    places_.push_back({queue, fibers.insert(fibers.end(), self)});
    if (fibers.front() == self) return;
    const Instant deadline = Instant::clock::now() + kPatience;
    while (fibers.front() != self && Instant::clock::now() < deadline) pacer_.pause(deadline);
    if (fibers.front() != self) leave_last();
  }

 private:
  static constexpr Duration kPatience = 100ms;

  struct Place {
    LockQueues::iterator queue;
    std::list<Fiber*>::iterator position;
  };

  void leave_last() {
    const auto [queue, position] = places_.back();
    places_.pop_back();
    queue->second.erase(position);
    if (queue->second.empty()) {
      queues_.erase(queue);
    } else {
      queue->second.front()->wake();
    }
  }

  Pacer& pacer_;
  LockQueues& queues_;
  std::vector<Place> places_;
};

}  // namespace ikada::sql
