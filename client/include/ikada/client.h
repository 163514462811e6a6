#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace ikada {

// The settings cannot be read or used. what() names the cause.
class SettingsError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct ClientSettings {
  uint64_t cluster = 0;
  std::vector<std::string> nodes;  // each IP:PORT; the client learns the others from any of them
  size_t mtu = 1500;
  std::chrono::nanoseconds timeout = std::chrono::seconds(5);  // for each operation
  uint32_t keyspace = 0;
  bool batch = true;  // false sends each operation in a datagram of its own

  // Reads a client.toml. Throws SettingsError.
  static ClientSettings from_file(const std::string& path);
};

enum class Status : uint8_t {
  kOk,           // it happened
  kNotFound,     // there is no such key
  kRefused,      // it did not happen, and would not if tried again
  kUnavailable,  // it did not happen
  kUnknown,      // a write that may have happened, or may yet
};

template <class Text>
struct BasicRow {
  Text key;
  Text value;
  uint64_t version = 0;
};

template <class Text>
struct BasicResult {
  Status status = Status::kOk;
  std::string_view reason;  // for people, unless kOk; valid for the life of the program
  uint64_t version = 0;     // of the write that was made, or that set the value that was read
  Text value;               // from get
  int64_t sum = 0;          // from add
  std::vector<BasicRow<Text>> rows;  // from scan, in key order
  bool more = false;                 // from scan: the range may go on after the last row

  bool ok() const { return status == Status::kOk; }
};

using Result = BasicResult<std::string>;

// A result whose text is valid only until the callback returns.
using ResultView = BasicResult<std::string_view>;
using Callback = std::function<void(const ResultView&)>;

struct ReadOptions {
  bool stale = false;  // answer from what the replica has now, even without a majority
  uint32_t from = 0;   // the id of the node that answers, or 0 to let the client choose

  bool operator==(const ReadOptions&) const = default;
};

// The keys from `begin` up to but not including `end`. An empty `end` sets no bound.
struct KeyRange {
  std::string begin;
  std::string end;

  static KeyRange with_prefix(std::string_view prefix);

  // Narrows the range to what follows `key`, which is how a scan gets its next page.
  void resume_after(std::string_view key) { begin = std::string(key) + '\0'; }
};

// A connection to one cluster, for one thread at a time. Each operation takes effect at most once
// and ends by its timeout. One client's writes take effect in the order submitted.
class Client {
 public:
  // Sends nothing yet. Throws SettingsError.
  explicit Client(const ClientSettings& settings);
  Client(Client&&) noexcept;
  Client& operator=(Client&&) noexcept;
  ~Client();

  // These block, and may not be called from a callback.
  Result put(std::string_view key, std::string_view value);
  Result del(std::string_view key);
  Result add(std::string_view key, int64_t amount);
  Result get(std::string_view key, ReadOptions options = {});

  // One page of at most `limit` rows. Each page is a consistent read of its own.
  Result scan(const KeyRange& range, uint32_t limit, ReadOptions options = {});

  // These queue the operation, and poll() later calls `done` once. An operation past a limit is
  // refused by calling `done` at once. They return false, having done nothing, while the client's
  // queue is full: poll, then try again.
  [[nodiscard]] bool put(std::string_view key, std::string_view value, Callback done);
  [[nodiscard]] bool del(std::string_view key, Callback done);
  [[nodiscard]] bool add(std::string_view key, int64_t amount, Callback done);
  [[nodiscard]] bool get(std::string_view key, ReadOptions options, Callback done);
  [[nodiscard]] bool scan(const KeyRange& range, uint32_t limit, ReadOptions options,
                          Callback done);

  // Sends what is queued, waits up to `patience` for news, and runs the callbacks that are due.
  void poll(std::chrono::nanoseconds patience = {});

  // For an event loop: call flush() after queueing, and poll() when the descriptor is readable or
  // the deadline has come.
  void flush();
  int descriptor() const;
  std::chrono::steady_clock::time_point deadline() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace ikada
