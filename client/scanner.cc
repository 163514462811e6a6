#include "client/scanner.h"

#include "client/fences.h"

namespace ikada::client {
namespace {

// With the backoff between them, about 100 ms. A lock that lasts longer has lost its client, and
// writers need not wait behind the fence while the cluster settles it.
constexpr unsigned kMaxTriesBehindFence = 10;

constexpr std::string_view kChosenNodeIsSilent =
    "the chosen node did not answer in time, or does not hold every shard of the range";

bool any_in_doubt(const Snapshot& snapshot) {
  return std::ranges::any_of(snapshot.pins, [](const auto& pin) { return pin.second.in_doubt; });
}

}  // namespace

// Opens a snapshot on each shard of a range, and closes it again unless it is taken.
class Scanner::Pinning {
 public:
  Pinning(Scanner& owner, Errand& errand, const OwnedScan& scan, ReadOptions options)
      : owner_(owner), errand_(errand), scan_(scan), options_(options) {
    scan_.limit = 1;
  }

  void ask() {
    drop();
    pages_.emplace(errand_, owner_.shards_, scan_).ask({options_, &snapshot_});
  }

  const Result* failure() const { return pages_->failure(); }
  bool clear_of_locks() const { return failure() == nullptr && !any_in_doubt(snapshot_); }

  void drop() { owner_.shards_.unpin(std::exchange(snapshot_, owner_.new_snapshot())); }

  void hand_to(Snapshot& into) {
    if (errand_.late()) return drop();
    into = std::move(snapshot_);
    into.is_cut = true;
    errand_.outcome = {};
  }

 private:
  Scanner& owner_;
  Errand& errand_;
  OwnedScan scan_;
  ReadOptions options_;
  Snapshot snapshot_;
  std::optional<Pages> pages_;
};

Task Scanner::page(Errand& errand, OwnedScan scan, Source source) {
  Pages pages(errand, shards_, std::move(scan));
  pages.ask(source);
  co_await errand.answers();
  errand.outcome = pages.failure() != nullptr ? *pages.failure() : pages.merge();
}

Task Scanner::strict_page(Errand& errand, OwnedScan scan, ReadOptions options) {
  Snapshot doubts;
  Pages pages(errand, shards_, scan);
  pages.ask({options, &doubts});
  co_await errand.answers();
  if (pages.failure() != nullptr) co_return void(errand.outcome = *pages.failure());
  Result merged = pages.merge();
  if (doubts.is_one_moment()) co_return void(errand.outcome = std::move(merged));

  doubts.pins.clear();
  pages.ask_again({options, &doubts}, merged);
  co_await errand.answers();
  if (pages.failure() == nullptr && !any_in_doubt(doubts) && pages.agree_with(merged)) {
    co_return void(errand.outcome = std::move(merged));
  }
  if (errand.late()) co_return;

  Snapshot snapshot;
  errand.outcome.reason = Errand::kLocked;
  errand.ask(merged, [&](Callback& keep) {
    errands_.start(std::move(keep), errand.now(),
                   [&](Errand& inner) { return cut(inner, scan, options, snapshot); });
    return true;
  });
  co_await errand.answers();
  for (bool empty = true; merged.ok() && empty && !errand.late();) {
    Pages pinned(errand, shards_, scan);
    pinned.ask({options, &snapshot});
    co_await errand.answers();
    merged = pinned.failure() != nullptr ? *pinned.failure() : pinned.merge();
    if (merged.more && merged.rows.back().version == 0) {
      scan.span.pass(merged.rows.back().key);
      merged.rows.pop_back();
    }
    empty = merged.more && merged.rows.empty();
  }
  shards_.unpin(snapshot);
  errand.outcome = std::move(merged);
}

Task Scanner::cut(Errand& errand, OwnedScan scan, ReadOptions options, Snapshot& into) {
  for (Router& first = shards_[{}].router; !shards_.count_is_known();) {
    errand.outcome.reason = timeout_reason(first);
    if (errand.late()) co_return;
    first.search(errand.now());
    co_await errand.next_poll();
  }
  errand.outcome.reason = options.from != 0 ? kChosenNodeIsSilent : Errand::kSilence;
  if (shards_.count() == 1 || options.stale) co_return void(errand.outcome = {});

  const std::vector<ShardId> spanned = shards_.spanning(scan.span.begin, scan.span.end);
  Pinning pinning(*this, errand, scan, options);
  for (unsigned attempts = 0; !errand.late(); ++attempts) {
    // First without a fence, which would hold up the other shards' writers if one shard is down.
    pinning.ask();
    co_await errand.answers();
    if (spanned.size() == 1 && pinning.clear_of_locks()) co_return pinning.hand_to(into);
    if (pinning.failure() != nullptr) {
      errand.outcome = *pinning.failure();
      break;
    }

    errand.outcome.reason = Errand::kLocked;
    Fences fences(shards_, spanned, {random_.next(), 0, false, scan.span.begin, scan.span.end});
    fences.raise(errand);
    co_await errand.answers();
    bool clear = false;
    for (unsigned tries = 0; fences.raised() && !clear && tries < kMaxTriesBehindFence; ++tries) {
      if (tries > 0) co_await errand.backoff(tries - 1);
      pinning.ask();
      co_await errand.answers();
      clear = pinning.clear_of_locks();
      if (errand.late()) break;
    }
    fences.release(errand);
    co_await errand.answers();
    if (clear && fences.held_throughout()) co_return pinning.hand_to(into);
    co_await errand.backoff(attempts + 2);
  }
  pinning.drop();
}

}  // namespace ikada::client
