#pragma once

#include <expected>
#include <stdexcept>
#include <string>
#include <utility>

namespace ikada {

// Bad input, described for the person who has to fix it.
struct Error {
  std::string message;
};

template <class T = void>
using Expected = std::expected<T, Error>;

[[nodiscard]] inline std::unexpected<Error> fail(std::string message) {
  return std::unexpected(Error{std::move(message)});
}

// Passes on the error of a failed result that has another value type.
template <class T>
[[nodiscard]] std::unexpected<Error> fail(const Expected<T>& failed) {
  return std::unexpected(failed.error());
}

// A dead end, such as a failed sync or a damaged file, after which a node may promise nothing more.
// Caught only where the node runs, which then exits with what() as the reason.
class Fatal : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Stored bytes that are not what was written. A replica with healthy peers can recover from it.
class Damage : public Fatal {
 public:
  using Fatal::Fatal;
};

std::string errno_text(int number);

// Why a file in another version of its format is refused.
std::string other_version(const std::string& file, unsigned found, unsigned known);

}  // namespace ikada
