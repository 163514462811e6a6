#include "client/errands.h"

namespace ikada::client {
namespace {

constexpr Duration kFirstBackoff = 250us;
constexpr unsigned kMaxDoublings = 7;

// Polls come with every answer. This is for when there is none, and a question must be repeated.
constexpr Duration kMaxPollInterval = 10ms;

}  // namespace

Instant Errand::now() const { return owner_.now_; }

void Errand::take(Result& into, const ResultView& result) {
  into = copy_of(result);
  if (--unanswered_ == 0 && std::exchange(awaits_answers_, false)) owner_.ready_.push_back(this);
}

Errand::Answers Errand::answers() {
  awaits_answers_ = unanswered_ > 0;
  return {.all_in = !awaits_answers_};
}

std::suspend_always Errand::next_poll() {
  owner_.polling_.push_back(this);
  return {};
}

// At random, so that rivals do not meet again at once.
std::suspend_always Errand::backoff(unsigned attempt) {
  const Duration longest = kFirstBackoff * (1 << std::min(attempt, kMaxDoublings));
  owner_.sleeping_.emplace(now() + owner_.random_.between(longest / 4, longest), this);
  return {};
}

void Errands::resume(Errand& errand) {
  if (!errand.task_.resume()) return;
  if (!errand.late()) report(errand);
  late_.erase(errand.place_);
}

void Errands::report(Errand& errand) {
  late_.splice(late_.end(), timely_, errand.place_);
  std::exchange(errand.done_, nullptr)(view_of(errand.outcome));
}

void Errands::tick(Instant now) {
  now_ = now;
  ready_.insert(ready_.end(), polling_.begin(), polling_.end());
  polling_.clear();
  for (; !sleeping_.empty() && sleeping_.begin()->first <= now;
       sleeping_.erase(sleeping_.begin())) {
    ready_.push_back(sleeping_.begin()->second);
  }
  while (!ready_.empty()) {
    resuming_.clear();
    resuming_.swap(ready_);
    for (Errand* errand : resuming_) resume(*errand);
  }
  // Last, so that one whose requests have just run out of time can say why.
  while (!timely_.empty() && timely_.front().deadline_ <= now) report(timely_.front());
}

Instant Errands::deadline() const {
  if (!ready_.empty()) return now_;
  return std::min({timely_.empty() ? kNever : timely_.front().deadline_,
                   sleeping_.empty() ? kNever : sleeping_.begin()->first,
                   polling_.empty() ? kNever : now_ + kMaxPollInterval});
}

}  // namespace ikada::client
