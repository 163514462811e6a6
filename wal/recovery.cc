#include "wal/recovery.h"

namespace ikada::wal {
namespace {

struct Found {
  BatchHeader header;
  uint64_t file_offset;

  Sequence sequence() const { return header.sequence; }
};

class Recovery {
 public:
  Recovery(DiskFile file, const ControlRecord& control)
      : file_(file), control_(control), buffer_(control.segment_bytes) {}

  RecoveredLog run() {
    log_.outline = LogOutline(control_.start.previous, control_.start.membership);
    log_.last_sequence = control_.start.sequence - 1;
    const uint64_t segments_size =
        std::max(file_.file.size(), kFirstSegmentOffset) - kFirstSegmentOffset;
    log_.segment_count = static_cast<uint32_t>(segments_size / buffer_.size());
    for (uint64_t segment = 0; segment < log_.segment_count; ++segment) {
      scan(kFirstSegmentOffset + segment * buffer_.size());
    }
    follow_chain();
    judge_the_break();
    return std::move(log_);
  }

 private:
  // Looks at every block, since a damaged batch does not say where the next one begins.
  void scan(uint64_t segment_offset) {
    file_.read_now(segment_offset, buffer_.all());
    const Bytes segment = view(buffer_.all());
    for (size_t at = 0; at < segment.size();) {
      const auto header = intact_batch(segment.substr(at), control_.salt);
      if (header && header->sequence >= control_.start.sequence) {
        found_.push_back({*header, segment_offset + at});
      }
      at += round_up(sizeof(BatchHeader) + (header ? header->entry_bytes : 0), kBlockBytes);
    }
  }

  const Found* successor(const BatchHeader& header) const {
    const auto key = [](const Found& found) { return found.header.predecessor; };
    const auto claimants = std::ranges::equal_range(found_, header.sequence, {}, key);
    // Only the newest run's claim counts: it saw the older ones as lost, and wrote on without them.
    if (claimants.empty()) return nullptr;
    return claimants.back().header.predecessor_checksum == header.checksum ? &claimants.back()
                                                                           : nullptr;
  }

  void follow_chain() {
    std::ranges::sort(found_, {}, [](const Found& found) {
      return std::pair(found.header.predecessor, found.header.sequence);
    });
    const auto first = std::ranges::find(found_, control_.start.sequence, &Found::sequence);
    const Found* next = first == found_.end() ? nullptr : &*first;
    while (next != nullptr && adopt(*next)) next = successor(next->header);
  }

  bool adopt(const Found& found) {
    const BatchHeader& header = found.header;
    if (!log_.outline.contains(header.previous)) return false;
    const Batch batch{header.sequence, header.previous.index, header.last.index,
                      stream_offset_,  found.file_offset,     header.entry_bytes};
    const bool uniform = header.previous.term == header.last.term && header.has_membership == 0;
    const std::optional<Bytes> entries = uniform ? Bytes() : reread(batch);
    if (!entries) return false;

    log_.outline.drop_after(batch.previous);
    log_.batches.drop_entries_after(batch.previous);
    if (uniform) log_.outline.extend_to(header.last);
    for (Bytes rest = *entries; !rest.empty();) log_.outline.append(take_front<Entry>(rest));
    log_.batches.append(batch);
    stream_offset_ += batch.padded_bytes();
    log_.last_sequence = header.sequence;
    log_.last_checksum = header.checksum;
    return true;
  }

  std::optional<Bytes> reread(const Batch& batch) {
    const MutableBytes bytes = buffer_.slice(0, batch.padded_bytes());
    file_.read_now(batch.file_offset, bytes);
    if (!intact_batch(view(bytes), control_.salt)) return {};
    return view(bytes).substr(sizeof(BatchHeader), batch.entry_bytes);
  }

  // A break past every mark is a torn write, which nobody was told about.
  void judge_the_break() {
    Sequence known_durable = control_.mark.sequence;
    for (const Found& found : found_) known_durable = std::max(known_durable, found.header.durable);
    if (known_durable <= log_.last_sequence) return;

    log_.lost_through = control_.mark.last;
    if (found_.empty()) return;
    const Found& newest = *std::ranges::max_element(found_, {}, &Found::sequence);
    log_.lost_through = std::max(*log_.lost_through, newest.header.last);
  }

  DiskFile file_;
  const ControlRecord& control_;
  AlignedBuffer buffer_;
  std::vector<Found> found_;
  uint64_t stream_offset_ = 0;
  RecoveredLog log_;
};

}  // namespace

RecoveredLog recover(DiskFile file, const ControlRecord& control) {
  return Recovery(file, control).run();
}

}  // namespace ikada::wal
