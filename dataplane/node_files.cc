#include "dataplane/node_files.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "base/io/descriptor.h"
#include "dataplane/replica/replica.h"

namespace ikada::dataplane {
namespace {

namespace fs = std::filesystem;

// A new name is durable only once its folder is synced.
Expected<> sync_path(const fs::path& path, int flags) {
  const Descriptor opened(::open(path.c_str(), flags | O_CLOEXEC, S_IRUSR | S_IWUSR));
  if (opened.valid() && fsync(opened.get()) == 0) return {};
  return fail("cannot write " + path.string() + ": " + errno_text(errno));
}

Expected<> sync_folder(const fs::path& folder) { return sync_path(folder, O_RDONLY | O_DIRECTORY); }

Expected<File*> open_file(UringDisk& disk, const fs::path& path, bool started) {
  std::error_code error;
  if (started && !fs::exists(path, error)) {
    return fail(path.string() + " is missing, although this node has run before; mount its disk, " +
                "or if the data is lost, bring the machine back with 'ikada member replace'");
  }
  if (started) return disk.open(path, UringDisk::Open::kExisting);
  fs::create_directories(path.parent_path(), error);
  if (error) return fail("cannot create " + path.parent_path().string() + ": " + error.message());
  return disk.open(path, UringDisk::Open::kCreate);
}

// Whether a replica has ever run on this file. One that has, has grown past its first blocks.
bool has_been_used(const File& file) { return file.size() > TwinRecord::kBlocks * kBlockBytes; }

}  // namespace

Expected<ReplicaFiles> open_files(UringDisk& disk, const NodeSettings& settings,
                                  const ReplicaOptions& options) {
  const fs::path marker = settings.data_folder / "started";
  std::error_code error;
  const bool started = fs::exists(marker, error);
  const auto log = open_file(disk, settings.log_folder / "log", started);
  if (!log) return fail(log);
  const auto pages = open_file(disk, settings.pages_folder / "pages", started);
  if (!pages) return fail(pages);
  const ReplicaFiles files{{disk, **log}, {disk, **pages}};
  if (started) return files;

  // Files that hold data are never formatted, whoever they belong to. Opening them tells.
  if (!has_been_used(**log) && !has_been_used(**pages)) {
    Random random(fresh_seed());
    Replica::create(options, files, random);
  }
  for (const fs::path& folder : {settings.log_folder, settings.pages_folder}) {
    if (auto synced = sync_folder(folder).and_then([&] { return sync_folder(folder / ".."); });
        !synced) {
      return fail(synced);
    }
  }
  return sync_path(marker, O_WRONLY | O_CREAT)
      .and_then([&] { return sync_folder(settings.data_folder); })
      .map([&] { return files; });
}

}  // namespace ikada::dataplane
