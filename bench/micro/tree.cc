#include "bench/micro/tree.h"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <functional>
#include <map>
#include <random>

#include "base/error.h"

namespace ikada::micro {
namespace {

constexpr size_t kKeysPerCheckpoint = 500'000;

std::map<std::string, OpenEngine>& engines() {
  static std::map<std::string, OpenEngine> all;
  return all;
}

void in_pieces(Batch keys, size_t piece_keys, auto take) {
  for (size_t first = 0; first < keys.size(); first += piece_keys) {
    take(keys.subspan(first, std::min(piece_keys, keys.size() - first)));
  }
}

// Each benchmark is one pass over all the keys, in a random order of its own. The engine that was
// filled last is kept, so that the next benchmark need not fill it again.
class TreeSuite {
 public:
  explicit TreeSuite(size_t keys) : count_(keys) {}

  void insert(benchmark::State& state, OpenEngine open) {
    // A virtual machine can take longer to back memory for the first time than a tree to fill it.
    start_full(open);
    start_empty(open);
    time(state, [&] { put_all(); });
  }

  void overwrite(benchmark::State& state, OpenEngine open) {
    start_full(open);
    time(state, [&] { put_all(); });
  }

  void get(benchmark::State& state, OpenEngine open) {
    start_full(open);
    get_all();  // fills the caches
    time(state, [&] { get_all(); });
  }

 private:
  void start_empty(OpenEngine open) {
    while (keys_.size() < count_) {
      keys_.push_back(std::bit_cast<Key>(std::array<uint64_t, 2>{random_(), random_()}));
    }
    engine_.reset();
    engine_ = open(count_);
    opened_by_ = open;
  }

  void start_full(OpenEngine open) {
    if (opened_by_ == open) return;
    start_empty(open);
    put_all();
  }

  void time(benchmark::State& state, auto pass) {
    std::ranges::shuffle(keys_, random_);
    while (state.KeepRunningBatch(static_cast<int64_t>(count_))) pass();
    state.SetItemsProcessed(state.iterations());
  }

  void put_all() {
    in_pieces(keys_, kKeysPerCheckpoint, [&](Batch period) {
      in_pieces(period, kBatchKeys, [&](Batch batch) { engine_->put(batch); });
      engine_->checkpoint();
    });
    engine_->await_checkpoint();
  }

  void get_all() {
    size_t right = 0;
    in_pieces(keys_, kBatchKeys, [&](Batch batch) { right += engine_->get(batch); });
    if (right != count_) throw Fatal(std::to_string(count_ - right) + " gets were wrong");
  }

  size_t count_;
  std::mt19937_64 random_;
  std::vector<Key> keys_;
  std::unique_ptr<Engine> engine_;
  OpenEngine opened_by_ = nullptr;
};

}  // namespace

bool add_engine(const char* name, OpenEngine open) noexcept {
  return engines().emplace(name, open).second;
}

void register_tree_suite(size_t keys) {
  const auto suite = std::make_shared<TreeSuite>(keys);
  for (const auto& engine : engines()) {
    const auto add = [&](const std::string& pass, auto method) {
      benchmark::RegisterBenchmark(("tree/" + pass + "/" + engine.first).c_str(),
                                   [suite, method, open = engine.second](benchmark::State& state) {
                                     std::invoke(method, *suite, state, open);
                                   })
          ->Iterations(static_cast<int64_t>(keys))
          ->MeasureProcessCPUTime()
          ->UseRealTime();
    };
    add("insert", &TreeSuite::insert);
    add("overwrite", &TreeSuite::overwrite);
    add("get", &TreeSuite::get);
  }
}

}  // namespace ikada::micro
