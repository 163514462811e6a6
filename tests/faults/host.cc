#include "tests/faults/host.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mount.h>

#include <csignal>

#include "base/aligned_buffer.h"
#include "base/limits.h"
#include "cli/exit.h"
#include "tests/sim/timeline.h"

namespace ikada::faults {
namespace {

constexpr size_t kDiskBytes = 2048 * kMiB;
constexpr int kStoppedByItself = static_cast<int>(cli::Exit::kUnavailable);

// Most of a file may be zeros that were never used. The second block is spared: it is the twin of
// the first, and a replica that has lost both is rebuilt by hand. Through the page cache, this
// could make the node's own direct writes fail.
void flip_a_bit(const fs::path& path, Random& random) {
  const Descriptor file(open(path.c_str(), O_RDWR | O_DIRECT | O_CLOEXEC));
  const off_t size = lseek(file.get(), 0, SEEK_END);
  const AlignedBuffer block(kBlockBytes);
  for (int tries = 0; size > 0 && tries < 100; ++tries) {
    const uint64_t at = random.below(size);
    const auto start = static_cast<off_t>(at - at % kBlockBytes);
    char& byte = block.data()[at % kBlockBytes];
    if (start == kBlockBytes || pread(file.get(), block.data(), kBlockBytes, start) <= 0 ||
        byte == 0)
      continue;
    byte = static_cast<char>(byte ^ 1 << random.below(8));
    if (pwrite(file.get(), block.data(), kBlockBytes, start) > 0) return;
  }
}

}  // namespace

std::string run(const Command& command) {
  const tests::Ended ended = tests::Program(command).finish();
  if (ended.status != 0) {
    throw sim::Violation(fmt::format("`{}` exited with {}: {}{}", fmt::join(command, " "),
                                     ended.status, ended.output, ended.errors));
  }
  return ended.output;
}

Host::Host(const cli::NetworkNamespace& network, Address at, const fs::path& disk)
    : address(at),
      network_(network),
      disk_(disk),
      log_path_(disk.string() + ".log"),
      log_(open(log_path_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600)) {
  const std::string image = disk.string() + ".image";
  fs::create_directory(disk);
  run({"truncate", "--size", std::to_string(kDiskBytes), image});
  run({"mkfs.ext4", "-q", "-b", "4096", "-m", "0", "-E", "lazy_journal_init", image});
  run({"mount", "-o", "loop,noinit_itable", image, disk});
}

Host::~Host() {
  node_.reset();
  umount2(disk_.c_str(), MNT_DETACH);
}

void Host::adopt_node() {
  has_node_ = true;
  start();
}

void Host::wipe() {
  kill();
  has_node_ = damaged_ = false;
  fs::remove_all(folder());
}

void Host::start() {
  if (node_ || !has_node_) return;
  node_.emplace(network_.inside(tests::built("ikada") + Command{"serve", folder()}),
                cli::Streams{.out = log_.get(), .error = log_.get()});
}

void Host::kill() {
  check();
  node_.reset();
}

bool Host::shut_down() {
  if (!node_) return false;
  node_->signal(SIGTERM);
  resume();
  const std::optional<int> status = node_->wait(tests::kPatience);
  if (!status) throw sim::Violation("the node at " + to_string(address) + " ignores SIGTERM");
  // A process that has only just begun has no handler yet.
  if (status != 0 && status != 128 + SIGTERM) ended(*status);
  node_.reset();
  return status == 0;
}

void Host::pause() {
  if (node_) node_->signal(SIGSTOP);
}

void Host::resume() {
  if (node_) node_->signal(SIGCONT);
}

void Host::fill_disk() {
  const Descriptor filler(open((disk_ / "filler").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600));
  off_t size = lseek(filler.get(), 0, SEEK_END);
  for (off_t step = kDiskBytes; std::cmp_greater_equal(step, kBlockBytes); step /= 2) {
    while (fallocate(filler.get(), 0, size, step) == 0) size += step;
  }
}

void Host::free_disk() { fs::remove(disk_ / "filler"); }

void Host::flip_bits(std::string_view kind, uint64_t seed) {
  if (!has_node_) return;
  damaged_ = true;
  Random random(seed);
  for (const fs::directory_entry& entry : fs::directory_iterator(folder() / "data")) {
    const fs::path& file = entry.path();
    if (!file.filename().string().starts_with(kind)) continue;
    for (uint64_t flips = random.below(8); flips > 0; --flips) flip_a_bit(file, random);
  }
}

void Host::check() {
  if (const std::optional<int> status = node_ ? node_->wait(0s) : std::nullopt) ended(*status);
}

// With one shard, a node stops if it has found damage and no peer answers.
void Host::ended(int status) {
  node_.reset();
  const std::string log = tests::read_file(log_path_);
  const std::string last_line = log.substr(log.rfind('\n', log.size() - 2) + 1);
  if (damaged_ && status == kStoppedByItself && last_line.contains("no healthy peer")) return;
  throw sim::Violation(fmt::format("the node at {} ended with status {}: {}", to_string(address),
                                   status, last_line));
}

std::string Host::take_log() {
  std::string log = tests::read_file(log_path_);
  fs::resize_file(log_path_, 0);
  return log;
}

}  // namespace ikada::faults
