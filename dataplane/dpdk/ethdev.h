#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "base/error.h"
#include "dataplane/dpdk/eal.h"
#include "dataplane/dpdk/ip/nic.h"
#include "dataplane/dpdk/settings.h"

struct rte_eth_dev_info;
struct rte_mempool;

namespace ikada::dpdk {

// A DPDK device with one pair of queues. It owns its buffer pool, and shares the EAL beneath both.
class Ethdev {
 public:
  static constexpr uint16_t kQueue = 0;

  // Opens all of the settings' devices. Once in a process, on the thread that will use the queues.
  [[nodiscard]] static Expected<std::vector<std::unique_ptr<Ethdev>>> open(
      const Settings& settings, size_t mtu, std::optional<unsigned> core);

  Ethdev(const Ethdev&) = delete;
  Ethdev& operator=(const Ethdev&) = delete;
  ~Ethdev();

  uint16_t port_id() const { return port_id_; }
  rte_mempool* pool() const { return pool_; }
  const Mac& mac() const { return mac_; }
  Offload offload() const { return offload_; }

  // The queues may be used only while it is started, and only under hold().
  bool started() const { return started_; }
  [[nodiscard]] std::unique_lock<std::mutex> hold() const {
    return gate_ != nullptr ? gate_->hold() : std::unique_lock<std::mutex>();
  }

  // As in Nic.
  bool check_link(Instant now);

 private:
  Ethdev(std::shared_ptr<Eal> eal, std::string name, uint16_t port_id);

  Expected<> set_up(bool huge_pages, size_t mtu);
  Expected<> create_pool(bool huge_pages, size_t mtu);
  Expected<> configure(const rte_eth_dev_info& info, size_t mtu);
  Expected<> start();
  void stop();
  void keep_calling(bool link_up, Instant now);

  std::shared_ptr<Eal> eal_;
  std::string name_;  // with the arguments for its driver
  uint16_t port_id_;
  ControlGate* gate_;
  bool calls_server_;
  Instant call_again_at_;
  rte_mempool* pool_ = nullptr;
  bool started_ = false;
  Mac mac_{};
  Offload offload_ = Offload::kNone;
};

}  // namespace ikada::dpdk
