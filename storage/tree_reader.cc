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

void TreeReader::prefetch(const Root& root, KeyBatch& batch) {
  const std::span<Lookup> all = batch.lookups();
  if (all.size() == 1) return;
  for (size_t first = 0; first < all.size(); first += kPrefetchGroup) {
    prefetch_group(root, all.subspan(first, std::min(all.size() - first, kPrefetchGroup)));
  }
}

// Walks the keys down together, a level at a time, so that their misses overlap.
void TreeReader::prefetch_group(const Root& root, std::span<Lookup> group) {
  for (Lookup& lookup : group) lookup.reached.ref = root.page;
  for (size_t level = 0; level < root.height; ++level) {
    for (Lookup& lookup : group) {
      Sighting& page = lookup.reached;
      page.frame = page.ref ? pool_.fetch(page.ref) : nullptr;
      if (page.frame != nullptr && level + 2 >= root.height) Node(page.frame->page).prefetch();
    }
    for (Lookup& lookup : group) {
      if (!lookup.reached.holds()) {
        lookup.reached = {};
      } else if (const Node node(lookup.reached.frame->page); level + 1 < root.height) {
        lookup.reached = {node.child(node.branch_for(lookup.key))};
      } else {
        node.prefetch_cell(std::min(node.estimate(lookup.key), node.count() - 1));
      }
    }
  }
}

std::optional<Value> TreeReader::get(const Root& root, const Lookup& lookup) {
  if (!lookup.reached.holds()) return get(root, lookup.key);
  const Node leaf(lookup.reached.frame->page);
  const Node::Place place = leaf.find(lookup.key);
  return place.found ? values_.load(view(leaf.payload(place.position))) : Value{};
}

}  // namespace ikada::storage
