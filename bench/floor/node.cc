#include "bench/floor/node.h"

#include <fcntl.h>
#include <liburing.h>
#include <sched.h>

#include "base/aligned_buffer.h"
#include "base/limits.h"

namespace ikada::floor {
namespace {

constexpr size_t kLogBytes = 128 * kMiB;
constexpr size_t kBatchBytes = 2 * kMiB;

class Node {
 public:
  Node(Party self, const Wire& wire, const Descriptor& log, size_t datagram_bytes)
      : self_(self), wire_(wire), log_(log), datagram_bytes_(datagram_bytes) {
    errno = -io_uring_queue_init(2, &ring_, 0);
    require(errno == 0, "set up an io_uring");
  }
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;
  ~Node() { io_uring_queue_exit(&ring_); }

  void take_turn() {
    std::array<pollfd, 2> waits{{{ring_.ring_fd, POLLIN, 0}, {wire_.descriptor(self_), POLLIN, 0}}};
    // Waking a sleeper on an idle core can cost as much as the synced write.
    while (poll(waits.data(), has_room() ? 2 : 1, 0) == 0) sched_yield();
    gather();
    finish_write();
    if (self_ == kLeader) announce_commit();
    if (writing_bytes_ == 0 && gathered_bytes_ > 0) start_write();
  }

 private:
  bool has_room() const { return gathered_bytes_ + datagram_bytes_ <= kBatchBytes; }

  void gather() {
    while (has_room()) {
      const auto datagram =
          wire_.try_receive(self_, gathering_.slice(gathered_bytes_, datagram_bytes_));
      if (!datagram) return;
      if (datagram->size() == sizeof(Report)) {
        const auto report = load<Report>(datagram->begin());
        durable_.at(report.sender) = report.durable;
        continue;
      }
      for (Party follower = 1; self_ == kLeader && follower < kNodes; ++follower) {
        wire_.send(self_, follower, *datagram);
      }
      gathered_bytes_ += datagram->size();
      ++received_;
    }
  }

  void start_write() {
    std::swap(gathering_, writing_);
    writing_bytes_ = round_up(std::exchange(gathered_bytes_, 0), kBlockBytes);
    writing_through_ = received_;
    if (offset_ + writing_bytes_ > kLogBytes) offset_ = 0;
    io_uring_sqe* request = io_uring_get_sqe(&ring_);
    io_uring_prep_write(request, log_.get(), writing_.data(), static_cast<unsigned>(writing_bytes_),
                        offset_);
    request->rw_flags = RWF_DSYNC;
    require(io_uring_submit(&ring_) == 1, "start a write");
  }

  void finish_write() {
    io_uring_cqe* completion = nullptr;
    if (io_uring_peek_cqe(&ring_, &completion) != 0) return;
    errno = completion->res < 0 ? -completion->res : EIO;
    require(std::cmp_equal(completion->res, writing_bytes_), "write the log");
    io_uring_cqe_seen(&ring_, completion);
    offset_ += std::exchange(writing_bytes_, 0);
    durable_[self_] = writing_through_;
    if (self_ != kLeader) wire_.send(self_, kLeader, bytes_of(Report{self_, writing_through_}));
  }

  void announce_commit() {
    auto ranked = durable_;
    std::ranges::sort(ranked);
    if (ranked[kNodes / 2] == committed_) return;
    committed_ = ranked[kNodes / 2];
    wire_.send(self_, kClient, bytes_of(Report{self_, committed_}));
  }

  Party self_;
  const Wire& wire_;
  const Descriptor& log_;
  size_t datagram_bytes_;
  io_uring ring_{};

  AlignedBuffer gathering_{kBatchBytes};
  AlignedBuffer writing_{kBatchBytes};
  size_t gathered_bytes_ = 0;
  size_t writing_bytes_ = 0;
  size_t offset_ = 0;

  // These count datagrams.
  uint64_t received_ = 0;
  uint64_t writing_through_ = 0;
  std::array<uint64_t, kNodes> durable_{};
  uint64_t committed_ = 0;
};

}  // namespace

Descriptor make_log(const std::string& folder) {
  Descriptor log(open(folder.c_str(), O_TMPFILE | O_RDWR | O_DIRECT, 0600));
  require(log.valid(), "create a file for direct I/O in " + folder);
  const AlignedBuffer filler(kBatchBytes);
  std::ranges::fill(filler.all(), 'x');
  for (size_t filled = 0; filled < kLogBytes; filled += filler.size()) {
    errno = ENOSPC;  // which is what a short write means
    require(std::cmp_equal(write(log.get(), filler.data(), filler.size()), filler.size()),
            "fill a file in " + folder);
  }
  require(fsync(log.get()) == 0, "sync a file in " + folder);
  return log;
}

void run_node(Party self, const Wire& wire, const Descriptor& log, size_t datagram_bytes) {
  Node node(self, wire, log, datagram_bytes);
  while (true) node.take_turn();
}

}  // namespace ikada::floor
