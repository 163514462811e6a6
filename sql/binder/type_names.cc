#include <charconv>

#include "sql/binder/binder.h"

namespace ikada::sql {
namespace {

using enum Type;

constexpr int32_t kMaxStringLength = 10'485'760;
constexpr int32_t kMaxPrecision = 1000;
constexpr int32_t kMaxTimestampPlaces = 6;

int32_t size_in(const Node* modifier) {
  const std::string text = literal_text(*modifier);
  int32_t size = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), size);
  if (error != std::errc() || *end != '\0')
    throw Error(state::kBadText, "invalid type modifier: " + in_quotes(text));
  return size;
}

}  // namespace

SizedType bind_type(const PgQuery__TypeName* name) {
  const auto& node = open(name, {"names", "typmods", "typemod"});
  const std::string_view word = builtin_name({node.names, node.n_names});
  const std::optional<Type> id = type_with_internal_name(word);
  if (!id) unsupported("the type " + in_quotes(word));
  if (node.n_typmods == 0) return {*id};
  if (id != kNumeric && id != kVarchar && id != kChar && id != kTimestamp)
    throw Error(state::kSyntax, "type modifier is not allowed for type " + in_quotes(word));

  SizedType type{*id, size_in(node.typmods[0]), node.n_typmods > 1 ? size_in(node.typmods[1]) : 0};
  const int32_t least = id == kTimestamp ? 0 : 1;
  const int32_t most = id == kNumeric ? kMaxPrecision : kMaxStringLength;
  if (node.n_typmods > (id == kNumeric ? 2 : 1) || type.size < least || type.size > most)
    throw Error(state::kBadParameterValue, "invalid type modifier in " + name_of(type));
  if (type.scale < 0 || type.scale > type.size)
    unsupported("a scale below zero or above the precision");
  if (id == kTimestamp) type.size = std::min(type.size, kMaxTimestampPlaces);
  return type;
}

}  // namespace ikada::sql
