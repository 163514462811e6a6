#pragma once

#include "sql/error.h"
#include "sql/types/value.h"

namespace ikada::sql {

// The options of a COPY, checked, and with their defaults filled in.
struct CopyFormat {
  enum class Kind : uint8_t { kText, kCsv, kBinary };

  Kind kind = Kind::kText;
  char delimiter = '\t';
  std::string null = "\\N";
  bool header = false;
  char quote = '"';
  char escape = '"';
};

enum class Severity : uint8_t { kNotice, kWarning };

// The client, as a running statement sees it. Any call may wait, and may throw an Error, which
// fails the statement. What a statement has passed on is never repeated by a retry.
class Peer {
 public:
  virtual ~Peer() = default;

  // One of these two precedes the rows of a statement that returns any.
  virtual void begin_rows(const Fields& fields) = 0;
  virtual void begin_copy_out(const Fields& fields, const CopyFormat& format) = 0;
  virtual void send_row(const Row& row) = 0;

  virtual void begin_copy_in(const Fields& fields, const CopyFormat& format) = 0;

  // A value for each field, from from_text() or from_binary(). Nothing at the end.
  virtual std::optional<Row> receive_row() = 0;

  virtual void notify(Severity severity, const Error& notice) = 0;

  // Forgets the prepared statement of that name, or without a name all of them.
  virtual void deallocate(std::optional<std::string_view> name) = 0;
};

}  // namespace ikada::sql
