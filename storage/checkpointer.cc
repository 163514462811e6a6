#include "storage/checkpointer.h"

namespace ikada::storage {
namespace {

struct MetaHeader {
  PageHeader common;
  PageRef next;
};
static_assert(sizeof(MetaHeader) == 40 && Plain<MetaHeader>);

constexpr size_t kMetaBodyBytes = kPageBytes - sizeof(MetaHeader);

// More page versions than a run can begin between two checkpoints.
constexpr uint64_t kGenerationLeap = uint64_t{1} << 36;

}  // namespace

void Checkpointer::create(DiskFile file, ReplicaId owner) {
  TwinRecord(file, kFormat, owner).write_now(Superblock{});
}

Checkpointer::Checkpointer(DiskFile file, ReplicaId owner, Allocator& allocator)
    : file_(file), allocator_(allocator), superblock_copies_(file, kFormat, owner) {}

Generation Checkpointer::recover() {
  superblock_ = superblock_copies_.read_now<Superblock>();
  const std::string meta = read_meta_pages();
  allocator_.restore(Bytes(meta).substr(superblock_.state_bytes));
  current_ = std::make_shared<Checkpoint>(
      Checkpoint{superblock_.index, superblock_.root, meta.substr(0, superblock_.state_bytes)});
  // This also replaces an older second copy, before the pages that it points to are reused.
  superblock_.newest = superblock_.newest + kGenerationLeap;
  superblock_copies_.write_now(superblock_);
  return superblock_.newest;
}

std::string Checkpointer::read_meta_pages() {
  std::string contents;
  std::vector<PageRef> pages;
  const AlignedBuffer page(kPageBytes);
  for (PageRef ref = superblock_.meta; ref; ref = load<MetaHeader>(page.data()).next) {
    file_.read_now(file_offset_of(ref.page), page.all());
    if (!page_is_intact(page.data(), ref)) throw file_.file.damage_at(file_offset_of(ref.page));
    contents += view(page.all()).substr(sizeof(MetaHeader));
    pages.push_back(ref);
  }
  meta_pages_ = std::move(pages);
  contents.resize(superblock_.state_bytes + superblock_.bitmap_bytes);
  return contents;
}

size_t Checkpointer::meta_pages_needed(size_t state_bytes) const {
  return divide_up(state_bytes + allocator_.bitmap_bytes(), kMetaBodyBytes);
}

void Checkpointer::begin(Checkpoint checkpoint, BufferPool& pool) {
  IKADA_ASSERT(!busy());
  for (const PageRef old : meta_pages_) allocator_.free(old.page);
  meta_pages_.resize(meta_pages_needed(checkpoint.state.size()));
  for (PageRef& ref : meta_pages_) ref = pool.allocate();

  const std::string bitmap = allocator_.cut();
  lay_out_meta_pages(checkpoint.state + bitmap);
  superblock_ = {checkpoint.index,        checkpoint.root, meta_pages_.front(),
                 checkpoint.state.size(), bitmap.size(),   pool.freeze()};
  next_ = std::make_shared<Checkpoint>(std::move(checkpoint));
  stage_ = Stage::kPages;
  write_meta_run();
}

void Checkpointer::begin_emptying(Generation newest) {
  IKADA_ASSERT(!busy());
  superblock_ = {.newest = newest};
  next_ = std::make_shared<Checkpoint>();
  stage_ = Stage::kSuperblock;
  superblock_copies_.start_write(superblock_);
}

void Checkpointer::lay_out_meta_pages(Bytes contents) {
  meta_buffer_ = AlignedBuffer(meta_pages_.size() * kPageBytes);
  meta_pages_written_ = 0;
  for (size_t n = 0; n < meta_pages_.size(); ++n) {
    const MutableBytes page = meta_buffer_.slice(n * kPageBytes, kPageBytes);
    const PageRef next = n + 1 < meta_pages_.size() ? meta_pages_[n + 1] : PageRef{};
    store(page.data(), MetaHeader{{0, PageKind::kMeta, meta_pages_[n]}, next});
    copy_bytes(page.data() + sizeof(MetaHeader),
               contents.substr(n * kMetaBodyBytes, kMetaBodyBytes));
    stamp_checksum(page);
  }
}

void Checkpointer::write_meta_run() {
  const size_t first = meta_pages_written_;
  const PageId page = meta_pages_[first].page;
  size_t& end = meta_pages_written_;
  while (end < meta_pages_.size() && meta_pages_[end].page == page + (end - first)) ++end;
  const Bytes run = view(meta_buffer_.slice(first * kPageBytes, (end - first) * kPageBytes));
  file_.file.write(io_, file_offset_of(page), {{run}}, Durability::kCached);
}

bool Checkpointer::poll(const BufferPool& pool) {
  if (!busy() || io_.pending) return false;
  switch (stage_) {
    case Stage::kPages:
      if (meta_pages_written_ < meta_pages_.size()) {
        write_meta_run();
      } else if (pool.frozen_pages_are_written()) {
        meta_buffer_ = {};
        file_.file.sync(io_);
        stage_ = Stage::kSync;
      }
      return false;
    case Stage::kSync:
      superblock_copies_.start_write(superblock_);
      stage_ = Stage::kSuperblock;
      return false;
    case Stage::kSuperblock:
      break;
  }
  if (!superblock_copies_.poll()) return false;
  allocator_.publish();
  current_ = std::exchange(next_, nullptr);
  return true;
}

}  // namespace ikada::storage
