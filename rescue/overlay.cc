#include "rescue/overlay.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>

namespace ikada::rescue {
namespace {

namespace fs = std::filesystem;

Descriptor open_scratch(const fs::path& folder) {
  Descriptor file(folder.empty() ? memfd_create("scratch", MFD_CLOEXEC)
                                 : open(folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0600));
  if (!file.valid()) throw Fatal("cannot make a scratch file: " + errno_text(errno));
  return file;
}

// What lies past the end, or cannot be read, is zeros.
bool read_at(const Descriptor& file, uint64_t offset, MutableBytes into) {
  ssize_t count = 1;
  while (!into.empty() && count > 0) {
    count = pread(file.get(), into.data(), into.size(), static_cast<off_t>(offset));
    if (count > 0) into = into.subspan(count);
    offset += count;
  }
  std::ranges::fill(into, 0);
  return count >= 0;
}

}  // namespace

Overlay::Overlay(const fs::path& path, const fs::path& scratch_folder)
    : name_(path.string()), original_(open(path.c_str(), O_RDONLY | O_CLOEXEC)) {
  if (!original_.valid()) {
    if (errno == ENOENT) {
      throw Damage(name_ + " is missing (if it is elsewhere, name its folder in node.toml)");
    }
    throw Fatal("cannot open " + name_ + ": " + errno_text(errno));
  }
  if (flock(original_.get(), LOCK_SH | LOCK_NB) != 0) {
    throw Fatal(name_ + " is in use by another process; stop that node first");
  }
  size_ = fs::file_size(path);
  scratch_ = open_scratch(scratch_folder);
}

void Overlay::read(Io& io, uint64_t offset, MutableBytes into) {
  io = {.failed = !read_at(original_, offset, into)};
  for (size_t at = 0; at < into.size(); at += kBlockBytes) {
    const uint64_t block = (offset + at) / kBlockBytes;
    if (block >= written_.size() || !written_[block]) continue;
    io.failed |= !read_at(scratch_, offset + at, into.subspan(at, kBlockBytes));
  }
}

void Overlay::write(Io& io, uint64_t offset, std::span<const Bytes> pieces, Durability /*how*/) {
  const uint64_t first_block = offset / kBlockBytes;
  for (Bytes piece : pieces) {
    while (!piece.empty()) {
      const ssize_t count =
          pwrite(scratch_.get(), piece.data(), piece.size(), static_cast<off_t>(offset));
      if (count < 0) throw Fatal("cannot write a scratch file: " + errno_text(errno));
      piece.remove_prefix(count);
      offset += count;
    }
  }
  written_.resize(std::max(written_.size(), offset / kBlockBytes));
  for (uint64_t block = first_block; block < offset / kBlockBytes; ++block) written_[block] = true;
  allocate(io, 0, offset);
}

void Overlay::allocate(Io& io, uint64_t offset, uint64_t size) {
  size_ = std::max(size_, offset + size);
  io = {};
}

}  // namespace ikada::rescue
