#pragma once

// Reads the JSON that users write one small object at a time, so that memory does not depend on
// what a file holds. Anything unexpected is refused with a message that names its place.

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

namespace ikada::cli {

// A JSON object that holds no list or object. Its fields are taken out one by one, so that what is
// left is unexpected.
class Fields {
 public:
  // The first stands for null and for fractions, which no field takes.
  using Scalar = std::variant<std::monostate, bool, int64_t, uint64_t, std::string>;

  explicit Fields(std::string place = "") : place_(std::move(place)) {}

  void add(std::string name, Scalar value);

  bool has(std::string_view name) const;
  std::optional<Scalar> take(std::string_view name);
  std::string text(std::string_view name);
  int64_t signed_number(std::string_view name);
  uint64_t unsigned_number(std::string_view name);
  void finish() const;

  [[noreturn]] void reject(const std::string& why) const;

 private:
  struct Field {
    std::string name;
    Scalar value;
  };

  Scalar require(std::string_view name);

  template <class Integer>
  Integer number(std::string_view name);

  std::string place_;
  std::vector<Field> fields_;
};

// `line` is one such object.
Fields read_object(std::string_view line);

// `text` is an object of lists, each with one of `names`. Visits their objects in order.
void read_lists(std::string_view text, std::span<const std::string_view> names,
                const std::function<void(std::string_view list, Fields&)>& visit);

// For a message, which must not quote megabytes of input.
std::string shortened(std::string_view text);

}  // namespace ikada::cli
