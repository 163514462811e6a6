#include "cli/doctor/machine.h"

#include <absl/strings/str_split.h>
#include <fcntl.h>
#include <ifaddrs.h>
#include <netinet/in.h>
#include <sys/stat.h>

#include <cstring>
#include <fstream>

#include "base/aligned_buffer.h"
#include "base/io/descriptor.h"
#include "base/io/uring_disk.h"
#include "cli/text.h"

namespace ikada::cli::doctor {
namespace {

namespace fs = std::filesystem;

constexpr size_t kProbeBlocks = 256;
constexpr Duration kProbePatience = 1s;

std::vector<InterfaceAddress> kernel_addresses() {
  ifaddrs* first = nullptr;
  if (getifaddrs(&first) != 0) return {};
  std::vector<InterfaceAddress> addresses;
  for (const ifaddrs* entry = first; entry != nullptr; entry = entry->ifa_next) {
    if (entry->ifa_addr == nullptr || entry->ifa_addr->sa_family != AF_INET) continue;
    const auto address = load<sockaddr_in>(reinterpret_cast<const char*>(entry->ifa_addr));
    const std::string label = entry->ifa_name;  // such as "eth0:1"
    addresses.push_back({label.substr(0, label.find(':')), ntohl(address.sin_addr.s_addr)});
  }
  freeifaddrs(first);
  return addresses;
}

// Writes as the log does: a block at a time, over blocks that were written before. The file never
// has a name, so nothing is left however this process ends.
Expected<std::vector<Duration>> time_synced_writes(const fs::path& folder) {
  const Descriptor file(
      open(folder.c_str(), O_TMPFILE | O_WRONLY | O_DIRECT | O_DSYNC | O_CLOEXEC, S_IWUSR));
  if (!file.valid()) return fail(errno_text(errno));
  const AlignedBuffer blocks(kProbeBlocks * kBlockBytes);
  std::memset(blocks.data(), 1, blocks.size());  // some disks skip zeros
  const auto write_at = [&](size_t offset, size_t size) -> Expected<> {
    const ssize_t written = pwrite(file.get(), blocks.data(), size, static_cast<off_t>(offset));
    if (std::cmp_equal(written, size)) return {};
    return fail(errno_text(written < 0 ? errno : ENOSPC));
  };
  if (const auto filled = write_at(0, blocks.size()); !filled) return fail(filled);

  std::vector<Duration> times;
  for (Duration spent{}; times.size() < kProbeBlocks && spent < kProbePatience;) {
    const Instant start = Instant::clock::now();
    if (const auto done = write_at(times.size() * kBlockBytes, kBlockBytes); !done)
      return fail(done);
    spent += times.emplace_back(Instant::clock::now() - start);
  }
  return times;
}

}  // namespace

Machine Machine::this_one() {
  return {.root = "/",
          .addresses = kernel_addresses(),
          .io_uring = UringDisk::create().transform([](const auto&) {}),
          .time_syncs = time_synced_writes};
}

fs::path Machine::locate(const fs::path& path) const { return root / path.relative_path(); }

std::string Machine::text(const fs::path& file) const {
  std::string text;
  std::ifstream stream(locate(file));
  std::getline(stream, text, '\0');
  if (text.ends_with('\n')) text.pop_back();
  return text;
}

std::optional<int64_t> Machine::number(const fs::path& file) const {
  return parse_integer(text(file));
}

std::string Machine::link_name(const fs::path& link) const {
  std::error_code ignored;
  return read_symlink(locate(link), ignored).filename();
}

std::vector<std::string> Machine::names_in(const fs::path& folder) const {
  std::vector<std::string> names;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(locate(folder), ignored)) {
    names.push_back(entry.path().filename());
  }
  std::ranges::sort(names);
  return names;
}

bool Machine::has(const fs::path& path) const {
  std::error_code ignored;
  return exists(locate(path), ignored);
}

bool lists_cpu(const std::string& list, unsigned cpu) {
  const std::vector<std::string> ranges = absl::StrSplit(list, ',');
  return std::ranges::any_of(ranges, [&](const std::string& range) {
    const size_t dash = range.find('-');
    const std::optional<int64_t> first = parse_integer(range.substr(0, dash));
    const auto last = dash == std::string::npos ? first : parse_integer(range.substr(dash + 1));
    return first && last && *first <= cpu && cpu <= *last;
  });
}

}  // namespace ikada::cli::doctor
