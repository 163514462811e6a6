#include "sql/types/value.h"

#include <cmath>

#include "base/overloaded.h"

namespace ikada::sql {
namespace {

// NaN equals itself and is above every number.
std::weak_ordering compare_doubles(double left, double right) {
  if (std::isnan(left) || std::isnan(right)) return std::isnan(left) <=> std::isnan(right);
  return std::weak_order(left, right);
}

}  // namespace

std::weak_ordering compare(const Value& left, const Value& right) {
  return std::visit(
      Overloaded{
          [&](double value) { return compare_doubles(value, std::get<double>(right)); },
          [&](const Numeric& value) { return compare(value, std::get<Numeric>(right)); },
          [&](const Padded& value) -> std::weak_ordering {
            return value.trimmed() <=> std::get<Padded>(right).trimmed();
          },
          [&]<class T>(const T& value) -> std::weak_ordering {
            return value <=> std::get<T>(right);
          },
      },
      left);
}

size_t footprint(const Value& value) {
  return sizeof value + std::visit(Overloaded{
                                       [](const std::string& text) { return text.size(); },
                                       [](const Padded& padded) { return padded.text.size(); },
                                       [](const Numeric& number) { return number.digits.size(); },
                                       [](const auto&) { return size_t{0}; },
                                   },
                                   value);
}

size_t footprint(const Row& row) {
  size_t bytes = sizeof(Row);
  for (const Value& value : row) bytes += footprint(value);
  return bytes;
}

}  // namespace ikada::sql
