// `ikada-floor`: the least that durable replication can cost on this machine. A client, a leader
// and two followers, each a process, pass datagrams on loopback and write them with O_DIRECT and
// RWF_DSYNC. There is no consensus, checksum, seal or state machine.

#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <charconv>
#include <csignal>
#include <list>
#include <vector>

#include "base/error.h"
#include "bench/floor/node.h"

namespace ikada::floor {
namespace {

constexpr size_t kMaxDatagramBytes = 65'507;

struct Plan {
  std::string folder;
  size_t datagram_bytes;
  size_t in_flight;
  Duration duration;
};

size_t number_in(std::string_view text, std::string_view name, size_t least, size_t most) {
  size_t number = 0;
  const auto parsed = std::from_chars(text.begin(), text.end(), number);
  if (parsed.ptr == text.end() && number >= least && number <= most) return number;
  throw Fatal(fmt::format("{} must be from {} to {}, not '{}'", name, least, most, text));
}

Plan plan_in(std::span<char*> words) {
  if (words.size() != 5) throw Fatal("usage: ikada-floor FOLDER DATAGRAM_BYTES IN_FLIGHT SECONDS");
  return {words[1], number_in(words[2], "DATAGRAM_BYTES", sizeof(Report) + 1, kMaxDatagramBytes),
          number_in(words[3], "IN_FLIGHT", 1, 100'000),
          std::chrono::seconds(number_in(words[4], "SECONDS", 1, 600))};
}

int complain(const std::exception& error) {
  std::fprintf(stderr, "ikada-floor: %s\n", error.what());
  return 2;
}

// It ends with this object, or with the client's process.
class NodeProcess {
 public:
  NodeProcess(Party self, const Wire& wire, const Plan& plan)
      : log_(make_log(plan.folder)), id_(fork()) {
    require(id_ >= 0, "start a process");
    if (id_ > 0) return;
    try {
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      run_node(self, wire, log_, plan.datagram_bytes);
    } catch (const std::exception& error) {
      _exit(complain(error));
    }
  }
  NodeProcess(const NodeProcess&) = delete;
  NodeProcess& operator=(const NodeProcess&) = delete;
  ~NodeProcess() {
    kill(id_, SIGKILL);
    waitpid(id_, nullptr, 0);
  }

 private:
  Descriptor log_;
  pid_t id_;
};

void print_json(const Plan& plan, std::vector<Duration> latencies, Duration elapsed) {
  std::ranges::sort(latencies);
  const auto percentile_us = [&](size_t percent) {
    return std::chrono::duration<double, std::micro>(latencies[latencies.size() * percent / 100])
        .count();
  };
  const double rate =
      static_cast<double>(latencies.size()) / std::chrono::duration<double>(elapsed).count();
  fmt::print(R"({{"ops_per_s":{:.1f},"bytes_per_s":{:.0f},"p50_us":{:.1f},"p99_us":{:.1f},)"
             R"("datagram_bytes":{},"in_flight":{}}})"
             "\n",
             rate, rate * static_cast<double>(plan.datagram_bytes), percentile_us(50),
             percentile_us(99), plan.datagram_bytes, plan.in_flight);
}

void measure(Plan plan) {
  const Wire wire;
  plan.in_flight = std::min(plan.in_flight, wire.capacity(plan.datagram_bytes));
  std::list<NodeProcess> nodes;
  for (Party node = 0; node < kNodes; ++node) nodes.emplace_back(node, wire, plan);

  const std::string datagram(plan.datagram_bytes, 'x');
  std::vector<Instant> sent_at(plan.in_flight);
  std::vector<Duration> latencies;
  const Instant start = Instant::clock::now();
  Instant now = start;
  for (uint64_t sent = 0; now - start < plan.duration;) {
    for (; sent < latencies.size() + plan.in_flight; ++sent) {
      sent_at[sent % plan.in_flight] = Instant::clock::now();
      wire.send(kClient, kLeader, datagram);
    }
    std::array<char, sizeof(Report)> reply{};
    const auto report = load<Report>(wire.receive(kClient, reply).begin());
    for (now = Instant::clock::now(); latencies.size() < report.durable;) {
      latencies.push_back(now - sent_at[latencies.size() % plan.in_flight]);
    }
  }
  print_json(plan, std::move(latencies), now - start);
}

}  // namespace
}  // namespace ikada::floor

int main(int argc, char** argv) try {
  ikada::floor::measure(ikada::floor::plan_in(std::span(argv, argc)));
} catch (const std::exception& error) {
  return ikada::floor::complain(error);
}
