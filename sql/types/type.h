#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>

namespace ikada::sql {

// Each number type converts implicitly to those after it.
enum class Type : uint8_t {
  kUnknown,  // of a quoted literal, NULL or a parameter, until its context decides
  kBool,
  kInt2,
  kInt4,
  kInt8,
  kNumeric,
  kFloat8,
  kText,
  kVarchar,
  kChar,
  kBytea,
  kTimestamp,
  kLast = kTimestamp,
};

constexpr bool is_integer(Type type) { return type >= Type::kInt2 && type <= Type::kInt8; }
constexpr bool is_number(Type type) { return type >= Type::kInt2 && type <= Type::kFloat8; }
constexpr bool is_string(Type type) { return type >= Type::kText && type <= Type::kChar; }

// A type with what stands in brackets after it.
struct SizedType {
  Type id = Type::kUnknown;
  int32_t size = -1;  // a string's length, or a precision; -1 for none
  int32_t scale = 0;

  bool operator==(const SizedType&) const = default;
  static auto fields(auto& self) { return std::tie(self.id, self.size, self.scale); }
};

struct TypeInfo {
  std::string_view name;           // "integer"
  std::string_view internal_name;  // "int4"
  uint32_t oid;
  int16_t bytes;  // negative if it varies
};

const TypeInfo& info(Type type);
std::string name_of(Type type);
std::string name_of(const SizedType& type);  // "character varying(10)"

// PostgreSQL's typmod.
int32_t modifier_of(const SizedType& type);

// Oid 0, which leaves a parameter's type open, gives kUnknown.
std::optional<Type> type_with_oid(uint32_t oid);
std::optional<Type> type_with_internal_name(std::string_view name);

}  // namespace ikada::sql
