#include "base/io/uring_disk.h"

#include <fcntl.h>
#include <liburing.h>
#include <sched.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <thread>

#include "base/assert.h"
#include "base/io/descriptor.h"
#include "base/io/this_thread.h"
#include "base/limits.h"

namespace ikada {
namespace {

constexpr unsigned kQueueDepth = 512;

// So many operations of so many pieces need no allocation.
constexpr size_t kUsualMaxPieces = 128;

// The kernel holds a killed process's locks until its last writes have landed. Waiting for that
// is what keeps those writes from landing on top of ours.
bool lock_patiently(const Descriptor& file) {
  for (int attempt = 0; attempt < 200; ++attempt) {
    if (flock(file.get(), LOCK_EX | LOCK_NB) == 0) return true;
    std::this_thread::sleep_for(10ms);
  }
  return false;
}

Expected<> check_alignment(const Descriptor& file, const std::string& name) {
  struct statx facts{};
  if (statx(file.get(), "", AT_EMPTY_PATH, STATX_DIOALIGN, &facts) != 0) {
    return fail("cannot examine " + name + ": " + errno_text(errno));
  }
  if ((facts.stx_mask & STATX_DIOALIGN) != 0 && facts.stx_dio_offset_align > kBlockBytes) {
    return fail(name + " is on a device with " + std::to_string(facts.stx_dio_offset_align) +
                "-byte sectors; Ikada needs sectors of at most " + std::to_string(kBlockBytes));
  }
  return {};
}

// The kernel runs syncs, allocations and some writes on helper threads. One that starts on an
// isolated core is never moved off it, and would take turns there with a worker that spins. So if
// this thread is pinned outside the CPUs of the process, its helpers go to those.
void keep_helpers_off_isolated_cores(io_uring& ring) {
  cpu_set_t own{};
  if (sched_getaffinity(0, sizeof own, &own) != 0) return;
  const cpu_set_t common = cores_of_process();
  CPU_AND(&own, &own, &common);
  if (CPU_COUNT(&own) == 0) io_uring_register_iowq_aff(&ring, sizeof common, &common);
}

bool is_aligned(Bytes buffer) {
  return (reinterpret_cast<uintptr_t>(buffer.data()) | buffer.size()) % kBlockBytes == 0;
}

// NVMe reports a media error as ENODATA, and one in its protection information as EILSEQ.
bool is_bad_sector(int error) { return error == EIO || error == ENODATA || error == EILSEQ; }

bool is_lack_of_space(int error) { return error == ENOSPC || error == EDQUOT; }

void consume(std::vector<iovec>& buffers, size_t bytes) {
  auto rest = buffers.begin();
  for (; bytes >= rest->iov_len; ++rest) bytes -= rest->iov_len;
  *rest = {static_cast<char*>(rest->iov_base) + bytes, rest->iov_len - bytes};
  buffers.erase(buffers.begin(), rest);
}

}  // namespace

class UringDisk::UringFile final : public File {
 public:
  using Kind = Operation::Kind;

  UringFile(UringDisk& disk, Descriptor descriptor, std::string name)
      : disk_(disk), descriptor_(std::move(descriptor)), name_(std::move(name)) {}

  int descriptor() const { return descriptor_.get(); }
  const std::string& name() const override { return name_; }

  uint64_t size() const override {
    const off_t end = lseek(descriptor(), 0, SEEK_END);
    if (end < 0) throw Fatal("cannot find the size of " + name_ + ": " + errno_text(errno));
    return end;
  }

  void read(Io& io, uint64_t offset, MutableBytes into) override {
    transfer(Kind::kRead, io, offset, {{view(into)}});
  }

  void write(Io& io, uint64_t offset, std::span<const Bytes> pieces, Durability how) override {
    transfer(how == Durability::kSynced ? Kind::kSyncedWrite : Kind::kWrite, io, offset, pieces);
  }

  void sync(Io& io) override { disk_.enqueue(disk_.begin(Kind::kSync, *this, io, 0)); }

  void allocate(Io& io, uint64_t offset, uint64_t size) override {
    Operation& operation = disk_.begin(Kind::kAllocate, *this, io, offset);
    operation.size = size;
    disk_.enqueue(operation);
  }

 private:
  void transfer(Kind kind, Io& io, uint64_t offset, std::span<const Bytes> pieces) {
    Operation& operation = disk_.begin(kind, *this, io, offset);
    // Misalignment may pass on this device and fail on another, or be answered by silent buffering.
    IKADA_ASSERT(offset % kBlockBytes == 0 && std::ranges::all_of(pieces, is_aligned));
    for (const Bytes piece : pieces) {
      operation.buffers.push_back({const_cast<char*>(piece.data()), piece.size()});
      operation.size += piece.size();
    }
    disk_.enqueue(operation);
  }

  UringDisk& disk_;
  Descriptor descriptor_;
  std::string name_;
};

Expected<std::unique_ptr<UringDisk>> UringDisk::create() {
  auto ring = std::make_unique<io_uring>();
  if (const int result = io_uring_queue_init(kQueueDepth, ring.get(), 0); result < 0) {
    return fail("the kernel refuses io_uring: " + errno_text(-result) +
                "; use Linux 6.1 or later, set the sysctl kernel.io_uring_disabled to 0, and in a "
                "container allow the io_uring system calls in its seccomp profile");
  }
  keep_helpers_off_isolated_cores(*ring);
  return std::make_unique<UringDisk>(std::move(ring));
}

UringDisk::UringDisk(std::unique_ptr<io_uring> ring)
    : ring_(std::move(ring)), operations_(kQueueDepth) {
  for (Operation& operation : operations_) {
    operation.buffers.reserve(kUsualMaxPieces);
    idle_.push_back(&operation);
  }
}

UringDisk::~UringDisk() {
  drain();
  io_uring_queue_exit(ring_.get());
}

int UringDisk::descriptor() const { return ring_->ring_fd; }

Expected<File*> UringDisk::open(const std::filesystem::path& path, Open mode) {
  const std::string name = path.string();
  const int flags = O_RDWR | O_DIRECT | O_CLOEXEC | (mode == Open::kCreate ? O_CREAT : 0);
  Descriptor file(::open(name.c_str(), flags, S_IRUSR | S_IWUSR));
  if (!file.valid()) {
    if (errno != EINVAL) return fail("cannot open " + name + ": " + errno_text(errno));
    return fail(name + " is on a filesystem without O_DIRECT; use a folder on ext4 or XFS");
  }
  if (!lock_patiently(file)) {
    return fail(name + " is in use by another process; stop that node first");
  }
  if (auto aligned = check_alignment(file, name); !aligned) return fail(aligned);
  return files_.emplace_back(std::make_unique<UringFile>(*this, std::move(file), name)).get();
}

void UringDisk::close(const File& file) {
  std::erase_if(files_, [&](const auto& open) { return open.get() == &file; });
}

UringDisk::Operation& UringDisk::begin(Operation::Kind kind, const UringFile& file, Io& io,
                                       uint64_t offset) {
  IKADA_ASSERT(!io.pending);
  if (idle_.empty()) idle_.push_back(&operations_.emplace_back());
  Operation& operation = *idle_.back();
  idle_.pop_back();
  operation.buffers.clear();
  operation = {kind, &file, &io, offset, 0, std::move(operation.buffers)};
  io = {.pending = true};
  return operation;
}

void UringDisk::enqueue(Operation& operation) {
  while (io_uring_sq_space_left(ring_.get()) == 0) submit();
  io_uring_sqe* entry = io_uring_get_sqe(ring_.get());
  const int file = operation.file->descriptor();
  const auto count = static_cast<unsigned>(operation.buffers.size());
  switch (operation.kind) {
    using enum Operation::Kind;
    case kRead:
      io_uring_prep_read(entry, file, operation.buffers.front().iov_base,
                         static_cast<unsigned>(operation.size), operation.offset);
      break;
    case kWrite:
    case kSyncedWrite:
      io_uring_prep_writev2(entry, file, operation.buffers.data(), count, operation.offset,
                            operation.kind == kSyncedWrite ? RWF_DSYNC : 0);
      break;
    case kSync:
      io_uring_prep_fsync(entry, file, IORING_FSYNC_DATASYNC);
      break;
    case kAllocate:
      io_uring_prep_fallocate(entry, file, 0, static_cast<off_t>(operation.offset),
                              static_cast<off_t>(operation.size));
      break;
  }
  io_uring_sqe_set_data(entry, &operation);
  ++in_flight_;
}

void UringDisk::submit() {
  if (io_uring_sq_ready(ring_.get()) == 0) return;
  const int result = io_uring_submit(ring_.get());
  if (result < 0 && result != -EINTR && result != -EAGAIN && result != -EBUSY) {
    throw Fatal("io_uring refused a submission: " + errno_text(-result));
  }
}

bool UringDisk::poll() {
  submit();
  bool any = false;
  for (io_uring_cqe* done = nullptr; io_uring_peek_cqe(ring_.get(), &done) == 0; any = true) {
    auto& operation = *static_cast<Operation*>(io_uring_cqe_get_data(done));
    const int result = done->res;
    io_uring_cqe_seen(ring_.get(), done);
    --in_flight_;
    complete(operation, result);
  }
  return any;
}

void UringDisk::complete(Operation& operation, int result) {
  using enum Operation::Kind;
  if (result == -EINTR || result == -EAGAIN) return enqueue(operation);

  operation.io->failed = (operation.kind == kRead && is_bad_sector(-result)) ||
                         (operation.kind == kAllocate && is_lack_of_space(-result));
  if (operation.io->failed) result = 0;

  const bool is_short =
      result >= 0 && !operation.buffers.empty() && static_cast<uint64_t>(result) < operation.size;
  const bool can_continue = result > 0 && result % kBlockBytes == 0;
  if (result < 0 || (is_short && !can_continue && operation.kind != kRead)) {
    constexpr std::array kVerbs{"read", "write", "write", "sync", "reserve space in"};
    throw Fatal(std::string("cannot ") + kVerbs[static_cast<size_t>(operation.kind)] + " " +
                operation.file->name() + ": " + errno_text(result < 0 ? -result : ENOSPC));
  }
  if (is_short) {
    consume(operation.buffers, result);
    operation.offset += result;
    operation.size -= result;
    if (can_continue) return enqueue(operation);
    for (const iovec& past_end : operation.buffers)
      std::memset(past_end.iov_base, 0, past_end.iov_len);
  }
  operation.io->pending = false;
  idle_.push_back(&operation);
}

void UringDisk::wait(const Io& io) {
  for (poll(); io.pending; poll()) io_uring_submit_and_wait(ring_.get(), 1);
}

void UringDisk::wait_for_all() {
  for (poll(); in_flight_ > 0; poll()) io_uring_submit_and_wait(ring_.get(), 1);
}

void UringDisk::drain() noexcept {
  while (in_flight_ > 0) {
    io_uring_submit_and_wait(ring_.get(), 1);
    const unsigned done = io_uring_cq_ready(ring_.get());
    io_uring_cq_advance(ring_.get(), done);
    in_flight_ -= done;
  }
}

}  // namespace ikada
