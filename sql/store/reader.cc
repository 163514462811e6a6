#include "sql/store/reader.h"

#include <algorithm>
#include <utility>

namespace ikada::sql {
namespace {

// Moving on reads them all again.
constexpr size_t kMaxRowsToReread = 16;
constexpr int kMaxRenewals = 3;

}  // namespace

bool Reader::try_read(absl::FunctionRef<void()> ask) {
  if (!snapshot_) snapshot_ = store_.snapshot(options_);
  Result schema;
  if (!schema_) store_.ask(*snapshot_, keys_.schema(), schema);
  ask();
  if (!store_.await_reads()) return false;
  if (schema_) return true;
  const std::optional<uint64_t> assumed = std::exchange(assumed_schema_, {});
  if (!schema.ok() && keys_.can_be_dropped())
    throw Error(state::kUndefinedDatabase, "the database has been dropped");
  schema_ = schema.version;
  if (assumed && assumed != schema_) serialization_failure("the catalog has changed");
  return true;
}

void Reader::read(absl::FunctionRef<void()> ask) {
  for (int renewals = 0; !try_read(ask); ++renewals) {
    if (renewals == kMaxRenewals) serialization_failure("no snapshot lasted long enough");
    renew();
  }
}

void Reader::renew() {
  snapshot_.reset();
  schema_.reset();
  renewed_ = true;
  // The check must follow the taking of the snapshot, so as to cover all the time up to it.
  if (!is_stale() && read_set_.complete() && try_read([] {})) {
    Txn check;
    read_set_.guard(check);
    if (read_set_.guards() == 0 || store_.apply(check).ok()) return;
  }
  serialization_failure("the snapshot is too old, and what was read from it may have changed");
}

Answers Reader::get(std::span<const std::string> keys) {
  Answers answers;
  read([&] { store_.ask(*snapshot_, keys, answers); });
  for (size_t i = 0; i < keys.size(); ++i) {
    if (answers[i]) read_set_.note_row(keys[i], answers[i]->version);
  }
  return answers;
}

Result Reader::get_newest(const std::string& key) {
  const bool cheap =
      schema_ && !read_set_.has_scans() && read_set_.rows().size() <= kMaxRowsToReread;
  std::optional<Result> answer = cheap ? get_by_moving_on(key) : std::nullopt;
  return std::move(answer ? *answer : *get({&key, 1}).front());
}

std::optional<Result> Reader::get_by_moving_on(const std::string& key) {
  std::vector<std::string> keys{keys_.schema()};
  std::vector<uint64_t> versions{*schema_};
  for (const auto& [earlier, version] : read_set_.rows()) {
    keys.push_back(earlier);
    versions.push_back(version);
  }
  keys.push_back(key);

  ReadSnapshot newer = store_.snapshot(options_);
  Answers answers;
  store_.ask(newer, keys, answers);
  if (!store_.await_reads() || !std::ranges::all_of(answers, &std::optional<Result>::has_value))
    return {};
  for (size_t i = 0; i < versions.size(); ++i) {
    if (answers[i]->version != versions[i]) return {};
  }
  snapshot_ = std::move(newer);
  read_set_.note_row(key, answers.back()->version);
  return std::move(answers.back());
}

Page Reader::first_page(const KeySpan& span, uint32_t limit) {
  return page_of(std::move(*first_pages({&span, 1}, limit).front()), span);
}

Answers Reader::first_pages(std::span<const KeySpan> spans, uint32_t limit) {
  Answers answers;
  read([&] { store_.ask(*snapshot_, spans, limit, answers); });
  return answers;
}

uint64_t Reader::schema_version() {
  if (!schema_) read([] {});
  return *schema_;
}

void Reader::check_assumption() {
  if (assumed_schema_) schema_version();
}

}  // namespace ikada::sql
