#pragma once

#include <memory>
#include <optional>

#include "base/error.h"
#include "dataplane/dpdk/eal.h"
#include "dataplane/dpdk/ip/nic.h"
#include "dataplane/dpdk/settings.h"

struct rte_eth_dev_info;
struct rte_mempool;

namespace ikada::dpdk {

// A started DPDK device with one pair of queues. It owns its buffer pool and the EAL beneath both.
class Ethdev {
 public:
  static constexpr uint16_t kQueue = 0;

  // Once in a process, on the thread that will use the queues.
  [[nodiscard]] static Expected<std::unique_ptr<Ethdev>> open(const Settings& settings, size_t mtu,
                                                              std::optional<unsigned> core);

  Ethdev(const Ethdev&) = delete;
  Ethdev& operator=(const Ethdev&) = delete;
  ~Ethdev();

  uint16_t port_id() const { return eal_->port_id(); }
  rte_mempool* pool() const { return pool_; }
  const Mac& mac() const { return mac_; }
  Offload offload() const { return offload_; }

 private:
  explicit Ethdev(std::unique_ptr<Eal> eal) : eal_(std::move(eal)) {}

  Expected<> set_up(const Settings& settings, size_t mtu);
  Expected<> create_pool(const Settings& settings, size_t mtu);
  Expected<> configure(const rte_eth_dev_info& info, size_t mtu);
  Expected<> start();

  std::unique_ptr<Eal> eal_;
  rte_mempool* pool_ = nullptr;
  bool started_ = false;
  Mac mac_{};
  Offload offload_ = Offload::kNone;
};

}  // namespace ikada::dpdk
