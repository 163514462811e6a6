#include "tests/dataplane/scenario.h"

namespace ikada::sim {

Scenario::Scenario(size_t founders, uint64_t seed, dataplane::WorkerOptions options)
    : Cluster(seed, founders, std::move(options)), admin(*this), client(add_client(3s)) {
  start_all();
  await_leader();
  for (SimNode& node : nodes()) ranks_.insert(node.leads() ? ranks_.begin() : ranks_.end(), &node);
  // So that the client has its session before anything is broken.
  del("nothing");
}

Scenario::Call Scenario::start(const Starter& starter) {
  auto call = std::make_shared<std::optional<Result>>();
  const auto keep = [call](const ResultView& view) { *call = client::copy_of(view); };
  if (!starter(client.core(), keep)) throw Violation("the client's queue is full");
  return call;
}

Scenario::Call Scenario::begin(const protocol::Operation& operation) {
  return start(
      [&](client::Core& core, Callback done) { return core.write(operation, std::move(done)); });
}

Scenario::Call Scenario::begin_get(Bytes key, ReadOptions options) {
  return start(
      [&](client::Core& core, Callback done) { return core.get(key, options, std::move(done)); });
}

Result Scenario::commit(const Txn& txn, WriteOptions options) {
  return call([&](client::Core& core, Callback done) {
    return core.commit(txn, options, std::move(done));
  });
}

Result Scenario::finish(const Call& call) {
  await([&] { return call->has_value(); }, "the end of a call");
  return **call;
}

void Scenario::fill(size_t keys, Bytes value) {
  for (size_t key = 0; key < keys; ++key) {
    const Result result = put("key" + std::to_string(key), value);
    if (!result.ok()) throw Violation("a put failed: " + std::string(result.reason));
  }
}

void Scenario::await(const std::function<bool()>& done, const std::string& what, Duration limit) {
  if (!run_until(done, limit)) throw Violation("waited in vain for " + what);
}

void Scenario::await_leader() {
  await([&] { return leader() != nullptr; }, "a leader");
}

void Scenario::verify() {
  for (int attempt = 0; attempt < 20; ++attempt) {
    await_leader();
    if (admin.verify_all()) return;
  }
  throw Violation("the replicas could not be compared");
}

}  // namespace ikada::sim
