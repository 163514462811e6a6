#pragma once

// What a client sends in version 3.0 of PostgreSQL's protocol, under the names that its manual
// uses. A message refers to the bytes that it was parsed from. Bad bytes throw an Error.

#include <variant>
#include <vector>

#include "sql/error.h"
#include "sql/session.h"
#include "sql/wire/packing.h"

namespace ikada::sql::wire {

constexpr uint16_t kMajorVersion = 3;

// Lets a second connection cancel a session's statement.
struct BackendKey {
  uint32_t id = 0;
  uint32_t secret = 0;

  bool operator==(const BackendKey&) const = default;
};

struct SslRequest {};
struct GssRequest {};
struct CancelRequest {
  BackendKey key;
};
struct Startup {
  uint16_t minor_version = 0;
  std::vector<std::pair<Bytes, Bytes>> parameters;
};

// The first messages of a connection, which have a length but no type.
using Opening = std::variant<SslRequest, GssRequest, CancelRequest, Startup>;

Opening parse_opening(Bytes body);

struct SaslInitialResponse {
  Bytes mechanism;
  Bytes response;
};

SaslInitialResponse parse_sasl_initial_response(Bytes body);

// The settings in a startup message's `options`, such as "-c a=1 --b=two\ words".
std::vector<Setting> parse_options(Bytes text);

// Which of a row of values are binary: one answer for each, or one for all, or none for all text.
struct Formats {
  std::vector<bool> binary;

  bool fits(size_t values) const { return binary.size() <= 1 || binary.size() == values; }
  bool is_binary(size_t position) const {
    return !binary.empty() && binary[binary.size() == 1 ? 0 : position];
  }
};

enum class Target : char { kStatement = 'S', kPortal = 'P' };

struct Query {
  Bytes text;
};
struct Parse {
  Bytes name;
  Bytes text;
  std::vector<uint32_t> parameter_types;
};
struct Bind {
  Bytes portal;
  Bytes statement;
  Formats parameter_formats;  // fits the parameters
  std::vector<RawValue> parameters;
  Formats result_formats;
};
struct Describe {
  Target target;
  Bytes name;
};
struct Execute {
  Bytes portal;
  uint32_t max_rows = 0;  // 0 for all
};
struct Close {
  Target target;
  Bytes name;
};
struct Sync {};
struct Flush {};
struct FunctionCall {};
struct CopyData {
  Bytes bytes;
};
struct CopyDone {};
struct CopyFail {
  Bytes reason;
};
struct Terminate {};

using Request = std::variant<Query, Parse, Bind, Describe, Execute, Close, Sync, Flush,
                             FunctionCall, CopyData, CopyDone, CopyFail, Terminate>;

enum class RequestType : char {
  kQuery = 'Q',
  kParse = 'P',
  kBind = 'B',
  kDescribe = 'D',
  kExecute = 'E',
  kClose = 'C',
  kSync = 'S',
  kFlush = 'H',
  kFunctionCall = 'F',
  kCopyData = 'd',
  kCopyDone = 'c',
  kCopyFail = 'f',
  kTerminate = 'X',
  kSaslResponse = 'p',
};

[[noreturn]] inline void violation(const std::string& what) {
  throw Error(state::kProtocolViolation, what);
}

// Whether a client that has logged in may send it. Anything else means that the two sides no longer
// agree on where messages begin.
bool is_request(RequestType type);

// `type` must be a request's.
Request parse_request(RequestType type, Bytes body);

}  // namespace ikada::sql::wire
