#pragma once

#include <atomic>
#include <optional>

#include "dataplane/report.h"

namespace ikada::dataplane {

// Passes Reports from a worker, which may not block, to one reader, which may. The report belongs
// to the worker from request() until it has answered, and to the reader otherwise. So an unwatched
// worker pays one load and one store a turn, on cache lines that no other worker writes.
class alignas(128) ReportBox {
 public:
  enum class Request : uint8_t { kNone, kReport, kReportAndPulses };

  // For the worker, after each turn. Calls `answer(request, report)` if the reader is waiting.
  void tend(Instant now, auto answer) {
    last_turn_.store(now, std::memory_order_relaxed);
    const Request request = request_.load(std::memory_order_acquire);
    if (request == Request::kNone) return;
    answer(request, report_);
    request_.store(Request::kNone, std::memory_order_release);
  }

  // Does nothing while an earlier request is unanswered.
  void request(Request request) {
    if (answer() != nullptr) request_.store(request, std::memory_order_release);
  }

  // Null until the worker has answered. It is valid until the next request().
  const Report* answer() const {
    return request_.load(std::memory_order_acquire) == Request::kNone ? &report_ : nullptr;
  }

  // For any thread. Nothing until the worker has recovered its replicas and taken a turn.
  std::optional<Instant> last_turn() const {
    const Instant last = last_turn_.load(std::memory_order_relaxed);
    return last == kNever ? std::nullopt : std::optional(last);
  }

 private:
  static_assert(std::atomic<Instant>::is_always_lock_free);

  std::atomic<Instant> last_turn_ = kNever;
  std::atomic<Request> request_ = Request::kNone;
  Report report_;
};

}  // namespace ikada::dataplane
