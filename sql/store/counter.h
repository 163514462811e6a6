#pragma once

#include "sql/store/keys.h"
#include "sql/store/store.h"

namespace ikada::sql {

// Hands out the numbers of a counter key, from 1 up. It reserves them in growing blocks, outside
// any transaction, so that taking one conflicts with nobody. Fibers may share it.
class Counter {
 public:
  Counter(const Keys& keys, std::string key, int64_t first_block)
      : keys_(keys), key_(std::move(key)), block_(first_block) {}

  int64_t next(Store& store) {
    if (used_ == reserved_) reserve(store);
    return ++used_;
  }

  // Returns the rest of the block, unless somebody has reserved another since.
  void give_back(Store& store) {
    if (used_ == reserved_) return;
    store.apply_later(
        Txn().if_value(key_, std::to_string(reserved_)).put(key_, std::to_string(used_)));
    reserved_ = used_;
  }

 private:
  static constexpr int64_t kMaxBlock = 16'384;

  void reserve(Store& store) {
    const int64_t block = block_;
    const Result result = store.apply(keys_.while_alive().add(key_, block));
    if (!result.ok()) throw Error(state::kUndefinedDatabase, "the database has been dropped");
    reserved_ = result.steps.at(0).sum;
    used_ = reserved_ - block;
    block_ = std::min(2 * block, kMaxBlock);
  }

  const Keys& keys_;
  std::string key_;
  int64_t block_;
  int64_t used_ = 0;
  int64_t reserved_ = 0;
};

}  // namespace ikada::sql
