#pragma once

#include <ikada/settings.h>

#include <optional>
#include <string>
#include <vector>

#include "bench/plan.h"

namespace ikada::bench {

// What the command line of `ikada-bench` asks for, already checked.
struct Options {
  ClientSettings settings;
  std::string dpdk_file;       // empty for UDP sockets
  bool shared_socket = false;  // among a thread's clients
  Plan plan;
  Layout layout;
  bool load = false;
  bool json = false;

  // The rates to run at, one after another. If there are none, they follow from the peak rate.
  std::optional<std::vector<double>> sweep;
  std::string plot_file;
};

// Returns nothing if only the help was asked for. Throws a cli::Failure or a SettingsError.
std::optional<Options> parse_options(int argc, char** argv);

}  // namespace ikada::bench
