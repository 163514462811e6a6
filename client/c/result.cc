#include "client/c/handles.h"

using ikada::Status;
using namespace ikada::c;

static_assert(IKADA_OK == static_cast<int>(Status::kOk) &&
              IKADA_NOT_FOUND == static_cast<int>(Status::kNotFound) &&
              IKADA_CONFLICT == static_cast<int>(Status::kConflict) &&
              IKADA_REFUSED == static_cast<int>(Status::kRefused) &&
              IKADA_UNAVAILABLE == static_cast<int>(Status::kUnavailable) &&
              IKADA_UNKNOWN == static_cast<int>(Status::kUnknown));

void ikada_result::reset() noexcept {
  set_reason("");
  version = 0;
  items.clear();
  bytes.clear();
}

void ikada_result::append(ikada_item item) {
  bytes.append(view(item.key)).append(view(item.value));
  items.push_back(item);
}

ikada_status ikada_result::conclude(const ikada::Result& outcome) noexcept {
  // Only now has `bytes` stopped moving.
  const char* next = bytes.data();
  for (ikada_item& item : items) {
    item.key.data = next;
    item.value.data = next + item.key.size;
    next = item.value.data + item.value.size;
  }
  set_reason(outcome.reason);
  version = outcome.version;
  return static_cast<ikada_status>(outcome.status);
}

ikada_status ikada_result::conclude_with_item(const ikada::Result& outcome) {
  if (outcome.ok()) append({{}, bytes_in(outcome.value), outcome.version, outcome.sum, true});
  return conclude(outcome);
}

ikada_status ikada_result::fail(ikada_status status, std::string_view why) noexcept {
  reset();
  set_reason(why);
  return status;
}

void ikada_result::set_reason(std::string_view why) noexcept {
  reason[why.copy(reason.data(), reason.size() - 1)] = '\0';
}

ikada_result* ikada_result_new() { return new (std::nothrow) ikada_result; }
void ikada_result_free(ikada_result* result) { delete result; }
const char* ikada_result_reason(const ikada_result* result) { return result->reason.data(); }
uint64_t ikada_result_version(const ikada_result* result) { return result->version; }
size_t ikada_result_count(const ikada_result* result) { return result->items.size(); }
const ikada_item* ikada_result_items(const ikada_result* result) { return result->items.data(); }
ikada_bytes ikada_result_bytes(const ikada_result* result) { return bytes_in(result->bytes); }
