#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <vector>

#include "base/error.h"
#include "dataplane/dpdk/buffers.h"
#include "dataplane/dpdk/eal.h"
#include "dataplane/dpdk/ip/nic.h"
#include "dataplane/dpdk/settings.h"
#include "dataplane/dpdk/workers.h"

struct rte_eth_dev_info;

namespace ikada::dpdk {

// A DPDK device with a pair of queues and a pool of buffers for each worker. No buffer passes
// between workers. It shares the EAL beneath it with the other devices.
class Ethdev {
 public:
  // What one worker uses.
  struct Queues {
    std::optional<uint16_t> receive;
    uint16_t send;
    rte_mempool* pool;
  };

  // Opens all of the settings' devices. Once in a process.
  [[nodiscard]] static Expected<std::vector<std::shared_ptr<Ethdev>>> open(const Settings& settings,
                                                                           size_t mtu,
                                                                           const Workers& workers);

  Ethdev(const Ethdev&) = delete;
  Ethdev& operator=(const Ethdev&) = delete;
  ~Ethdev();

  uint16_t port_id() const { return port_id_; }
  Queues queues_of(size_t worker) const;
  const Mac& mac() const { return mac_; }
  Offload offload() const { return offload_; }

  // For people: how packets reach the right worker. Empty if there is only one.
  const std::string& steering() const { return steering_; }

  // The queues may be used only under hold(), and only if it is then started.
  bool started() const { return started_; }
  [[nodiscard]] std::unique_lock<std::mutex> hold() const {
    return gate_ != nullptr ? gate_->hold() : std::unique_lock<std::mutex>();
  }

  // As in Nic. Only the first worker may control the device; the others are told what it found.
  // If frames were `heard` since the last call, the link is up whatever the driver says.
  bool check_link(Instant now, bool heard);
  bool link_was_up() const { return link_up_.load(std::memory_order_relaxed); }

 private:
  Ethdev(std::shared_ptr<Eal> eal, std::string name, uint16_t port_id, Workers workers);

  Expected<> set_up(bool huge_pages, size_t mtu);
  Expected<> check_queues(const rte_eth_dev_info& info) const;
  Expected<> add_pool(bool huge_pages, size_t mtu);
  Expected<> configure(const rte_eth_dev_info& info, size_t mtu);
  Expected<> raise_mtu(size_t mtu) const;
  Expected<> fit_and_start();
  Expected<> set_up_queues(uint16_t receive);
  void set_up_steering();
  Expected<> start();
  void stop();
  void keep_calling(bool link_up, Instant now);
  uint16_t queue_pairs() const;
  int numa_node(size_t worker) const;

  std::shared_ptr<Eal> eal_;
  std::string name_;  // with the arguments for its driver
  uint16_t port_id_;
  Workers workers_;
  ControlGate* gate_;
  bool calls_server_;
  Instant call_again_at_;
  std::vector<Pool> pools_;
  std::string steering_;
  std::atomic<bool> link_up_ = false;
  bool started_ = false;
  Mac mac_{};
  Offload offload_ = Offload::kNone;
};

}  // namespace ikada::dpdk
