#pragma once

#include <ikada/client.h>

#include <atomic>
#include <mutex>
#include <optional>

namespace ikada::client {

// Keeps a client's queue full of independent operations, for bulk calls, and remembers the earliest
// that failed. The caller numbers them in rising order. One thread drives it, though any thread
// that shares the client may deliver its answers.
class Pipeline {
 public:
  // Every operation with a lower number succeeded. Those with a higher one may have, too.
  struct Stop {
    uint64_t number;
    Result result;
  };

  // Takes each answer that is no failure, in any order. It must not throw.
  using Receiver = std::function<void(uint64_t number, const ResultView&)>;

  explicit Pipeline(Client& client, Receiver receiver = {});
  ~Pipeline();  // drains, since the callbacks point here

  // These wait for room in the queue. They return false once any operation has failed.
  [[nodiscard]] bool put(uint64_t number, std::string_view key, std::string_view value);
  [[nodiscard]] bool get(uint64_t number, std::string_view key, ReadOptions options);

  // Waits for every operation that was started.
  std::optional<Stop> drain();

  // After drain(): whether every operation is known not to have happened.
  bool none_happened() const { return not_applied_ == started_; }

 private:
  bool start(uint64_t number, auto queue);
  void finish(uint64_t number, const ResultView& result);

  Client& client_;
  Receiver receiver_;
  uint64_t started_ = 0;
  std::atomic<uint64_t> finished_ = 0;
  std::atomic<bool> stopped_ = false;
  std::mutex stop_mutex_;
  std::optional<Stop> stop_;
  uint64_t not_applied_ = 0;
};

}  // namespace ikada::client
