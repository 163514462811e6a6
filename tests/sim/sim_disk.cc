#include "tests/sim/sim_disk.h"

#include <algorithm>
#include <array>

#include "base/assert.h"

namespace ikada::sim {

void SimFile::read(Io& io, uint64_t offset, MutableBytes into) {
  std::ranges::fill(into, '?');
  disk_.start({SimDisk::Operation::Kind::kRead, this, &io, offset, into.size(), into});
}

void SimFile::write(Io& io, uint64_t offset, std::span<const Bytes> pieces, Durability how) {
  using enum SimDisk::Operation::Kind;
  std::string bytes;
  for (const Bytes piece : pieces) bytes += piece;
  const uint64_t size = bytes.size();
  disk_.start({how == Durability::kSynced ? kSyncedWrite : kWrite,
               this,
               &io,
               offset,
               size,
               {},
               {pieces.begin(), pieces.end()},
               std::move(bytes)});
}

void SimFile::sync(Io& io) { disk_.start({SimDisk::Operation::Kind::kSync, this, &io}); }

void SimFile::allocate(Io& io, uint64_t offset, uint64_t size) {
  disk_.start({SimDisk::Operation::Kind::kAllocate, this, &io, offset, size});
}

bool SimFile::copy_out(uint64_t offset, MutableBytes into) const {
  std::ranges::fill(into, 0);
  const uint64_t end = std::min(size(), offset + into.size());
  for (uint64_t at = offset; at < end; at += kBlockBytes) {
    const Block& block = blocks_[at / kBlockBytes];
    if (block.unreadable) return std::ranges::fill(into, 0), false;
    copy_bytes(&into[at - offset], block.visible);
  }
  return true;
}

void SimFile::cache(uint64_t offset, Bytes bytes) {
  blocks_.resize(std::max(blocks_.size(), (offset + bytes.size()) / kBlockBytes));
  ++writes_;
  for (size_t at = 0; at < bytes.size(); at += kBlockBytes) {
    Block& block = blocks_[(offset + at) / kBlockBytes];
    block.visible = bytes.substr(at, kBlockBytes);
    block.cached_since = writes_;
    block.unreadable = false;
  }
}

void SimFile::persist(uint64_t offset, uint64_t size, uint64_t through_write) {
  for (Block& block : std::span(blocks_).subspan(offset / kBlockBytes, size / kBlockBytes)) {
    if (block.cached_since == 0 || block.cached_since > through_write) continue;
    block.durable = block.visible;
    block.cached_since = 0;
  }
}

void SimFile::lose_cache(Random& random, double keep) {
  for (Block& block : blocks_) {
    if (std::exchange(block.cached_since, 0) == 0) continue;
    block.durable.resize(kBlockBytes);
    const bool torn = random.chance(0.3);
    const bool kept = random.chance(keep);
    for (size_t at = 0; at < kBlockBytes; at += SimDisk::kSectorBytes) {
      if (torn ? !random.chance(keep) : !kept) continue;
      block.durable.replace(at, SimDisk::kSectorBytes, block.visible, at, SimDisk::kSectorBytes);
    }
    block.visible = block.durable;
  }
}

std::string SimFile::contents() const {
  std::string all(size(), 0);
  for (size_t n = 0; n < blocks_.size(); ++n) copy_bytes(&all[n * kBlockBytes], blocks_[n].durable);
  return all;
}

void SimFile::overwrite(uint64_t offset, Bytes bytes) {
  for (const char byte : bytes) {
    Block& block = blocks_.at(offset / kBlockBytes);
    for (std::string* copy : {&block.visible, &block.durable}) {
      copy->resize(kBlockBytes);
      (*copy)[offset % kBlockBytes] = byte;
    }
    ++offset;
  }
}

void SimFile::flip_bit(uint64_t offset, unsigned bit) {
  const std::string& bytes = blocks_.at(offset / kBlockBytes).visible;
  const char flipped =
      static_cast<char>((bytes.empty() ? 0 : bytes[offset % kBlockBytes]) ^ 1 << bit);
  overwrite(offset, {&flipped, 1});
}

void SimDisk::start(Operation operation) {
  IKADA_ASSERT(!operation.io->pending);
  IKADA_ASSERT(operation.offset % kBlockBytes == 0 && operation.size % kBlockBytes == 0);
  *operation.io = {.pending = true};
  operation.writes_before = operation.file->writes_;
  operation.due = timeline_.now() + random_.between(min_latency, max_latency);
  if (!std::ranges::contains(written_files_, operation.file))
    written_files_.push_back(operation.file);
  operations_.push_back(std::move(operation));
}

Instant SimDisk::next_completion() const {
  Instant next = kNever;
  for (const Operation& operation : operations_) {
    if (!operation.file->hung) next = std::min(next, operation.due);
  }
  return next;
}

bool SimDisk::poll() {
  bool any = false;
  for (Instant due; (due = next_completion()) <= timeline_.now(); any = true) {
    complete(std::ranges::find_if(operations_, [&](const Operation& operation) {
      return operation.due == due && !operation.file->hung;
    }));
  }
  return any;
}

void SimDisk::wait(const Io& io) {
  if (random_.chance(power_cut_while_blocked)) throw PowerCut{};
  if (io.pending) complete(std::ranges::find(operations_, &io, &Operation::io));
}

void SimDisk::wait_for_all() {
  while (!idle()) wait(*operations_.front().io);
}

void SimDisk::complete(std::list<Operation>::iterator position) {
  using enum Operation::Kind;
  Operation operation = std::move(*position);
  operations_.erase(position);
  SimFile& file = *operation.file;
  const bool flushes = operation.kind == kSync || operation.kind == kSyncedWrite;
  if (flushes && std::exchange(file.fail_next_flush, false)) {
    file.lose_cache(random_, 0);
    throw Fatal("cannot sync " + file.name() + ": Input/output error");
  }
  if (operation.kind == kRead) {
    operation.io->failed = !file.copy_out(operation.offset, operation.into);
  } else if (operation.kind == kSync) {
    file.persist(0, file.size(), operation.writes_before);
  } else if (operation.kind == kAllocate) {
    const uint64_t end = operation.offset + operation.size;
    operation.io->failed = full && end > file.size();
    if (!full && end > file.size()) file.blocks_.resize(end / kBlockBytes);
  } else {
    land(operation);
  }
  operation.io->pending = false;
}

void SimDisk::land(Operation& write) {
  SimFile& file = *write.file;
  Bytes submitted = write.bytes;
  for (const Bytes piece : write.pieces) {
    if (!submitted.starts_with(piece))
      throw Violation("a buffer changed while it was being written");
    submitted.remove_prefix(piece.size());
  }
  if (full && write.offset + write.size > file.size())
    throw Fatal("cannot write " + file.name() + ": No space left on device");
  if (write.size < file.size() && std::exchange(file.misdirect_next_write, false)) {
    write.offset = random_.below((file.size() - write.size) / kBlockBytes) * kBlockBytes;
  }
  file.cache(write.offset, write.bytes);
  if (write.kind == Operation::Kind::kSyncedWrite)
    file.persist(write.offset, write.size, UINT64_MAX);
}

void SimDisk::abandon_operations() {
  for (const Operation& operation : operations_) {
    if (!operation.bytes.empty()) operation.file->cache(operation.offset, operation.bytes);
  }
  operations_.clear();
}

void SimDisk::cut_power() {
  abandon_operations();
  const double keep = std::array{0.0, 0.5, 0.9}[random_.below(3)];
  for (SimFile* file : written_files_) file->lose_cache(random_, keep);
}

}  // namespace ikada::sim
