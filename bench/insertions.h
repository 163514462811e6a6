#pragma once

#include <cstdint>
#include <functional>
#include <queue>
#include <vector>

namespace ikada::bench {

// Numbers one thread's inserts from 0, and knows how many of them a read is sure to find.
class Insertions {
 public:
  // A failed insert is made again first, or it would leave a hole for ever.
  uint64_t begin() {
    if (failed_.empty()) return next_++;
    const uint64_t again = failed_.back();
    failed_.pop_back();
    return again;
  }

  void fail(uint64_t number) { failed_.push_back(number); }

  void acknowledge(uint64_t number) {
    for (early_.push(number); !early_.empty() && early_.top() == present_; early_.pop()) ++present_;
  }

  // Every insert below this has been acknowledged.
  uint64_t present() const { return present_; }

 private:
  uint64_t next_ = 0;
  uint64_t present_ = 0;
  std::vector<uint64_t> failed_;
  std::priority_queue<uint64_t, std::vector<uint64_t>, std::greater<>> early_;
};

}  // namespace ikada::bench
