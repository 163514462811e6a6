#pragma once

#include <mutex>

#include "dataplane/report_box.h"

namespace ikada::monitor {

// Gets Reports from a worker, for any number of threads.
class Observer {
 public:
  enum class Worker : uint8_t { kStarting, kRunning, kStuck };

  // An idle worker takes a turn every `heartbeat`.
  Observer(dataplane::ReportBox& box, Duration heartbeat) : box_(box), heartbeat_(heartbeat) {}

  Worker worker() const;

  // Nothing if the worker does not answer soon.
  std::optional<dataplane::Report> report();

  // The same, with the pulses of just those peers that answer now.
  std::optional<dataplane::Report> report_with_peers();

 private:
  std::optional<dataplane::Report> fetch(dataplane::ReportBox::Request request);

  dataplane::ReportBox& box_;
  Duration heartbeat_;
  std::timed_mutex box_mutex_;
};

}  // namespace ikada::monitor
