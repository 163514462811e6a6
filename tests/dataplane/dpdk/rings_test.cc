#include <gmock/gmock.h>
#include <numaif.h>
#include <sched.h>

#include <deque>
#include <thread>

#include "dataplane/dpdk/ip/ip_port.h"
#include "dataplane/dpdk/numa.h"
#include "dataplane/dpdk/rings/exchange.h"
#include "tests/dataplane/dpdk/fake_nic.h"
#include "tests/dataplane/dpdk/model_frames.h"

namespace ikada::dpdk {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::Pair;

TEST(ByteRing, BehavesAsAQueueWhoseTakenRecordsStayUntilReleased) {
  constexpr size_t kCapacity = 1024;
  constexpr size_t kLengthBytes = 4;
  Random random(1);
  ByteRing ring(kCapacity);
  std::deque<std::string> queue;  // all that is not yet released
  std::vector<Bytes> taken;
  size_t published = 0;
  size_t used = 0;
  for (int step = 0; step < 100'000; ++step) {
    const uint64_t choice = random.below(8);
    if (choice < 3) {
      const std::string record = model::random_bytes(random, 1 + random.below(400));
      const bool fits = used + kLengthBytes + record.size() <= kCapacity;
      ASSERT_EQ(ring.push(Bytes(record).substr(0, 1), Bytes(record).substr(1)), fits);
      if (fits) used += kLengthBytes + queue.emplace_back(record).size();
    } else if (choice < 6) {
      const std::optional<Bytes> record = ring.take();
      ASSERT_EQ(record.has_value(), taken.size() < published);
      if (record) taken.push_back(*record);
    } else if (choice == 6) {
      ASSERT_EQ(ring.publish(), published < queue.size());
      published = queue.size();
    } else {
      for (const Bytes record : std::exchange(taken, {})) {
        ASSERT_EQ(record, queue.front());
        used -= kLengthBytes + record.size();
        queue.pop_front();
        --published;
      }
      ring.release();
    }
  }
}

TEST(ByteRing, CarriesEveryRecordInOrderBetweenTwoThreads) {
  constexpr int kRecords = 30'000;
  const auto next = [](Random& random) { return model::random_bytes(random, random.below(100)); };
  ByteRing ring(16 * kKiB);
  const std::jthread writer([&] {
    Random random(2);
    for (int i = 0; i < kRecords; ++i) {
      for (const std::string record = next(random); !ring.push(record, {});) sched_yield();
      ring.publish();
    }
  });
  Random random(2);
  int intact = 0;
  for (int i = 0; i < kRecords; ++i) {
    std::optional<Bytes> record;
    while (!(record = ring.take())) sched_yield();
    if (*record == next(random)) ++intact;
    ring.release();
  }
  EXPECT_EQ(intact, kRecords);
}

TEST(Numa, PlacedPagesPreferTheNodeOfTheCore) {
  const std::optional<int> node = numa_node_of(sched_getcpu());
  if (!node) GTEST_SKIP() << "this kernel tells nothing of NUMA";
  const ByteRing ring(64 * kKiB);
  place_on(*node, ring.memory());
  int policy = 0;
  std::array<unsigned long, 16> nodes{};
  ASSERT_EQ(get_mempolicy(&policy, nodes.data(), 1024, &ring.memory().back(), MPOL_F_ADDR), 0);
  EXPECT_EQ(policy, MPOL_PREFERRED);
  EXPECT_EQ(nodes[0], 1UL << *node);
}

constexpr Address kFirst{kSelf.ip, 7400};
constexpr Address kSecond{kSelf.ip, 7401};
constexpr Address kGuest{kSelf.ip, 0xc000};
constexpr Address kOutside{kPeer.ip, 5000};

std::string inward(Address to, Bytes payload) {
  return model::udp(kPeer, kOutside.port, kSelf, to.port, payload);
}

std::string outward(Address from, Bytes payload, const Host& to = kPeer) {
  return model::udp(kSelf, from.port, to, kOutside.port, payload);
}

std::vector<std::pair<Address, std::string>> receive(Port& port) {
  std::vector<std::pair<Address, std::string>> all;
  for (const Datagram& datagram : port.receive()) all.emplace_back(datagram.from, datagram.payload);
  return all;
}

void send(Port& port, Address to, Bytes payload) {
  port.send(to, payload);
  port.flush();
}

bool readable(const Port& port, Duration patience = 0s) {
  pollfd wait{port.descriptor(), POLLIN, 0};
  sleep_on({&wait, 1}, patience);
  return wait.revents != 0;
}

// Two workers, each on a queue of one device, and a guest.
class Threads : public testing::Test, private Clock {
 protected:
  Threads() {
    first_.receive();
    second_.receive();
    EXPECT_THAT(first_queue_->take_sent(), ElementsAre(model::who_has(kSelf.ip, kSelf)));
    EXPECT_THAT(second_queue_->take_sent(), IsEmpty());
  }

  IpPort new_port(FakeNic* queue, size_t worker) {
    std::vector<std::unique_ptr<Nic>> nics;
    nics.emplace_back(queue);
    const Subnet subnet = Subnet::make(kSelf.ip, 0xffff'ff00, {}).value();
    return {{std::move(nics), subnet, kAllPorts, kDefaultMtu, *this, worker == 0},
            exchange_.take_line(worker)};
  }

  void arrive_at_first(std::string frame) {
    first_queue_->deliver(std::move(frame));
    EXPECT_THAT(receive(first_), IsEmpty());
  }

  Instant now() const override { return now_; }

  Instant now_;
  Exchange exchange_{{kFirst, 2}};
  std::unique_ptr<Port> guest_ = exchange_.add_guest(kDefaultMtu);
  FakeNic* first_queue_ = new FakeNic(kSelf.mac);
  FakeNic* second_queue_ = new FakeNic(kSelf.mac);
  IpPort first_ = new_port(first_queue_, 0);
  IpPort second_ = new_port(second_queue_, 1);
};

TEST_F(Threads, ADatagramOnTheWrongQueueReachesItsWorker) {
  arrive_at_first(inward(kSecond, "hello"));
  EXPECT_TRUE(first_.has_relayed());
  EXPECT_FALSE(first_.has_relayed());
  EXPECT_THAT(receive(second_), ElementsAre(Pair(kOutside, "hello")));
}

TEST_F(Threads, ADatagramForAPortThatNobodyHasIsCountedAndIsNoWork) {
  arrive_at_first(inward({kSelf.ip, 7402}, "hello"));
  EXPECT_EQ(first_.dropped(), 1U);
  EXPECT_FALSE(first_.has_relayed());
  EXPECT_THAT(receive(second_), IsEmpty());
}

TEST_F(Threads, WorkersReachEachOtherAndThemselvesWithoutTheDevice) {
  send(second_, kFirst, "across");
  send(first_, kFirst, "back");
  EXPECT_THAT(receive(first_), ElementsAre(Pair(kFirst, "back"), Pair(kSecond, "across")));
  EXPECT_THAT(second_queue_->take_sent(), IsEmpty());
}

TEST_F(Threads, AnArpReplyOnAnotherQueueReleasesWhatWaitedForIt) {
  send(second_, kOutside, "waiting");
  EXPECT_THAT(second_queue_->take_sent(), ElementsAre(model::who_has(kPeer.ip, kSelf)));
  arrive_at_first(model::arp(model::kReply, kPeer, kSelf));
  second_.receive();
  EXPECT_THAT(second_queue_->take_sent(), ElementsAre(outward(kSecond, "waiting")));
}

TEST_F(Threads, OneWorkerAnswersArpAndAllFollowANeighbourThatMoves) {
  arrive_at_first(model::who_has(kSelf.ip, kPeer));
  EXPECT_THAT(first_queue_->take_sent(), ElementsAre(model::arp(model::kReply, kSelf, kPeer)));
  const Host moved{model::host(99).mac, kPeer.ip};
  arrive_at_first(model::who_has(moved.ip, moved));
  second_.receive();
  send(second_, kOutside, "x");
  EXPECT_THAT(second_queue_->take_sent(), ElementsAre(outward(kSecond, "x", moved)));
}

TEST_F(Threads, RelayedTrafficKeepsANeighbourFresh) {
  arrive_at_first(model::who_has(kSelf.ip, kPeer));
  for (int round = 0; round < 4; ++round, now_ += Neighbours::kFreshFor / 2) {
    arrive_at_first(inward(kSecond, "ping"));
    second_.receive();
    send(second_, kOutside, "pong");
    EXPECT_THAT(second_queue_->take_sent(), ElementsAre(outward(kSecond, "pong")));
  }
}

TEST_F(Threads, AGuestTalksToAnotherHostThroughAnyWorker) {
  arrive_at_first(model::who_has(kSelf.ip, kPeer));
  first_queue_->take_sent();
  send(*guest_, kOutside, "request");
  EXPECT_THAT(receive(first_), IsEmpty());
  EXPECT_THAT(first_queue_->take_sent(), ElementsAre(outward(kGuest, "request")));

  EXPECT_FALSE(readable(*guest_));
  second_queue_->deliver(inward(kGuest, "reply"));
  second_.receive();
  EXPECT_TRUE(readable(*guest_));
  EXPECT_THAT(receive(*guest_), ElementsAre(Pair(kOutside, "reply")));
  EXPECT_FALSE(readable(*guest_));
}

TEST_F(Threads, AGuestThatDoesNotReadLosesOnlyWhatOverflows) {
  constexpr size_t kSent = 4000;
  for (size_t i = 0; i < kSent; ++i) send(second_, kGuest, std::string(1400, 'x'));
  size_t received = 0;
  while (readable(*guest_)) received += guest_->receive().size();
  EXPECT_GT(second_.dropped(), 0U);
  EXPECT_EQ(received + second_.dropped(), kSent);
}

TEST_F(Threads, AGuestThatSleepsBetweenAnswersMissesNoWakeUp) {
  const auto echo = [](const std::stop_token& stop, Port* port) {
    for (; !stop.stop_requested(); sched_yield()) {
      for (const Datagram& datagram : port->receive()) send(*port, datagram.from, datagram.payload);
    }
  };
  const std::jthread first(echo, &first_);
  const std::jthread second(echo, &second_);
  for (int round = 0; round < 500; ++round) {
    const std::string word = std::to_string(round);
    for (const Address worker : {kFirst, kSecond}) send(*guest_, worker, word);
    for (int answers = 0; answers < 2;) {
      ASSERT_TRUE(readable(*guest_, 60s));
      for (const Datagram& datagram : guest_->receive()) {
        ASSERT_EQ(datagram.payload, word);
        ++answers;
      }
    }
  }
}

}  // namespace
}  // namespace ikada::dpdk
