#pragma once

#include "tests/sim/operator.h"

namespace ikada::sim {

// A simulated cluster that has elected a leader, with verbs for scripting it. What cannot be done
// throws Violation.
class Scenario : public Cluster {
 public:
  explicit Scenario(size_t voters = 3, uint64_t seed = 1,
                    dataplane::ReplicaOptions options = small_options())
      : Scenario(voters, seed, dataplane::WorkerOptions{.replica = std::move(options)}) {}
  Scenario(size_t founders, uint64_t seed, dataplane::WorkerOptions options);

  // The first leader, and two of its followers.
  SimNode& a() { return *ranks_.at(0); }
  SimNode& b() { return *ranks_.at(1); }
  SimNode& c() { return *ranks_.at(2); }

  // A call that has begun. It holds its result once it has ended.
  using Call = std::shared_ptr<std::optional<Result>>;
  Call begin(const protocol::Operation& operation);
  Call begin_get(Bytes key, ReadOptions options = {});
  Result finish(const Call& call);

  Result put(Bytes key, Bytes value) { return finish(begin(protocol::Put{key, value})); }
  Result del(Bytes key) { return finish(begin(protocol::Delete{key})); }
  Result add(Bytes key) { return finish(begin(protocol::Add{key, 1})); }
  Result get(Bytes key, ReadOptions options = {}) { return finish(begin_get(key, options)); }

  using Starter = std::function<bool(client::Core&, Callback)>;
  Result call(const Starter& starter) { return finish(start(starter)); }
  Result commit(const Txn& txn, WriteOptions options = {});

  // Sets "key0", "key1" and so on to `value`.
  void fill(size_t keys, Bytes value = std::string(1000, 'v'));

  void await(const std::function<bool()>& done, const std::string& what, Duration limit = 10s);
  void await_leader();

  // Waits until every member has digested the same entry. Safety compares the digests.
  void verify();

  Operator admin;
  SimClient& client;

 private:
  Call start(const Starter& starter);

  std::vector<SimNode*> ranks_;
};

inline ReadOptions from(const SimNode& node, bool stale = false) {
  return {stale, node.id().value};
}

}  // namespace ikada::sim
