#pragma once

#include <atomic>
#include <future>

#include "tests/faults/testbed.h"
#include "tests/sim/serializability.h"

namespace ikada::faults {

// Sessions of libpq, each on a thread, that run random transactions on one table through any node.
// A transaction that writes also inserts its own number, which later tells whether one with an
// unknown outcome has committed.
class SqlWorkload {
 public:
  // Makes its tables, and starts.
  SqlWorkload(const Testbed& testbed, std::string url, uint64_t seed);
  SqlWorkload(const SqlWorkload&) = delete;
  ~SqlWorkload() { stopped_ = true; }

  // Once the faults are over. Reads everything and drops its tables. Throws a Violation unless
  // the transactions were strictly serializable, and returns how many of them wrote.
  uint64_t finish();

 private:
  class Session;
  using Records = std::vector<sim::TransactionRecord>;

  Records work(uint64_t seed);
  sim::TransactionRecord transact(Session& session, Random& random);
  void insist(const std::function<bool(Session&)>& attempt);

  const Testbed& testbed_;
  std::string url_;
  Random random_;
  std::atomic<uint64_t> moment_ = 0;
  std::atomic<bool> stopped_ = false;
  std::vector<std::future<Records>> workers_;
};

}  // namespace ikada::faults
