#include "storage/tree_reader.h"

namespace ikada::storage {
namespace {

// A node's header and prefix, and all the slots of a leaf with small values.
constexpr size_t kFirstLines = 6;

}  // namespace

bool TreeReader::descend(const Root& root, Bytes key, Path& path) {
  path.height = root.height;
  path.found = false;
  PageRef ref = root.page;
  for (size_t level = 0; level < root.height; ++level) {
    Frame* frame = pool_.fetch(ref);
    if (frame == nullptr) return false;
    const Node node(frame->page);
    const Node::Place place = node.find(key);
    if (level + 1 < root.height) {
      path.steps[level] = {frame, place.branch()};
      ref = node.child(place.branch());
    } else {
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

TreeReader::ScanEnd TreeReader::scan(const Root& root, const Range& range, const Visitor& visit) {
  if (root.height == 0) return ScanEnd::kExhausted;
  Path path;
  if (!descend(root, range.reverse ? range.end : range.begin, path)) return ScanEnd::kBlocked;
  while (true) {
    // The path points between two cells.
    const Node leaf = path.leaf().node();
    const PageRef leaf_ref = path.leaf().frame->ref;
    for (size_t gap = path.leaf().position; gap != (range.reverse ? 0 : leaf.count());) {
      const size_t position = range.reverse ? --gap : gap++;
      key_.assign(leaf.prefix()).append(leaf.suffix(position));
      if (range.reverse ? key_ < range.begin : key_ >= range.end) return ScanEnd::kExhausted;
      const Bytes payload = view(leaf.payload(position));
      const auto value =
          range.with_values ? values_.load(payload) : Value{Values::version_of(payload)};
      if (!value) {
        // The miss may have evicted the leaf.
        if (pool_.peek(leaf_ref) != nullptr) values_.read_ahead(leaf, position, range.reverse);
        return ScanEnd::kBlocked;
      }
      if (!visit(key_, *value)) return ScanEnd::kStopped;
    }
    if (const std::optional<ScanEnd> ended = next_leaf(path, range.reverse)) return *ended;
  }
}

// Moves to the near edge of the next leaf, or says why not.
std::optional<TreeReader::ScanEnd> TreeReader::next_leaf(Path& path, bool reverse) {
  const auto is_last = [&](const Path::Step& step) {
    return step.position == (reverse ? 0 : step.node().count());
  };
  size_t level = path.height - 1;
  while (level > 0 && is_last(path.steps[level - 1])) --level;
  if (level == 0) return ScanEnd::kExhausted;
  size_t& branch = path.steps[level - 1].position;
  branch = reverse ? branch - 1 : branch + 1;
  for (; level < path.height; ++level) {
    const Path::Step& parent = path.steps[level - 1];
    const PageRef ref = parent.node().child(parent.position);
    if (pool_.peek(ref) == nullptr) {
      read_ahead(parent.node(), parent.position, reverse);
      return ScanEnd::kBlocked;
    }
    Frame* frame = pool_.fetch(ref);
    path.steps[level] = {frame, reverse ? Node(frame->page).count() : 0};
  }
  return {};
}

void TreeReader::read_ahead(Node parent, size_t first_branch, bool reverse) {
  // Copied, since a miss may evict the parent.
  std::array<PageRef, kReadAheadPages> refs;
  const size_t count =
      std::min(refs.size(), 1 + (reverse ? first_branch : parent.count() - first_branch));
  for (size_t i = 0; i < count; ++i)
    refs[i] = parent.child(reverse ? first_branch - i : first_branch + i);
  for (size_t i = 0; i < count; ++i) pool_.fetch(refs[i]);
}

bool TreeReader::prefetch(const Root& root, KeyBatch& batch) {
  const std::span<Lookup> all = batch.lookups();
  if (all.size() <= 1 || root.height == 0) return true;
  // Even groups, since a small last one would have few misses to overlap.
  const size_t group_size = divide_up(all.size(), divide_up(all.size(), kPrefetchGroup));
  for (size_t first = 0; first < all.size(); first += group_size) {
    prefetch_group(root, all.subspan(first, std::min(all.size() - first, group_size)));
  }
  return std::ranges::none_of(all, [](const Lookup& lookup) { return !lookup.reached.ref; });
}

// Walks the keys down together. Each pass does one thing for all of them, so that none waits for
// the memory that its last step asked for.
void TreeReader::prefetch_group(const Root& root, std::span<Lookup> group) {
  const std::span<Node::Search> searches = std::span(searches_).first(group.size());
  for (Lookup& lookup : group) lookup.reached = {root.page};
  for (size_t above_leaves = root.height; above_leaves-- > 0;) {
    // The levels higher up are small enough to stay in the cache.
    const bool cold = above_leaves <= 1;
    if (cold) {
      for (const Lookup& lookup : group) pool_.prefetch_page(lookup.reached.ref, kFirstLines);
    }
    search_side_by_side(group);
    if (above_leaves == 0) break;
    if (cold) std::ranges::for_each(searches, &Node::Search::prefetch_child);
    for (size_t i = 0; i < group.size(); ++i) {
      Sighting& page = group[i].reached;
      if (page.ref) page.ref = Node(page.frame->page).child(searches[i].finish().branch());
      pool_.prefetch_bucket(page.ref);
    }
  }
  for (size_t i = 0; i < group.size(); ++i) {
    if (!group[i].reached.ref) continue;
    group[i].reached.position = searches[i].estimate();
    searches[i].prefetch_cell();
  }
}

// Leaves out, from here on, the keys whose page is not in memory.
void TreeReader::search_side_by_side(std::span<Lookup> group) {
  for (Lookup& lookup : group) {
    Sighting& page = lookup.reached;
    page.frame = page.ref ? pool_.fetch(page.ref) : nullptr;
  }
  size_t steps = 0;
  for (size_t i = 0; i < group.size(); ++i) {
    Sighting& page = group[i].reached;
    if (!page.holds()) page = {};
    searches_[i] = page.ref ? Node::Search(Node(page.frame->page), group[i].key) : Node::Search();
    steps = std::max(steps, searches_[i].steps_needed());
  }
  for (; steps > 0; --steps) {
    for (Node::Search& search : std::span(searches_).first(group.size())) search.step();
  }
}

std::optional<Value> TreeReader::get(const Root& root, const Lookup& lookup) {
  if (!lookup.reached.holds()) return get(root, lookup.key);
  const Node leaf(lookup.reached.frame->page);
  const Node::Place place = leaf.find(lookup.key, lookup.reached.position);
  return place.found ? values_.load(view(leaf.payload(place.position))) : Value{};
}

}  // namespace ikada::storage
