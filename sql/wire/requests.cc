#include "sql/wire/requests.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <utility>

#include "base/assert.h"
#include "sql/types/characters.h"

namespace ikada::sql::wire {
namespace {

// What stands in place of a version in the other openings.
constexpr uint16_t kSpecialMajor = 1234;
constexpr uint16_t kCancelMinor = 5678;
constexpr uint16_t kSslMinor = 5679;
constexpr uint16_t kGssMinor = 5680;

// The message that was read, if it took up exactly the bytes that there were.
template <class T>
T whole(const Reader& in, T message) {
  if (!in.ok() || !in.rest().empty()) violation("invalid message format");
  return message;
}

// A count and that many items.
template <class Read>
auto list_of(Reader& in, Read read) {
  std::vector<decltype(read())> items;
  const auto count = in.integer<uint16_t>();
  items.reserve(std::min<size_t>(count, in.rest().size()));
  while (items.size() < count && in.ok()) items.push_back(read());
  return items;
}

// Text that an error may quote back to the client.
Bytes name_in(Reader& in) {
  const Bytes name = in.text();
  check_utf8(name);
  return name;
}

Formats formats_in(Reader& in) {
  Formats formats;
  for (auto left = in.integer<uint16_t>(); left > 0 && in.ok(); --left) {
    const auto code = in.integer<int16_t>();
    if (code != 0 && code != 1)
      throw Error(state::kBadParameterValue, fmt::format("unsupported format code: {}", code));
    formats.binary.push_back(code == 1);
  }
  return formats;
}

Bind parse_bind(Reader& in) {
  Bind bind = whole(in, Bind{name_in(in), name_in(in), formats_in(in),
                             list_of(in, [&] { return in.raw_value(); }), formats_in(in)});
  if (!bind.parameter_formats.fits(bind.parameters.size())) {
    violation(fmt::format("bind message has {} parameter formats but {} parameters",
                          bind.parameter_formats.binary.size(), bind.parameters.size()));
  }
  return bind;
}

template <class Message>
Message parse_targeted(Reader& in) {
  const Message message{Target{in.integer<char>()}, name_in(in)};
  if (message.target != Target::kStatement && message.target != Target::kPortal) {
    violation("the message names neither a statement nor a portal");
  }
  return whole(in, message);
}

// Spaces part the words, and a backslash makes the next character an ordinary one.
std::vector<std::string> words_of(Bytes text) {
  std::vector<std::string> words(1);
  for (bool escaped = false; const char c : text) {
    const bool ordinary = std::exchange(escaped, false);
    if (!ordinary && c == '\\') {
      escaped = true;
    } else if (!ordinary && std::isspace(static_cast<unsigned char>(c)) != 0) {
      words.emplace_back();
    } else {
      words.back() += c;
    }
  }
  std::erase(words, "");
  return words;
}

}  // namespace

Opening parse_opening(Bytes body) {
  Reader in(body);
  const auto major = in.integer<uint16_t>();
  const auto minor = in.integer<uint16_t>();
  if (major == kSpecialMajor && minor == kSslMinor) return whole(in, SslRequest{});
  if (major == kSpecialMajor && minor == kGssMinor) return whole(in, GssRequest{});
  if (major == kSpecialMajor && minor == kCancelMinor) {
    return whole(in, CancelRequest{{in.integer<uint32_t>(), in.integer<uint32_t>()}});
  }
  if (major != kMajorVersion) {
    unsupported(fmt::format("version {}.{} of the protocol", major, minor));
  }
  Startup startup{minor};
  for (Bytes name; !(name = in.text()).empty();) startup.parameters.emplace_back(name, in.text());
  return whole(in, std::move(startup));
}

SaslInitialResponse parse_sasl_initial_response(Bytes body) {
  Reader in(body);
  return whole(in, SaslInitialResponse{in.text(), in.raw_value().value_or("")});
}

std::vector<Setting> parse_options(Bytes text) {
  std::vector<Setting> settings;
  const std::vector<std::string> words = words_of(text);
  for (size_t at = 0; at < words.size(); ++at) {
    std::string word = words[at];
    if (word == "-c" && ++at < words.size()) word += words[at];
    const size_t equals = word.find('=');
    if (!(word.starts_with("-c") || word.starts_with("--")) || equals == std::string::npos) {
      violation("invalid startup option \"" + word + "\"; write -c NAME=VALUE");
    }
    std::string name = word.substr(2, equals - 2);
    std::ranges::replace(name, '-', '_');
    settings.push_back({std::move(name), word.substr(equals + 1)});
  }
  return settings;
}

bool is_request(RequestType type) {
  return Bytes("QPBDECSHFdcfX").contains(static_cast<char>(type));
}

Request parse_request(RequestType type, Bytes body) {
  using enum RequestType;
  IKADA_ASSERT(is_request(type));
  Reader in(body);
  switch (type) {
    case kQuery:
      return whole(in, Query{in.text()});
    case kParse:
      return whole(
          in, Parse{name_in(in), in.text(), list_of(in, [&] { return in.integer<uint32_t>(); })});
    case kBind:
      return parse_bind(in);
    case kDescribe:
      return parse_targeted<Describe>(in);
    case kExecute:
      return whole(in,
                   Execute{name_in(in), static_cast<uint32_t>(std::max(in.integer<int32_t>(), 0))});
    case kClose:
      return parse_targeted<Close>(in);
    case kSync:
      return whole(in, Sync{});
    case kFlush:
      return whole(in, Flush{});
    case kFunctionCall:
      return FunctionCall{};
    case kCopyData:
      return CopyData{body};
    case kCopyDone:
      return whole(in, CopyDone{});
    case kCopyFail:
      return whole(in, CopyFail{name_in(in)});
    default:
      return Terminate{};
  }
}

}  // namespace ikada::sql::wire
