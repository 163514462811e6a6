#pragma once

// PostgreSQL's text and binary forms of values that are not null. Bad input throws an Error.

#include "sql/types/value.h"

namespace ikada::sql {

void append_text(std::string& out, const Value& value, Type type);
std::string to_text(const Value& value, Type type);
Value from_text(std::string_view text, Type type);

void append_binary(std::string& out, const Value& value, Type type);
Value from_binary(std::string_view bytes, Type type);

}  // namespace ikada::sql
