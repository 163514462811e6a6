#pragma once

#include <mutex>
#include <span>

#include "cli/monitor/node_report.h"
#include "dataplane/report_box.h"

namespace ikada::monitor {

// Gets Reports from a node's workers, for any number of threads.
class Observer {
 public:
  enum class Worker : uint8_t { kStarting, kRunning, kStuck };

  // An idle worker takes a turn every `heartbeat`.
  Observer(std::span<dataplane::ReportBox> boxes, Duration heartbeat)
      : boxes_(boxes), heartbeat_(heartbeat) {}

  // The state of the one that is worst off.
  Worker worker() const;

  // Nothing if a worker does not answer soon.
  std::optional<NodeReport> report();

  // The same, with the pulses of just those peers that answer now.
  std::optional<NodeReport> report_with_peers();

 private:
  std::optional<NodeReport> fetch(dataplane::ReportBox::Request request);

  std::span<dataplane::ReportBox> boxes_;
  Duration heartbeat_;
  std::mutex box_mutex_;
};

}  // namespace ikada::monitor
