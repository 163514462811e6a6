#include "storage/tree_reader.h"

namespace ikada::storage {
namespace {

constexpr size_t kReadAheadPages = 32;

// About as many cache misses as a core keeps in flight, with time for the first to be served.
constexpr size_t kPrefetchGroup = 32;

}  // namespace

bool TreeReader::descend(const Root& root, Bytes key, Path& path) {
  path.height = root.height;
  path.found = false;
  PageRef ref = root.page;
  for (size_t level = 0; level < root.height; ++level) {
    Frame* frame = pool_.fetch(ref);
    if (frame == nullptr) return false;
    const Node node(frame->page);
    if (level + 1 < root.height) {
      path.steps[level] = {frame, node.branch_for(key)};
      ref = node.child(path.steps[level].position);
    } else {
      const Node::Place place = node.find(key);
      path.steps[level] = {frame, place.position};
      path.found = place.found;
    }
  }
  return true;
}

std::optional<Value> TreeReader::get(const Root& root, Bytes key) {
  Path path;
  if (!descend(root, key, path)) return {};
  return path.found ? values_.load(view(path.payload())) : Value{};
}

TreeReader::ScanEnd TreeReader::scan(const Root& root, Bytes begin, Bytes end,
                                     const Visitor& visit) {
  if (root.height == 0) return ScanEnd::kExhausted;
  Path path;
  if (!descend(root, begin, path)) return ScanEnd::kBlocked;
  while (true) {
    const Node leaf = path.leaf().node();
    for (size_t position = path.leaf().position; position < leaf.count(); ++position) {
      key_.assign(leaf.prefix()).append(leaf.suffix(position));
      if (!end.empty() && key_ >= end) return ScanEnd::kExhausted;
      const std::optional<Value> value = values_.load(view(leaf.payload(position)));
      if (!value) return ScanEnd::kBlocked;
      if (!visit(key_, *value)) return ScanEnd::kStopped;
    }
    if (const std::optional<ScanEnd> ended = next_leaf(path)) return *ended;
  }
}

// Moves to the start of the next leaf, or says why not.
std::optional<TreeReader::ScanEnd> TreeReader::next_leaf(Path& path) {
  size_t level = path.height - 1;
  while (level > 0 && path.steps[level - 1].position == path.steps[level - 1].node().count())
    --level;
  if (level == 0) return ScanEnd::kExhausted;
  ++path.steps[level - 1].position;
  for (; level < path.height; ++level) {
    const Path::Step& parent = path.steps[level - 1];
    const PageRef ref = parent.node().child(parent.position);
    if (pool_.peek(ref) == nullptr) {
      read_ahead(parent.node(), parent.position);
      return ScanEnd::kBlocked;
    }
    path.steps[level] = {pool_.fetch(ref), 0};
  }
  return {};
}

void TreeReader::read_ahead(Node parent, size_t first_branch) {
  // Copied, since a miss may evict the parent.
  std::array<PageRef, kReadAheadPages> refs;
  const size_t count = std::min(refs.size(), parent.count() + 1 - first_branch);
  for (size_t i = 0; i < count; ++i) refs[i] = parent.child(first_branch + i);
  for (size_t i = 0; i < count; ++i) pool_.fetch(refs[i]);
}

// Walks a group of keys down together, a level at a time, so that their misses overlap. A frame may
// be evicted on the way, which is why pages are looked up again before they are searched.
void TreeReader::prefetch(const Root& root, std::span<const Bytes> keys) {
  if (keys.size() == 1) return;
  for (; !keys.empty(); keys = keys.subspan(std::min(keys.size(), kPrefetchGroup))) {
    const size_t count = std::min(keys.size(), kPrefetchGroup);
    std::array<PageRef, kPrefetchGroup> refs;
    refs.fill(root.page);
    for (size_t level = 0; level < root.height; ++level) {
      for (size_t i = 0; i < count; ++i) {
        const Frame* frame = refs[i] ? pool_.fetch(refs[i]) : nullptr;
        if (frame != nullptr) Node(frame->page).prefetch();
      }
      for (size_t i = 0; i < count; ++i) {
        const Frame* frame = refs[i] ? pool_.peek(std::exchange(refs[i], {})) : nullptr;
        if (frame == nullptr) continue;
        const Node node(frame->page);
        if (level + 1 < root.height) {
          refs[i] = node.child(node.branch_for(keys[i]));
        } else {
          node.prefetch_cell(std::min(node.estimate(keys[i]), node.count() - 1));
        }
      }
    }
  }
}

}  // namespace ikada::storage
