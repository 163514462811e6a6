#include "dataplane/node.h"

#include <spdlog/spdlog.h>

#include <thread>

#include "dataplane/worker_options.h"
#include "dataplane/worker_thread.h"

namespace ikada::dataplane {

Node::Node(const NodeSettings& settings)
    : settings_(settings),
      network_(std::make_unique<NodeNetwork>(settings)),
      new_keys_(settings.workers),
      reports_(settings.workers) {}

Node::~Node() = default;

void Node::post_keys(const link::Keyring& keys) {
  for (link::KeyMailbox& mailbox : new_keys_) mailbox.post(keys);
}

Expected<std::unique_ptr<Port>> Node::open_guest_port() { return network_->open_guest_port(); }

// No device is touched until the files are locked, since another process may be this very node.
Expected<> Node::run(const std::atomic<bool>& stop) {
  if (auto fits = check_shards(settings_); !fits) return fits;
  Crew crew(settings_.workers, stop);
  std::vector<std::jthread> threads;
  threads.reserve(settings_.workers);
  for (size_t index = 0; index < settings_.workers; ++index) {
    const Berth berth{settings_, index, *network_, crew, new_keys_[index], reports_[index]};
    try {
      threads.emplace_back(run_worker, berth);
    } catch (const std::system_error& error) {
      crew.excuse_worker(
          fmt::format("cannot make a thread for worker {}: {}", index, error.what()));
    }
  }
  crew.muster([&] { return network_->start(); });
  threads.clear();
  return crew.outcome().transform([] { spdlog::info("stopped"); });
}

}  // namespace ikada::dataplane
