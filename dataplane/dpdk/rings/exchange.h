#pragma once

#include "base/io/port.h"
#include "dataplane/dpdk/rings/line.h"
#include "dataplane/dpdk/workers.h"

namespace ikada::dpdk {

// Lays the rings between the threads of a DPDK node: from each worker to each worker, and both ways
// between each worker and each guest. A guest is an ordinary thread of the node's process, which
// the kernel cannot connect to a device that DPDK owns.
class Exchange {
 public:
  static constexpr size_t kMaxGuests = 1024;

  explicit Exchange(Workers workers);

  // A further UDP port of the node's address, for one thread at a time. It may outlive the node.
  // All guests are added before any line is taken.
  std::unique_ptr<Port> add_guest(size_t mtu);

  // Once for each worker, on any thread.
  Line take_line(size_t worker) { return std::move(lines_.at(worker)); }

 private:
  void connect(Line& from, Line& to, std::optional<int> numa_node) const;

  Workers workers_;
  std::vector<Line> lines_;
  size_t guests_ = 0;
};

}  // namespace ikada::dpdk
