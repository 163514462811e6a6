#include "client/pager.h"

namespace ikada::client {

Pager::Pager(const KeyRange& range, ScanOptions options, Draft* draft)
    : draft_(draft),
      rows_left_(options.limit),
      unfetched_{range.begin, std::string(protocol::bounded(range.end)), options.reverse},
      unseen_(unfetched_),
      page_rows_(static_cast<uint32_t>(std::min<uint64_t>(options.limit, UINT32_MAX))) {}

protocol::Scan Pager::next_scan() const {
  return {unfetched_.begin, unfetched_.end, page_rows_, unfetched_.reverse};
}

void Pager::take(Result page) {
  KeyRange covered{unfetched_.begin, unfetched_.end};
  page_ = std::move(page.rows);
  position_ = 0;
  if (page.more) {
    unfetched_.pass(page_.back().key);
    if (page_.back().version == 0) page_.pop_back();  // it only marked how far the scan had got
    if (unfetched_.reverse) {
      covered.begin = unfetched_.end;
    } else {
      covered.end = unfetched_.begin;
    }
  }
  // An end that has shrunk to nothing would otherwise mean "no bound".
  more_ = page.more && !unfetched_.empty();
  // A limit can take several pages if the transaction has deleted the rows that they hold.
  if (page_.size() == page_rows_)
    page_rows_ = page_rows_ > UINT32_MAX / 2 ? UINT32_MAX : 2 * page_rows_;
  if (draft_ != nullptr) draft_->note_scan(covered, page_);
}

// The first of the transaction's own rows, if one comes no later than `stored`.
const KeyValue* Pager::next_own(const KeyValue* stored) {
  if (draft_ == nullptr) return nullptr;
  const protocol::WriteSet::Keys& keys = draft_->writes().keys();
  const auto as_probe = [](Bytes key) { return key; };
  for (auto own = keys.end(); (own = unseen_.first_in(keys, as_probe)) != keys.end();) {
    if (stored != nullptr && unseen_.comes_before(stored->key, own->first)) break;
    unseen_.pass(own->first);
    if (!own->second) continue;
    own_ = {std::string(own->first), std::string(*own->second)};
    return &own_;
  }
  return nullptr;
}

const KeyValue* Pager::next() {
  while (rows_left_ > 0 && !needs_page()) {
    const KeyValue* stored = position_ < page_.size() ? &page_[position_] : nullptr;
    if (const KeyValue* own = next_own(stored)) return --rows_left_, own;
    if (stored == nullptr) break;
    ++position_;
    if (draft_ == nullptr) return --rows_left_, stored;
    unseen_.pass(stored->key);
    if (!draft_->writes().find(stored->key)) return --rows_left_, stored;
  }
  return nullptr;
}

}  // namespace ikada::client
