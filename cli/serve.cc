#include <spdlog/spdlog.h>

#include <condition_variable>
#include <thread>

#include "cli/commands.h"
#include "cli/folders.h"
#include "cli/key_files.h"
#include "cli/monitor/monitor.h"
#include "cli/or_refuse.h"
#include "cli/process.h"
#include "cli/sql_service.h"

namespace ikada::cli {
namespace {

constexpr Duration kKeyCheckInterval = 200ms;

// Posts the folder's keys whenever they change. A file that cannot be used changes nothing.
void watch_keys(const std::stop_token& stop, const std::filesystem::path& folder,
                link::Keyring keys, dataplane::Node& node, SqlService& sql) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any sleeper;
  std::string complaint;
  while (!sleeper.wait_for(lock, stop, kKeyCheckInterval, [&] { return stop.stop_requested(); })) {
    try {
      const link::Keyring before = std::exchange(keys, read_keys(folder));
      complaint.clear();
      if (keys == before) continue;
      node.post_keys(keys);
      sql.use_keys(keys);
      spdlog::info("the keys have changed: {} are valid", keys.size());
    } catch (const SettingsError& error) {
      if (std::exchange(complaint, error.what()) == error.what()) continue;
      spdlog::warn("keeping the keys as they were: {}", complaint);
    }
  }
}

}  // namespace

void serve(const std::filesystem::path& folder) {
  const std::atomic<bool>& stop = catch_stop_signals();
  dataplane::NodeSettings settings = read_node(folder);
  const LogPipe log(fmt::format("node {}", settings.id.value));
  dataplane::Node node(settings);
  auto listener = or_refuse(monitor::listen_at(settings.management));
  SqlService sql(folder, settings, node);
  std::optional<monitor::Monitor> http;
  if (listener) http.emplace(*std::move(listener), settings, node.reports(), log);
  const std::jthread watcher(watch_keys, folder, settings.keys, std::ref(node), std::ref(sql));
  try {
    or_refuse(node.run(stop));
  } catch (const Fatal& fatal) {
    throw Failure(Exit::kUnavailable,
                  fmt::format("node {} has stopped: {}", settings.id.value, fatal.what()));
  }
}

}  // namespace ikada::cli
