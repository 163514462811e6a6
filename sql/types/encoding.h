#pragma once

// How values are stored. docs/sql.md describes both forms.

#include <span>

#include "base/bytes.h"
#include "sql/types/value.h"

namespace ikada::sql {

// Every value's key starts with one of the first two.
constexpr char kValueMark = 1;
constexpr char kNullMark = 2;
constexpr char kAboveAllMarks = 3;

struct Ordering {
  bool descending = false;
  bool nulls_first = false;

  bool operator==(const Ordering&) const = default;
};

// Keys order bytewise as their values do, and are equal if those are. None is a prefix of another
// of its type, so they can be strung together. Indexes, sorting, grouping and joins all use them.
void append_key(std::string& out, const Value& value, Ordering ordering = {});

std::string encode_row(std::span<const Value> row);

// Fills the front of `row`, and says how many values there were.
size_t decode_row(Bytes encoded, std::span<Value> row);

inline std::string encode_value(const Value& value) { return encode_row({&value, 1}); }

// Null for no bytes.
inline Value decode_value(Bytes encoded) {
  Value value;
  decode_row(encoded, {&value, 1});
  return value;
}

}  // namespace ikada::sql
