#include <sys/epoll.h>
#include <sys/resource.h>

#include <array>
#include <cerrno>
#include <system_error>

#include "base/io/udp_port.h"
#include "bench/network.h"

namespace ikada::bench {
namespace {

constexpr int kMaxEvents = 256;

class SocketNetwork final : public Network {
 public:
  explicit SocketNetwork(size_t mtu) : mtu_(mtu), epoll_(epoll_create1(EPOLL_CLOEXEC)) {
    rlimit files{};
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
  }

  Port& add_port() override {
    auto port = UdpPort::open({}, mtu_);
    if (!port) {
      throw std::runtime_error(port.error().message +
                               "; use fewer clients, or raise the limit that `ulimit -Hn` shows");
    }
    epoll_event readable{EPOLLIN, {.u64 = ports_.size()}};
    if (epoll_ctl(epoll_.get(), EPOLL_CTL_ADD, (*port)->descriptor(), &readable) != 0) {
      throw std::system_error(errno, std::generic_category(), "cannot watch a client's socket");
    }
    return *ports_.emplace_back(std::move(*port));
  }

  std::span<const size_t> wait(Instant until) override {
    const Instant since = Instant::clock::now();
    const auto ns = std::max(until - since, Duration::zero()).count();
    const timespec timeout{ns / std::nano::den, ns % std::nano::den};
    const int count = epoll_pwait2(epoll_.get(), events_.data(), kMaxEvents, &timeout, nullptr);
    if (count < kMaxEvents) note_wait(since, Instant::clock::now());
    ready_.clear();
    for (int i = 0; i < count; ++i) ready_.push_back(events_[i].data.u64);
    return ready_;
  }

 private:
  size_t mtu_;
  Descriptor epoll_;
  std::vector<std::unique_ptr<UdpPort>> ports_;
  std::array<epoll_event, kMaxEvents> events_{};
  std::vector<size_t> ready_;
};

}  // namespace

std::unique_ptr<Network> make_socket_network(size_t mtu) {
  return std::make_unique<SocketNetwork>(mtu);
}

}  // namespace ikada::bench
