#include "cli/new_file.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/io/sync_folder.h"
#include "cli/or_refuse.h"

namespace ikada::cli {
namespace {

namespace fs = std::filesystem;

void create(const NewFile& file) {
  const Descriptor out(open(file.path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, file.mode));
  check_written(out.valid() &&
                    write(out.get(), file.text.data(), file.text.size()) == ssize(file.text) &&
                    fsync(out.get()) == 0,
                file.path);
}

[[noreturn]] void refuse_as_taken(const fs::path& path) {
  refuse(path.string() + " exists already and is never overwritten; choose a new folder");
}

}  // namespace

void check_written(bool written, const fs::path& path) {
  if (!written) refuse("cannot write " + path.string() + ": " + errno_text(errno));
}

void sync_name(const fs::path& path) { or_refuse(sync_folder(path.parent_path())); }

void refuse_if_exists(const fs::path& path) {
  if (fs::exists(path)) refuse_as_taken(path);
}

void create_new_folder(const fs::path& path) {
  const bool made = mkdir(path.c_str(), ACCESSPERMS) == 0;
  if (!made && errno == EEXIST) refuse_as_taken(path);
  check_written(made, path);
}

void write_new(const std::vector<NewFile>& files) {
  for (const NewFile& file : files) refuse_if_exists(file.path);
  for (const NewFile& file : files) {
    fs::create_directories(file.path.parent_path());
    create(file);
    sync_name(file.path);
  }
}

void replace_file(const NewFile& file) {
  const NewFile draft{file.path.string() + ".new", file.text, file.mode};
  fs::remove(draft.path);
  create(draft);
  // Otherwise root would lock a node that runs as another user out of its own keys.
  if (struct stat old{}; stat(file.path.c_str(), &old) == 0 && old.st_uid != geteuid()) {
    check_written(chown(draft.path.c_str(), old.st_uid, old.st_gid) == 0, file.path);
  }
  fs::rename(draft.path, file.path);
  sync_name(file.path);
}

}  // namespace ikada::cli
