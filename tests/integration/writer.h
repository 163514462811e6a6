#pragma once

#include <ikada/client.h>

#include <atomic>
#include <set>
#include <thread>

namespace ikada::tests {

// Writes new keys without pause, on a thread of its own. Each key is its own value.
class Writer {
 public:
  static constexpr const char* kPrefix = "written/";

  explicit Writer(Client client);

  // Until a write that starts after this call has been acknowledged.
  void await_progress() const;

  // Stops, and returns the acknowledged keys. It fails the test if any write was not acknowledged.
  std::set<std::string> finish();

 private:
  void write_round();

  Client client_;
  std::set<std::string> acknowledged_;
  std::set<std::string_view> failures_;
  std::atomic<uint64_t> rounds_ = 0;
  std::jthread thread_;
};

}  // namespace ikada::tests
