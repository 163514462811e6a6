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

// A read's timeout runs while it waits behind the others, and nothing tells its size beforehand. So
// reads go in waves, each as large as the values of the last allow.
constexpr size_t kFirstWaveKeys = 128;
constexpr size_t kWaveGrowth = 16;
constexpr size_t kWaveBytes = 4 * ikada::kMaxValueBytes;

std::string_view take_first(ikada_strings& strings) {
  const std::string_view first(strings.data, *strings.sizes++);
  strings.data += first.size();
  return first;
}

// Runs `count` operations, each begun by `start`, and appends an item for each answer up to the
// first failure, which it returns.
Result run_many(ikada::Client& client, size_t count, ikada_result& result, auto start) {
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
  return end.result;
}

Result get_many(ikada::Client& client, size_t count, ikada_strings keys, ikada::ReadOptions options,
                ikada_result& result) {
  for (size_t wave = kFirstWaveKeys; result.items.size() < count;) {
    const size_t first = result.items.size();
    const size_t bytes_before = result.bytes.size();
    ikada_strings next = keys;
    Result end = run_many(client, std::min(wave, count - first), result,
                          [&](Pipeline& pipeline, size_t number) {
                            return pipeline.get(number, take_first(next), options);
                          });
    const size_t answered = result.items.size() - first;
    // A wave that ran out of time while answers came was too large, and the rest is asked again.
    if (answered == 0 || (!end.ok() && end.status != ikada::Status::kUnavailable)) return end;
    for (size_t n = 0; n < answered; ++n) take_first(keys);
    const size_t mean_bytes = (result.bytes.size() - bytes_before) / answered;
    wave = std::min(end.ok() ? kWaveGrowth * wave : kFirstWaveKeys,
                    kWaveBytes / std::max<size_t>(mean_bytes, 1));
  }
  return {};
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
    const auto put = [&](Pipeline& pipeline, size_t number) {
      return pipeline.put(number, take_first(keys), take_first(values));
    };
    return result->conclude(run_many(client->client, count, *result, put));
  });
}

ikada_status ikada_get_many(ikada_client* client, size_t count, ikada_strings keys,
                            ikada_read_options options, ikada_result* result) {
  return answer(result, IKADA_UNAVAILABLE, [&] {
    return result->conclude(get_many(client->client, count, keys, read_options(options), *result));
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
