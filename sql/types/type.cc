#include "sql/types/type.h"

#include <array>

namespace ikada::sql {
namespace {

constexpr std::array<TypeInfo, static_cast<size_t>(Type::kLast) + 1> kTypes{{
    {"unknown", "unknown", 705, -2},
    {"boolean", "bool", 16, 1},
    {"smallint", "int2", 21, 2},
    {"integer", "int4", 23, 4},
    {"bigint", "int8", 20, 8},
    {"numeric", "numeric", 1700, -1},
    {"double precision", "float8", 701, 8},
    {"text", "text", 25, -1},
    {"character varying", "varchar", 1043, -1},
    {"character", "bpchar", 1042, -1},
    {"bytea", "bytea", 17, -1},
    {"timestamp without time zone", "timestamp", 1114, 8},
}};

std::optional<Type> find_type(auto matches) {
  for (size_t i = 0; i < kTypes.size(); ++i) {
    if (matches(kTypes[i])) return static_cast<Type>(i);
  }
  return {};
}

}  // namespace

const TypeInfo& info(Type type) { return kTypes.at(static_cast<size_t>(type)); }

std::string name_of(Type type) { return std::string(info(type).name); }

std::string name_of(const SizedType& type) {
  if (type.size < 0) return name_of(type.id);
  std::string size = std::to_string(type.size);
  if (type.id == Type::kTimestamp) return "timestamp(" + size + ") without time zone";
  if (type.id == Type::kNumeric) size += ',' + std::to_string(type.scale);
  return name_of(type.id) + '(' + size + ')';
}

int32_t modifier_of(const SizedType& type) {
  constexpr int32_t kHeaderBytes = 4;
  if (type.size < 0 || type.id == Type::kTimestamp) return type.size;
  return kHeaderBytes + (type.id == Type::kNumeric ? type.size << 16 | type.scale : type.size);
}

std::optional<Type> type_with_oid(uint32_t oid) {
  if (oid == 0) return Type::kUnknown;
  return find_type([&](const TypeInfo& type) { return type.oid == oid; });
}

std::optional<Type> type_with_internal_name(std::string_view name) {
  const auto found = find_type([&](const TypeInfo& type) { return type.internal_name == name; });
  return found == Type::kUnknown ? std::nullopt : found;
}

}  // namespace ikada::sql
