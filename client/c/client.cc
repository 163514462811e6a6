// Clients, their single and bulk calls, and cursors.

#include "base/limits.h"
#include "client/c/handles.h"
#include "client/key_ranges.h"
#include "client/pipeline.h"

using ikada::Result;
using ikada::ResultView;
using ikada::client::Pipeline;
using namespace ikada::c;

namespace {

// A cursor gives no more rows at once after this many bytes.
constexpr size_t kCursorBytes = ikada::kMiB;

std::string_view take_first(ikada_strings& strings) {
  const std::string_view first(strings.data, *strings.sizes++);
  strings.data += first.size();
  return first;
}

// Runs `count` operations, each begun by `start`, and makes an item of each answer.
ikada_status run_many(ikada::Client& client, size_t count, ikada_result& result, auto start) {
  std::vector<ikada::BasicStep<std::string>> answers(count);
  std::atomic<bool> all_kept = true;
  Pipeline pipeline(client, [&](uint64_t number, const ResultView& view) {
    const auto keep = [&] { answers[number] = {view.ok(), view.version, std::string(view.value)}; };
    if (!completes(keep)) all_kept = false;
  });
  for (size_t number = 0; number < count; ++number) {
    if (!start(pipeline, number)) break;
  }
  const Pipeline::Stop end = pipeline.drain().value_or(Pipeline::Stop{count, {}});
  if (!all_kept) throw std::bad_alloc();

  answers.resize(end.number);
  for (const auto& kept : answers) {
    result.append({{}, bytes_in(kept.value), kept.version, 0, kept.found});
  }
  return result.conclude(end.result);
}

}  // namespace

ikada::KeyRange ikada::c::key_range(ikada_range range) {
  const KeyRange bounds{std::string(view(range.begin)), std::string(view(range.end))};
  return client::within_prefix(bounds, view(range.prefix));
}

ikada_status ikada_connect(const char* path, uint32_t timeout_ms, ikada_client** client,
                           ikada_result* result) {
  *client = nullptr;
  return answer(result, IKADA_REFUSED, [&] {
    auto settings = ikada::ClientSettings::from_file(path);
    if (timeout_ms != 0) settings.timeout = std::chrono::milliseconds(timeout_ms);
    *client = new ikada_client{ikada::Client(settings)};
    return IKADA_OK;
  });
}

void ikada_client_free(ikada_client* client) { delete client; }

ikada_status ikada_get(ikada_client* client, ikada_bytes key, ikada_read_options options,
                       ikada_result* result) {
  return answer(result, IKADA_UNAVAILABLE, [&] {
    return result->conclude_with_item(client->client.get(view(key), read_options(options)));
  });
}

ikada_status ikada_put(ikada_client* client, ikada_bytes key, ikada_bytes value, ikada_bytes id,
                       ikada_result* result) {
  return answer(result, IKADA_UNKNOWN, [&] {
    return result->conclude(client->client.put(view(key), view(value), {.id = view(id)}));
  });
}

ikada_status ikada_del(ikada_client* client, ikada_bytes key, ikada_bytes id,
                       ikada_result* result) {
  return answer(result, IKADA_UNKNOWN,
                [&] { return result->conclude(client->client.del(view(key), {.id = view(id)})); });
}

ikada_status ikada_add(ikada_client* client, ikada_bytes key, int64_t amount, ikada_bytes id,
                       ikada_result* result) {
  return answer(result, IKADA_UNKNOWN, [&] {
    return result->conclude_with_item(client->client.add(view(key), amount, {.id = view(id)}));
  });
}

ikada_status ikada_put_many(ikada_client* client, size_t count, ikada_strings keys,
                            ikada_strings values, ikada_result* result) {
  return answer(result, IKADA_UNKNOWN, [&] {
    return run_many(client->client, count, *result, [&](Pipeline& pipeline, size_t number) {
      return pipeline.put(number, take_first(keys), take_first(values));
    });
  });
}

ikada_status ikada_get_many(ikada_client* client, size_t count, ikada_strings keys,
                            ikada_read_options options, ikada_result* result) {
  return answer(result, IKADA_UNAVAILABLE, [&] {
    return run_many(client->client, count, *result, [&](Pipeline& pipeline, size_t number) {
      return pipeline.get(number, take_first(keys), read_options(options));
    });
  });
}

ikada_cursor* ikada_scan(ikada_client* client, ikada_range range, uint64_t limit, bool reverse,
                         ikada_read_options options) {
  return new_handle<ikada_cursor>([&] {
    return client->client.cursor(key_range(range), {limit, reverse}, read_options(options));
  });
}

void ikada_cursor_free(ikada_cursor* cursor) { delete cursor; }

ikada_status ikada_cursor_next(ikada_cursor* cursor, size_t max_rows, ikada_result* result) {
  if (max_rows == 0) return result->fail(IKADA_REFUSED, "max_rows must be at least 1");
  return answer(result, IKADA_UNAVAILABLE, [&] {
    while (result->items.size() < max_rows && result->bytes.size() < kCursorBytes) {
      const ikada::KeyValue* row = cursor->cursor.next();
      if (row == nullptr) break;
      result->append({bytes_in(row->key), bytes_in(row->value), row->version, 0, true});
    }
    // The rows that came before a failure are good, so the failure waits for the next call.
    return result->conclude(result->items.empty() ? cursor->cursor.result() : Result{});
  });
}
