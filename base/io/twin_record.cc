#include "base/io/twin_record.h"

#include <optional>

#include "base/crc32c.h"
#include "base/limits.h"

namespace ikada {
namespace {

struct Header {
  uint32_t checksum = 0;
  uint32_t magic = 0;
  uint32_t version = 0;
  ReplicaId owner;
  uint64_t serial = 0;
  uint16_t record_bytes = 0;

  static auto fields(auto& self) {
    return std::tie(self.checksum, self.magic, self.version, self.owner, self.serial,
                    self.record_bytes);
  }
};

std::string describe(ReplicaId owner, ReplicaId expected) {
  if (owner.cluster != expected.cluster) return "another cluster";
  if (owner.node != expected.node) return "node " + std::to_string(owner.node.value);
  return "shard " + std::to_string(owner.shard.value);
}

}  // namespace

TwinRecord::TwinRecord(DiskFile file, Format format, ReplicaId owner)
    : file_(file), format_(format), owner_(owner), blocks_(kBlocks * kBlockBytes) {}

Bytes TwinRecord::read_newest_copy() {
  file_.read_now(0, blocks_.all());
  std::optional<Header> newest;
  Bytes record;
  valid_copies_ = 0;
  for (uint64_t copy = 0; copy < kBlocks; ++copy) {
    Bytes block = view(blocks_.slice(copy * kBlockBytes, kBlockBytes));
    if (!checksum_holds(block)) continue;
    const auto header = take_front<Header>(block);
    if (header.magic != format_.magic) continue;
    ++valid_copies_;
    if (newest && newest->serial >= header.serial) continue;
    newest = header;
    record = block.substr(0, header.record_bytes);
    // The next write starts with the other copy, which may be torn, and leaves this one for last.
    last_copy_ = copy;
  }
  if (!newest) throw unreadable();
  if (newest->version != format_.version) {
    throw Fatal(other_version(file_.file.name(), newest->version, format_.version));
  }
  if (newest->owner != owner_) {
    throw Fatal(file_.file.name() + " belongs to " + describe(newest->owner, owner_) +
                "; point node.toml at this node's own files");
  }
  serial_ = newest->serial;
  return record;
}

void TwinRecord::hand_over_now(ReplicaId heir) {
  const std::string record(read_newest_copy());
  owner_ = heir;
  write_now(Tail{record});
}

Damage TwinRecord::unreadable() const {
  return Damage(file_.file.name() + " is damaged or is not an Ikada " + format_.noun +
                ": neither copy of its first block is valid");
}

char* TwinRecord::prepare_block(size_t record_bytes) {
  const Header header{0,      format_.magic, format_.version,
                      owner_, ++serial_,     static_cast<uint16_t>(record_bytes)};
  IKADA_ASSERT(!writing() && encoded_size(header) + record_bytes <= kBlockBytes);
  std::memset(blocks_.data(), 0, kBlockBytes);
  return encode_at(blocks_.data(), header);
}

void TwinRecord::write_next_copy() {
  const MutableBytes block = blocks_.slice(0, kBlockBytes);
  if (copies_started_++ == 0) stamp_checksum(block);
  const uint64_t copy = (last_copy_ + copies_started_) % kBlocks;
  file_.file.write(io_, copy * kBlockBytes, {{view(block)}}, Durability::kSynced);
}

bool TwinRecord::poll() {
  if (!writing() || io_.pending) return false;
  if (copies_started_ < kBlocks) {
    write_next_copy();
    return false;
  }
  copies_started_ = 0;
  return true;
}

void TwinRecord::finish_now() {
  while (writing()) {
    file_.disk.wait(io_);
    poll();
  }
}

}  // namespace ikada
