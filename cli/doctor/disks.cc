// The folders of the log and the pages, and the filesystems and devices under them.

#include <absl/strings/str_split.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "cli/doctor/examination.h"
#include "cli/text.h"

namespace ikada::cli::doctor {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

// Slower than this, a disk is not flash, or empties a volatile cache for every commit.
constexpr Duration kSlowSync = 1ms;

// Checks where one of the node's two files is kept.
class DiskCheck {
 public:
  DiskCheck(Examination& exam, std::string name, const fs::path& folder)
      : exam_(exam), name_(std::move(name)), file_(folder / name_), folder_(absolute(folder)) {
    // The node makes whichever folders are missing.
    struct stat facts{};
    while (stat(folder_.c_str(), &facts) != 0 && folder_.has_relative_path()) {
      folder_ = folder_.parent_path();
    }
    device_ = fmt::format("{}:{}", major(facts.st_dev), minor(facts.st_dev));
  }

  // The disk's folder in sysfs. It has no "queue" if the filesystem is not on one block device.
  fs::path disk() const {
    fs::path device = "/sys/dev/block/" + device_;
    return exam_.machine.has(device / "partition") ? device / ".." : device;
  }

  std::string disk_name() const {
    std::error_code ignored;
    return canonical(exam_.machine.locate(disk()), ignored).filename();
  }

  void check_file(uint64_t wanted_bytes) {
    std::error_code error;
    const uint64_t size = file_size(file_, error);
    const bool present = !error;
    if (!present && exam_.has_run()) {
      exam_.problem(name_, file_.string() + " is missing, although the node has run",
                    "mount its disk; if the data is lost, use `ikada member replace`");
    } else if (const fs::path& path = present ? file_ : folder_; !exam_.user.may_write(path)) {
      exam_.problem(name_,
                    fmt::format("the user {} cannot write {}", exam_.user.name, path.string()),
                    fmt::format("install -d -o {0} {1}, or if it is there: chown -R {0} {1}",
                                exam_.user.name, for_shell(file_.parent_path())));
    }
    const uint64_t free = fs::space(folder_, error).available;
    if (error) return;
    const std::string fact = fmt::format("{} has {} MiB free", folder_.string(), free / kMiB);
    if (free + (present ? size : 0) >= wanted_bytes) return exam_.ok(name_, fact);
    exam_.advise(name_, fmt::format("{}, and the file may grow to {}", fact, wanted_bytes / kMiB),
                 "add space, or lower log_mib");
  }

  void check_storage() {
    check_filesystem();
    check_cache();
    check_sync_time();
  }

 private:
  // The type, the source and the options of the filesystem. See proc(5).
  Words mount_fields() const {
    const Words lines = absl::StrSplit(exam_.machine.text("/proc/self/mountinfo"), '\n');
    for (const std::string& line : lines) {
      const Words fields = absl::StrSplit(line, ' ');
      if (fields.size() >= 10 && fields[2] == device_) return {fields.end() - 3, fields.end()};
    }
    return {"an unknown filesystem", "", ""};
  }

  void check_filesystem() {
    const Words mount = mount_fields();
    const std::string& type = mount[0];
    const Words options = absl::StrSplit(mount[2], ',');
    const std::string remedy = fmt::format("set {}_folder to a folder on ext4 or XFS", name_);
    if (type == "tmpfs" || type == "ramfs") {
      exam_.problem(name_, "it is on " + type + ", and lost when the power fails", remedy);
    } else if (std::ranges::contains(options, "nobarrier")) {
      exam_.problem(name_, "its filesystem is mounted with nobarrier, so a sync is not durable",
                    "mount it without that option");
    } else if (type != "ext4" && type != "xfs") {
      exam_.advise(name_, "it is on " + type + ", where a direct write may be slow or cached",
                   remedy);
    } else {
      exam_.ok(name_, fmt::format("it is on {}, on {}", type, mount[1]));
    }
  }

  void check_cache() {
    const std::string cache = exam_.machine.text(disk() / "queue/write_cache");
    if (cache.empty()) {
      exam_.advise(name_, "its write cache is unknown, since no one block device is under it",
                   "make sure that the storage honours flushes");
    } else if (cache == "write through") {
      exam_.ok(name_, disk_name() + " reports no volatile write cache, so it needs no FUA");
    } else if (exam_.machine.number(disk() / "queue/fua") == 1) {
      exam_.ok(name_, disk_name() + " has a volatile write cache and FUA: a commit is one write");
    } else {
      exam_.advise(name_,
                   disk_name() + " has a volatile write cache and no FUA: a commit also flushes it",
                   "this is safe; a drive with power-loss protection is faster");
    }
  }

  void check_sync_time() {
    auto times = exam_.machine.time_syncs(folder_);
    if (!times) {
      return exam_.problem(
          name_,
          fmt::format("a direct write in {} fails: {}", folder_.string(), times.error().message),
          "run this as the node's user or root; the folder needs space, and O_DIRECT");
    }
    std::ranges::sort(*times);
    const Duration median = (*times)[times->size() / 2];
    const std::string fact =
        fmt::format("a synced 4 KiB write takes {} us at the median of {}, and {} us at worst",
                    median / 1us, times->size(), times->back() / 1us);
    if (median <= kSlowSync) return exam_.ok(name_, fact);
    exam_.advise(name_, fact, "use an NVMe drive with power-loss protection, for this node alone");
  }

  Examination& exam_;
  std::string name_;
  fs::path file_;
  fs::path folder_;     // the nearest that exists
  std::string device_;  // "MAJOR:MINOR"
};

}  // namespace

void check_disks(Examination& exam) {
  // Writes wait at twice log_mib, and as much as log_mib again is kept for followers.
  DiskCheck log(exam, "log", exam.node.log_folder);
  log.check_file(3 * exam.node.log_bytes);
  log.check_storage();

  DiskCheck pages(exam, "pages", exam.node.pages_folder);
  pages.check_file(exam.node.log_bytes);
  if (pages.disk() != log.disk()) pages.check_storage();
  if (!log.disk_name().empty() && pages.disk_name() == log.disk_name()) {
    exam.advise("pages",
                "they share " + log.disk_name() + " with the log, so checkpoints delay commits",
                "put log_folder on a device of its own");
  }
}

}  // namespace ikada::cli::doctor
