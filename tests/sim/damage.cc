#include "tests/sim/damage.h"

#include <map>

#include "storage/page.h"
#include "wal/format.h"

namespace ikada::sim {
namespace {

// The control record that a recovery would find after a power cut.
wal::ControlRecord durable_control(Bytes contents) {
  const Timeline timeline;
  SimDisk disk(timeline, 0);
  SimFile copy(disk, "log");
  copy.truncate(wal::kFirstSegmentOffset);
  copy.overwrite(0, contents.substr(0, wal::kFirstSegmentOffset));
  const size_t valid = checksum_holds(contents.substr(0, kBlockBytes)) ? 0 : kBlockBytes;
  Bytes after_version = contents.substr(valid + 3 * sizeof(uint32_t));
  const auto owner = take_front<ReplicaId>(after_version);
  return TwinRecord({disk, copy}, wal::kFormat, owner).read_now<wal::ControlRecord>();
}

}  // namespace

std::vector<BatchPlace> marked_batches(const SimFile& log) {
  const std::string contents = log.contents();
  const wal::ControlRecord control = durable_control(contents);
  std::map<wal::Sequence, BatchPlace> by_sequence;
  for (uint64_t offset = wal::kFirstSegmentOffset; offset < contents.size();
       offset += kBlockBytes) {
    const auto header = wal::intact_batch(Bytes(contents).substr(offset), control.salt);
    if (!header || header->sequence > control.mark.sequence) continue;
    by_sequence[header->sequence] = {offset, sizeof *header + header->entry_bytes,
                                     header->last.index};
  }
  std::vector<BatchPlace> places;
  places.reserve(by_sequence.size());
  for (const auto& [sequence, place] : by_sequence) places.push_back(place);
  return places;
}

std::vector<uint64_t> written_pages(const SimFile& pages) {
  const std::string contents = pages.contents();
  std::vector<uint64_t> offsets;
  for (uint64_t at = TwinRecord::kBlocks * kBlockBytes; at < contents.size(); at += kBlockBytes) {
    if (checksum_holds(Bytes(contents).substr(at, kBlockBytes))) offsets.push_back(at);
  }
  return offsets;
}

void damage(SimFile& file, uint64_t offset, size_t bytes, Random& random) {
  if (random.chance(0.6)) {
    file.flip_bit(offset + random.below(bytes), static_cast<unsigned>(random.below(8)));
  } else if (random.chance(0.5)) {
    file.make_unreadable(offset);
  } else {
    const uint64_t other = random.below(file.size() / kBlockBytes) * kBlockBytes;
    file.overwrite(offset, file.contents().substr(other, kBlockBytes));
  }
}

}  // namespace ikada::sim
