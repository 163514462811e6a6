// Batches into recovery. Their checksums are made right, or the fuzzer would never get past them.

#include "base/crc32c.h"
#include "tests/fuzz/fuzz.h"
#include "tests/sim/sim_disk.h"
#include "wal/reader.h"

namespace ikada::fuzz {
namespace {

using namespace wal;

constexpr ReplicaId kOwner{{1}, {1}, {}};
constexpr Options kOptions{
    .segment_bytes = 16 * kKiB, .max_batch_bytes = 8 * kKiB, .ring_bytes = 32 * kKiB};

// A piece is a header with one byte for each number, and then the entries.
std::string batch_of(Bytes piece, uint32_t& last_checksum) {
  std::array<uint8_t, 8> n{};
  std::ranges::copy(piece.substr(0, n.size()), n.begin());
  const Bytes entries =
      piece.substr(std::min(piece.size(), n.size()), kBlockBytes - sizeof(BatchHeader));
  const BatchHeader header{
      0,      last_checksum,    {n[0]},           {n[1]},
      {n[2]}, {{n[3]}, {n[4]}}, {{n[5]}, {n[6]}}, static_cast<uint32_t>(entries.size()),
      n[7]};
  std::string batch = std::string(bytes_of(header)).append(entries);
  last_checksum = stamp_checksum(batch);
  return batch;
}

void read_all(const Log& log, Disk& disk) {
  Reader reader(log);
  const Index last = log.outline().last().index;
  for (Index next = log.outline().start().index + 1; next <= last; disk.wait_for_all()) {
    for (Bytes rest = reader.read(next, last, 100).bytes; !rest.empty(); ++next) {
      IKADA_ASSERT(take_front<Entry>(rest).term == log.outline().at(next).term);
    }
  }
}

}  // namespace

void run(Bytes input) {
  intact_batch(input, 0);
  const sim::Timeline timeline;
  sim::SimDisk disk(timeline, 1);
  sim::SimFile file(disk, "log");
  TwinRecord({disk, file}, kFormat, kOwner)
      .write_now(
          ControlRecord{.segment_bytes = kOptions.segment_bytes, .start = {.sequence = {1}}});
  file.truncate(kFirstSegmentOffset + 3 * kOptions.segment_bytes);
  uint64_t offset = kFirstSegmentOffset;
  uint32_t last_checksum = 0;
  for (const Bytes piece : pieces_of(input)) {
    if (offset == file.size()) break;
    file.overwrite(std::exchange(offset, offset + kBlockBytes), batch_of(piece, last_checksum));
  }
  read_all(Log({disk, file}, kOwner, kOptions), disk);
}

}  // namespace ikada::fuzz
