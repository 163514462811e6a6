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

// A row is stored as its values, one after another.
void append_value(std::string& out, const Value& value);
Value consume_value(Bytes& encoded);

inline std::string encode_row(std::span<const Value> row) {
  std::string out;
  for (const Value& value : row) append_value(out, value);
  return out;
}

// Fills the front of `row`, and says how many values there were.
inline size_t decode_row(Bytes encoded, std::span<Value> row) {
  size_t count = 0;
  while (!encoded.empty() && count < row.size()) row[count++] = consume_value(encoded);
  return count;
}

inline std::string encode_value(const Value& value) { return encode_row({&value, 1}); }

// Null for no bytes.
inline Value decode_value(Bytes encoded) {
  return encoded.empty() ? Value() : consume_value(encoded);
}

}  // namespace ikada::sql
