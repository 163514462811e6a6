#pragma once

#include <sys/uio.h>

#include <deque>
#include <filesystem>
#include <memory>
#include <vector>

#include "base/error.h"
#include "base/io/disk.h"

struct io_uring;

namespace ikada {

// The real Disk: one io_uring, and files opened with O_DIRECT. It must be created, used and
// destroyed on one thread.
class UringDisk final : public Disk {
 public:
  [[nodiscard]] static Expected<std::unique_ptr<UringDisk>> create();

  explicit UringDisk(std::unique_ptr<io_uring> ring);
  ~UringDisk() override;

  enum class Open : uint8_t { kExisting, kCreate };

  // The file stays open, and locked against other processes, until close() or the end of this Disk.
  [[nodiscard]] Expected<File*> open(const std::filesystem::path& path, Open mode);

  // None of its operations may be pending.
  void close(const File& file);

  bool poll() override;
  void wait(const Io& io) override;
  void wait_for_all() override;

  // Waits out every operation, whatever its result, so that buffers can be freed.
  void drain() noexcept;

  // Readable when poll() has something to complete.
  int descriptor() const;

 private:
  class UringFile;

  struct Operation {
    enum class Kind : uint8_t { kRead, kWrite, kSyncedWrite, kSync, kAllocate };

    Kind kind;
    const UringFile* file;
    Io* io;
    uint64_t offset;
    uint64_t size;
    std::vector<iovec> buffers;
  };

  Operation& begin(Operation::Kind kind, const UringFile& file, Io& io, uint64_t offset);
  void enqueue(Operation& operation);
  void submit();
  void complete(Operation& operation, int result);

  std::unique_ptr<io_uring> ring_;
  std::vector<std::unique_ptr<UringFile>> files_;
  std::deque<Operation> operations_;
  std::vector<Operation*> idle_;
  size_t in_flight_ = 0;
};

}  // namespace ikada
