#include <gmock/gmock.h>
#include <rte_alarm.h>
#include <sched.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <filesystem>
#include <set>
#include <thread>

#include "base/io/descriptor.h"
#include "base/limits.h"
#include "dataplane/dpdk/ethdev.h"
#include "tests/dataplane/dpdk/model_frames.h"
#include "tests/dataplane/dpdk/open_port.h"
#include "tests/dataplane/dpdk/own_process.h"

// The two ends of a memif link, each in a process of its own.
namespace ikada::dpdk {
namespace {

constexpr Address kSurvivor{model::host(1).ip, 7400};
constexpr Address kVictim{model::host(2).ip, 7400};
constexpr int kVictims = 4;

// The parameter is the role of the end that survives.
class Memif : public testing::TestWithParam<std::string> {
 protected:
  void TearDown() override { std::filesystem::remove(socket_); }

  Settings settings(const std::string& role) const {
    return {.devices = {"net_memif0,socket-abstract=no,socket=" + socket_ + ",role=" + role},
            .huge_pages = false};
  }

  std::unique_ptr<Port> open(const std::string& role, Address address) {
    return open_port(settings(role), address, kDefaultMtu, {}, clock_).value();
  }

  // Answers with its number, and is killed amid a flood of datagrams that repeat it.
  void be_victim(int number) {
    const auto port = open(GetParam() == "server" ? "client" : "server", kVictim);
    const std::string name = std::to_string(number);
    for (int repeats = 0; repeats < 2'000; sched_yield()) {
      for (const Datagram& datagram : port->receive()) {
        port->send(datagram.from, name);
        if (datagram.payload.starts_with(name)) ++repeats;
      }
    }
    raise(SIGKILL);
  }

  // Forked before the survivor starts DPDK, which a child could not start again.
  pid_t start_victims_in_turn() {
    return start_child([&] {
      for (int number = 1; number <= kVictims; ++number) {
        waitpid(start_child([&] { be_victim(number); }), nullptr, 0);
      }
    });
  }

  SteadyClock clock_;
  std::string socket_ = testing::TempDir() + "ikada-memif-" + std::to_string(getpid());
};

class MemifClient : public Memif {};

TEST_F(MemifClient, DoesNotHangUpOnASlowServerAndCallsAgainWhenThatHangsUp) {
  in_own_process([&] {
    struct : Clock {
      Instant now() const override { return time; }
      Instant time = Instant::clock::now();
    } clock;
    const Descriptor server(socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK, 0));
    sockaddr_un address{.sun_family = AF_UNIX};
    socket_.copy(address.sun_path, sizeof address.sun_path - 1);
    ASSERT_EQ(bind(server.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address), 0);
    ASSERT_EQ(listen(server.get(), 64), 0);
    const auto port = open_port(settings("client"), kSurvivor, kDefaultMtu, {}, clock).value();
    const auto call_after = [&](Duration span) {
      clock.time += span;
      std::ignore = port->receive();
      return Descriptor(accept(server.get(), nullptr, nullptr));
    };

    Descriptor call = call_after(1s);
    ASSERT_TRUE(call.valid());
    for (int tries = 0; tries < 10; ++tries) ASSERT_FALSE(call_after(3s).valid());
    call = Descriptor();
    const Instant deadline = clock_.now() + kGiveUpAfter;
    while (!call.valid() && clock_.now() < deadline) {
      std::this_thread::sleep_for(100ms);
      call = call_after(100ms);
    }
    EXPECT_TRUE(call.valid());
  });
}

TEST_P(Memif, OneEndOutlivesManyOthersThatAreKilledInMidFlow) {
  in_own_process([&] {
    const pid_t victims = start_victims_in_turn();
    const auto port = open(GetParam(), kSurvivor);
    std::string payload(port->max_payload_bytes(), 'x');
    std::set<std::string> heard;
    const Instant deadline = clock_.now() + kGiveUpAfter;
    while (waitpid(victims, nullptr, WNOHANG) == 0 && clock_.now() < deadline) {
      for (int i = 0; i < 256; ++i) port->send(kVictim, payload);
      for (const Datagram& datagram : port->receive()) {
        heard.emplace(datagram.payload);
        payload.front() = datagram.payload.front();
      }
    }
    EXPECT_THAT(heard, testing::SizeIs(kVictims));
  });
}

TEST_P(Memif, TwoWorkersShareALinkToAnEndThatHasOne) {
  in_own_process([&] {
    start_child([&] {
      const auto port = open(GetParam() == "server" ? "client" : "server", kVictim);
      for (;; sched_yield()) {
        for (const Datagram& datagram : port->receive())
          port->send(datagram.from, datagram.payload);
      }
    });
    const Workers workers{kSurvivor, 2};
    const Interface interface = Interface::open(settings(GetParam()), workers, kDefaultMtu).value();
    Exchange exchange(workers);
    std::array<std::atomic<int>, 2> echoes{};
    const Instant deadline = clock_.now() + kGiveUpAfter;
    const auto work = [&](size_t worker) {
      IpPort port(interface.stack(worker, clock_), exchange.take_line(worker));
      for (; (echoes[0] < 1000 || echoes[1] < 1000) && clock_.now() < deadline; sched_yield()) {
        for (int i = 0; i < 16; ++i) port.send(kVictim, std::to_string(worker));
        for (const Datagram& datagram : port.receive()) {
          EXPECT_EQ(datagram.payload, std::to_string(worker));
          ++echoes.at(worker);
        }
      }
    };
    const std::jthread second(work, 1);
    work(0);
    EXPECT_LT(clock_.now(), deadline);
  });
}

// Alarms go off on the control thread, where the driver's callbacks run too.
TEST_P(Memif, TheControlThreadWaitsWhileTheQueuesAreInUse) {
  in_own_process([&] {
    const auto devices = Ethdev::open(settings(GetParam()), kDefaultMtu, {}).value();
    std::atomic<bool> rang = false;
    {
      const auto held = devices.front()->hold();
      const auto ring = [](void* flag) { *static_cast<std::atomic<bool>*>(flag) = true; };
      ASSERT_EQ(rte_eal_alarm_set(1, ring, &rang), 0);
      std::this_thread::sleep_for(100ms);
      EXPECT_FALSE(rang);
    }
    const Instant deadline = clock_.now() + kGiveUpAfter;
    while (!rang && clock_.now() < deadline) std::this_thread::sleep_for(1ms);
    EXPECT_TRUE(rang);
  });
}

INSTANTIATE_TEST_SUITE_P(Survivor, Memif, testing::Values("server", "client"),
                         [](const auto& role) { return role.param; });

}  // namespace
}  // namespace ikada::dpdk
