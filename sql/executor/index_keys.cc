#include "sql/executor/index_keys.h"

#include "sql/executor/table.h"
#include "sql/types/encoding.h"

namespace ikada::sql {
namespace {

// With more, a scan may well be faster, and counts as one key that was read.
constexpr size_t kMaxLookupsFromSubquery = 10'000;

// No key is longer than the limit, so a bound can be cut down to it.
std::string cut_short(std::string bound) {
  if (bound.size() > kMaxKeyBytes) bound.replace(kMaxKeyBytes, std::string::npos, 1, '\0');
  return bound;
}

// False for a null, which matches nothing.
bool extend(std::string& key, const Value& value) {
  append_key(key, value);
  return !is_null(value);
}

}  // namespace

Prefixes prefixes_for(const Step& step, Execution& execution, Reservation& memory) {
  const IndexPath& path = *step.path;
  std::string prefix = prefix_of(execution.transaction.keys(), *step.item->table(), path.index);
  for (const Expr* value : path.equal) {
    if (!extend(prefix, evaluate(*value, execution))) return {};
  }
  const auto* among =
      path.among != nullptr ? &evaluate_once(*path.among, execution).values : nullptr;
  if (among != nullptr && among->size() > kMaxLookupsFromSubquery) among = nullptr;
  if (path.one_of.empty() && among == nullptr)
    return {{std::move(prefix)}, path.finds_single_rows()};

  absl::btree_set<std::string> keys;
  const auto add = [&](const Value& value) {
    execution.pacer.breathe();
    std::string key = prefix;
    if (extend(key, value) && keys.insert(key).second) memory.add(2 * key.size());
  };
  for (const Expr* value : path.one_of) add(evaluate(*value, execution));
  if (among != nullptr) std::ranges::for_each(*among, add);
  Prefixes prefixes{{keys.begin(), keys.end()}, path.index->is_unique_in(path.equal.size() + 1)};
  if (path.reverse) std::ranges::reverse(prefixes.keys);
  return prefixes;
}

KeySpan span_within(const std::string& prefix, const IndexPath& path, Execution& execution) {
  const auto [lower, upper] = std::tie(path.lower, path.upper);
  std::string begin = prefix;
  std::string end = prefix;
  if ((lower.value != nullptr && !extend(begin, evaluate(*lower.value, execution))) ||
      (upper.value != nullptr && !extend(end, evaluate(*upper.value, execution))))
    return {prefix, prefix};
  if (lower.value != nullptr && !lower.inclusive) begin += kAboveAllMarks;
  if (upper.value == nullptr) end += lower.value != nullptr ? kNullMark : kAboveAllMarks;
  if (upper.inclusive) end += kAboveAllMarks;
  return {cut_short(std::move(begin)), cut_short(std::move(end)), path.reverse};
}

}  // namespace ikada::sql
