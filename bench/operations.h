#pragma once

#include <ikada/types.h>

#include <array>

#include "bench/dataset.h"
#include "bench/insertions.h"
#include "bench/plan.h"

namespace ikada::bench {

constexpr int64_t kOpeningBalance = 1000;

// One operation of a workload, which may take several requests, one after another.
struct Operation {
  struct Side {
    uint64_t key;
    uint64_t version;
    int64_t balance;  // of a transfer: the change, until the account has been read
  };

  Kind kind;
  uint8_t reads_left;  // the sides are read from the last to the first, before any write
  uint32_t rows_left;
  std::array<Side, 2> sides;  // only a transfer has a second

  uint64_t key() const { return sides[0].key; }
};

// One thread's operations: chooses them as the workload says, makes their requests, and checks the
// answers against the data set.
class Operations {
 public:
  enum class Verdict : uint8_t { kContinue, kDone, kConflict, kWrongRead, kFailed };

  Operations(const Plan& plan, Share share, uint64_t seed);

  void begin(Operation& operation);

  // Queues its next request, unless the client has no room.
  [[nodiscard]] bool send(const Operation& operation, client::Core& client, Callback done);

  // Takes the answer to that request.
  [[nodiscard]] Verdict receive(Operation& operation, const ResultView& result);

 private:
  uint64_t choose_key();
  bool is_wanted_pair(uint64_t payer, uint64_t payee);
  void begin_transfer(Operation& operation);
  bool commit(const Operation& operation, client::Core& client, Callback done);
  Verdict check_read(Operation& operation, const ResultView& result);
  Verdict check_rows(Operation& operation, const ResultView& result);
  void note_insert(uint64_t key, bool acknowledged);

  Workload workload_;
  uint64_t keys_;
  Pairs pairs_;
  size_t shards_;
  Share share_;
  Dataset dataset_;
  Random random_;
  KeyChooser chooser_;
  Insertions insertions_;
  uint64_t loaded_ = 0;
  Txn txn_;
};

}  // namespace ikada::bench
