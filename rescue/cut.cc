#include "rescue/cut.h"

#include <thread>

#include "base/shard_ids.h"
#include "client/connection.h"
#include "client/fences.h"

namespace ikada::rescue {
namespace {

using client::Errand;
using client::Fences;

// A source that takes longer has begun another checkpoint, or waits for a lock whose client died.
constexpr Duration kLongestFence = 300ms;

// Keeps the share of the time small for which failed tries hold writers up.
constexpr Duration kPauseBetweenTries = 300ms;

// A fence on all keys of all shards, which is raised and released by blocking calls.
class Barrier {
 public:
  Barrier(client::Connection& connection, size_t shards)
      : connection_(connection), all_(shard_ids(shards)) {}

  bool raise() { return take(&Fences::raise) && fences_->raised(); }

  // Returns whether it stood everywhere since it was raised.
  bool release() { return take(&Fences::release) && fences_->held_throughout(); }

 private:
  using Step = void (Fences::*)(Errand&);

  // An errand goes on past its deadline until it has its answers, so it shares the fences.
  static client::Task run(Errand& errand, std::shared_ptr<Fences> fences, Step step) {
    std::invoke(step, *fences, errand);
    co_await errand.answers();
    errand.outcome = {Status::kOk};
  }

  bool take(Step step) {
    const auto make = [&](Errand& errand, client::Shards& shards) {
      if (!fences_) {
        fences_ = std::make_shared<Fences>(shards, all_,
                                           protocol::Fence{.id = fresh_seed(), .everything = true});
      }
      return run(errand, fences_, step);
    };
    return connection_
        .await([&](client::Core& core, const Callback& done) { return core.run(done, make); })
        .ok();
  }

  client::Connection& connection_;
  std::vector<ShardId> all_;
  std::shared_ptr<Fences> fences_;
};

}  // namespace

Expected<> open_at_cut(Download& download, const ClientSettings& settings) {
  client::Connection connection(settings);
  const size_t shards = download.states().size();
  // Any read tells the client how many shards there are.
  const Result read = connection.await(
      [](client::Core& core, const Callback& done) { return core.get("any", {}, done); });
  if (!read.ok() && read.status != Status::kNotFound) return fail(std::string(read.reason));
  // This finds every leader, so that the first fences do not stand while the last are sought.
  Barrier(connection, shards).release();

  for (std::optional<Instant> deadline;; std::this_thread::sleep_for(kPauseBetweenTries)) {
    if (Expected<> ready = download.stand_by(); !ready) return ready;
    deadline = deadline.value_or(connection.now() + settings.timeout);
    Barrier barrier(connection, shards);
    const Expected<bool> opened = barrier.raise() ? download.open(protocol::BackupMode::kCut,
                                                                  connection.now() + kLongestFence)
                                                  : false;
    const bool held = barrier.release();
    if (!opened) return fail(opened);
    if (*opened && held) return {};
    if (connection.now() >= *deadline) {
      return fail(
          "the shards could not be held at one moment in time; see `ikada status`, or "
          "give a longer --timeout");
    }
  }
}

}  // namespace ikada::rescue
