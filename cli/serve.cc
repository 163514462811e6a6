#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

#include "cli/commands.h"
#include "cli/exit.h"
#include "cli/folders.h"
#include "cli/process.h"

namespace ikada::cli {

void serve(const std::filesystem::path& folder) {
  const std::atomic<bool>& stop = catch_stop_signals();
  const dataplane::NodeSettings settings = read_node(folder);
  spdlog::set_default_logger(spdlog::stderr_color_mt(fmt::format("node {}", settings.id.value)));
  try {
    if (const Expected<> ran = run_node(settings, stop); !ran) refuse(ran.error().message);
  } catch (const Fatal& fatal) {
    throw Failure(Exit::kUnavailable,
                  fmt::format("node {} has stopped: {}", settings.id.value, fatal.what()));
  }
}

}  // namespace ikada::cli
