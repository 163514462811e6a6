#include "sql/types/casts.h"

#include <fmt/core.h>

#include <cmath>

#include "sql/error.h"
#include "sql/types/characters.h"
#include "sql/types/formats.h"
#include "sql/types/timestamp.h"

namespace ikada::sql {
namespace {

int64_t to_integer(const Value& value, Type to) {
  if (const auto* flag = std::get_if<bool>(&value)) return *flag ? 1 : 0;
  if (const auto* number = std::get_if<Numeric>(&value)) {
    const std::optional<int64_t> whole = number->to_integer();
    if (!whole) out_of_range(to);
    return *whole;
  }
  if (const auto* real = std::get_if<double>(&value)) {
    const double whole = std::rint(*real);
    if (std::isnan(whole) || whole < -0x1p63 || whole >= 0x1p63) out_of_range(to);
    return static_cast<int64_t>(whole);
  }
  return std::get<int64_t>(value);
}

// The text that another type is read from.
std::string spell(const Value& value, Type from, Type to) {
  if (from == Type::kBool) return std::get<bool>(value) ? "true" : "false";
  if (from == Type::kChar && is_string(to)) return std::string(std::get<Padded>(value).trimmed());
  if (from == Type::kFloat8 && to == Type::kNumeric)
    return fmt::format("{:.15g}", std::get<double>(value));
  return to_text(value, from);
}

Value convert(const Value& value, Type from, Type to) {
  if (is_integer(to) && (is_number(from) || from == Type::kBool))
    return checked_integer(to_integer(value, to), to);
  if (is_integer(from) && to == Type::kBool) return std::get<int64_t>(value) != 0;
  if (is_integer(from) && to == Type::kFloat8) return static_cast<double>(std::get<int64_t>(value));
  return from_text(spell(value, from, to), to);
}

void fit_string(std::string& text, const SizedType& type, Coercion coercion) {
  const size_t kept = first_characters(text, type.size).size();
  if (coercion != Coercion::kExplicit && text.find_first_not_of(' ', kept) != std::string::npos)
    throw Error(state::kStringTooLong, "value too long for type " + name_of(type));
  text.resize(kept);
  if (type.id == Type::kChar) text.append(type.size - count_characters(text), ' ');
}

void fit_numeric(Numeric& number, const SizedType& type) {
  number = number.rounded(type.scale);
  if (number.magnitude() <= type.size - type.scale) return;
  throw Error(state::kOutOfRange, "numeric field overflow",
              fmt::format("A field with precision {}, scale {} must round to an absolute value "
                          "less than 10^{}.",
                          type.size, type.scale, type.size - type.scale));
}

void fit(Value& value, const SizedType& type, Coercion coercion) {
  if (auto* number = std::get_if<Numeric>(&value)) return fit_numeric(*number, type);
  if (auto* padded = std::get_if<Padded>(&value)) return fit_string(padded->text, type, coercion);
  if (auto* text = std::get_if<std::string>(&value)) return fit_string(*text, type, coercion);
  value = round_timestamp(std::get<int64_t>(value), type.size);
}

}  // namespace

bool can_cast(Type from, Type to, Coercion coercion) {
  if (from == to || from == Type::kUnknown || (is_string(from) && is_string(to))) return true;
  if (is_number(from) && is_number(to)) return from < to || coercion >= Coercion::kAssignment;
  if (is_string(to)) return coercion >= Coercion::kAssignment;
  const bool between_bool_and_int4 =
      std::min(from, to) == Type::kBool && std::max(from, to) == Type::kInt4;
  return coercion == Coercion::kExplicit && (is_string(from) || between_bool_and_int4);
}

bool is_relabelling(const SizedType& from, const SizedType& to) {
  const auto is_unpadded = [](Type type) { return type == Type::kText || type == Type::kVarchar; };
  if (to.size >= 0) return from == to;
  return from.id == to.id || (is_unpadded(from.id) && is_unpadded(to.id)) ||
         (is_integer(from.id) && is_integer(to.id) && from.id < to.id);
}

Value cast(Value value, Type from, const SizedType& to, Coercion coercion) {
  if (is_null(value)) return value;
  if (from != to.id) value = convert(value, from, to.id);
  if (to.size >= 0) fit(value, to, coercion);
  return value;
}

void out_of_range(Type type) { throw Error(state::kOutOfRange, name_of(type) + " out of range"); }

int64_t checked_integer(int64_t value, Type type) {
  const int unused_bits = 64 - 8 * info(type).bytes;
  if (value > INT64_MAX >> unused_bits || value < INT64_MIN >> unused_bits) out_of_range(type);
  return value;
}

}  // namespace ikada::sql
