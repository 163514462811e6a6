#include "storage/tree.h"

namespace ikada::storage {
namespace {

// Far enough apart that a merged node does not split again at once.
constexpr size_t kUnderfullBytes = kPageBytes / 4;
constexpr size_t kMaxMergedBytes = kPageBytes * 3 / 4;

}  // namespace

bool Tree::prepare(Bytes key, size_t value_pages) {
  // At worst every level is copied and split, under a new root.
  return pool_.reserve(2 * root_.height + 1 + value_pages) && reader_.descend(root_, key, path_) &&
         (!path_.found || values_.prepare_release(view(path_.payload())));
}

Node Tree::make_mutable(size_t level) {
  Path::Step& step = path_.steps[level];
  if (!pool_.is_mutable(*step.frame)) {
    step.frame = &pool_.make_mutable(*step.frame);
    if (level == 0) {
      root_.page = step.frame->ref;
    } else {
      make_mutable(level - 1).set_child(path_.steps[level - 1].position, step.frame->ref);
    }
  }
  return step.node();
}

// A mutable leaf is part of the live tree. So a key that is in it, or between two that are, belongs
// there, and a change that stays within the leaf needs no path.
bool Tree::put_in_place(Bytes key, Value value, const Sighting& guess) {
  if (!guess.holds() || !pool_.is_mutable(*guess.frame)) return false;
  Node leaf(guess.frame->page);
  const Node::Place place = leaf.find(key, guess.position);
  if (place.found) return Values::overwrite(leaf.payload(place.position), value);
  const bool inserted = place.position > 0 && place.position < leaf.count() &&
                        Values::pages_needed(key.size(), value.bytes.size()) == 0 &&
                        leaf.insert(place.position, key, values_.store(key.size(), value));
  if (inserted) ++root_.keys;
  return inserted;
}

bool Tree::put(Bytes key, Value value, const Sighting& guess) {
  IKADA_ASSERT(key.size() <= kMaxTreeKeyBytes && value.exists());
  if (put_in_place(key, value, guess)) return true;
  if (!prepare(key, Values::pages_needed(key.size(), value.bytes.size()))) return false;
  if (root_.height == 0) grow(PageKind::kLeaf);
  const size_t level = root_.height - 1;
  const size_t position = path_.leaf().position;
  Node leaf = make_mutable(level);
  const Bytes payload = values_.store(key.size(), value);
  if (path_.found) {
    const MutableBytes old = leaf.payload(position);
    values_.release(view(old));
    if (old.size() == payload.size()) return copy_bytes(old.data(), payload), true;
    leaf.erase(position);
  } else {
    ++root_.keys;
  }
  insert(level, position, key, payload);
  return true;
}

// Adds a root above the old one, which becomes its only child.
void Tree::grow(PageKind kind) {
  IKADA_ASSERT(root_.height < Path::kMaxHeight);
  Frame& frame = pool_.create(kind);
  Node(frame.page).reset({}, root_.page);
  root_.page = frame.ref;
  path_.height = ++root_.height;
  std::shift_right(path_.steps.begin(), path_.steps.begin() + root_.height, 1);
  path_.steps[0] = {&frame, 0};
}

void Tree::insert(size_t level, size_t position, Bytes key, Bytes payload) {
  Node node = make_mutable(level);
  if (node.insert(position, key, payload)) return;
  prefetch(path_.steps[level].frame->page, kPageBytes / kCacheLineBytes);
  cells_.clear();
  cells_.add(node, 0, position);
  cells_.add(key, payload);
  cells_.add(node, position, node.count());
  if (cells_.bytes_needed(0, cells_.size()) <= kPageBytes) {
    cells_.build(node, 0, cells_.size(), node.child(0));
  } else {
    split(level, position == node.count());
  }
}

// Shares `cells_` between the node and a new right sibling.
void Tree::split(size_t level, bool appending) {
  const Node left = path_.steps[level].node();
  const bool leaf = left.is_leaf();
  const size_t point = cells_.split_point(leaf, appending);
  const Frame& right = pool_.create(leaf ? PageKind::kLeaf : PageKind::kInner);
  cells_.build(left, 0, point, left.child(0));
  if (leaf) {
    cells_.build(Node(right.page), point, cells_.size(), {});
    separator_ = cells_.separator_before(point);
  } else {
    const auto first_child = load<PageRef>(cells_.payload(point).begin());
    cells_.build(Node(right.page), point + 1, cells_.size(), first_child);
    separator_ = cells_.key(point);
  }
  if (level == 0) {
    grow(PageKind::kInner);
    level = 1;
  }
  insert(level - 1, path_.steps[level - 1].position, separator_, bytes_of(right.ref));
}

std::optional<bool> Tree::erase(Bytes key) {
  if (!prepare(key, 0)) return {};
  if (!path_.found) return false;
  if (!prepare_merge()) return {};
  Node leaf = make_mutable(root_.height - 1);
  values_.release(view(path_.payload()));
  leaf.erase(path_.leaf().position);
  --root_.keys;
  rebalance(root_.height - 1);
  shrink();
  return true;
}

std::optional<size_t> Tree::sibling_branch(size_t level) const {
  if (level == 0 || path_.steps[level - 1].node().count() == 0) return {};
  const size_t branch = path_.steps[level - 1].position;
  return branch == 0 ? 1 : branch - 1;
}

// A sparse leaf waits for its sibling. Inner nodes merge only when theirs happens to be in memory.
bool Tree::prepare_merge() {
  const size_t level = root_.height - 1;
  const std::optional<size_t> sibling = sibling_branch(level);
  const size_t bytes_left = path_.leaf().node().used_bytes() - path_.payload().size();
  return !sibling || bytes_left >= kUnderfullBytes ||
         pool_.fetch(path_.steps[level - 1].node().child(*sibling)) != nullptr;
}

void Tree::rebalance(size_t level) {
  const Node node = path_.steps[level].node();
  if (node.is_leaf() && node.count() == 0) return unlink(level);
  if (node.used_bytes() < kUnderfullBytes && merge(level)) rebalance(level - 1);
}

// Removes a node that holds nothing, and each ancestor that held nothing else.
void Tree::unlink(size_t level) {
  pool_.free(path_.steps[level].frame->ref);
  if (level == 0) return abandon();
  if (!sibling_branch(level)) return unlink(level - 1);
  Node parent = make_mutable(level - 1);
  const size_t branch = path_.steps[level - 1].position;
  if (branch == 0) parent.set_child(0, parent.child(1));
  parent.erase(branch == 0 ? 0 : branch - 1);
  rebalance(level - 1);
}

// Takes in a sibling's cells, if they fit.
bool Tree::merge(size_t level) {
  const std::optional<size_t> sibling = sibling_branch(level);
  if (!sibling) return false;
  const Path::Step& above = path_.steps[level - 1];
  const Frame* other = pool_.peek(above.node().child(*sibling));
  if (other == nullptr) return false;

  const Path::Step& own = path_.steps[level];
  const size_t left_branch = std::min(*sibling, above.position);
  const Node left = left_branch == *sibling ? Node(other->page) : own.node();
  const Node right = left_branch == *sibling ? own.node() : Node(other->page);
  if (left.used_bytes() + right.used_bytes() > kPageBytes) return false;
  cells_.clear();
  cells_.add(left, 0, left.count());
  if (!left.is_leaf()) {
    separator_.assign(above.node().prefix()).append(above.node().suffix(left_branch));
    cells_.add(separator_, bytes_of(right.child(0)));
  }
  cells_.add(right, 0, right.count());
  if (cells_.bytes_needed(0, cells_.size()) > kMaxMergedBytes) return false;

  cells_.build(own.node(), 0, cells_.size(), left.child(0));
  pool_.free(other->ref);
  Node parent = make_mutable(level - 1);
  parent.set_child(left_branch, own.frame->ref);
  parent.erase(left_branch);
  return true;
}

// Removes roots that have only one child.
void Tree::shrink() {
  for (; root_.height > 1; --root_.height) {
    const Frame* top = pool_.peek(root_.page);
    if (top == nullptr || Node(top->page).count() > 0) return;
    pool_.free(std::exchange(root_.page, Node(top->page).child(0)));
  }
}

}  // namespace ikada::storage
