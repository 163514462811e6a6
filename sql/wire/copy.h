#pragma once

// The text, CSV and binary formats of COPY.

#include <functional>

#include "sql/peer.h"
#include "sql/wire/packing.h"

namespace ikada::sql::wire {

// Turns pieces of data, cut anywhere, into rows. Bad data throws an Error that names the row.
//
// It is kinder than PostgreSQL to files from editors: it drops a byte-order mark, takes any mix of
// LF and CRLF, and passes over an empty line where that cannot be a row.
class CopyReader {
 public:
  // The next piece, valid until the next call, or nothing at the end.
  using Source = std::function<std::optional<Bytes>()>;

  CopyReader(Fields fields, CopyFormat format, Source source);

  // Nothing at the end, by when it has used up the source.
  std::optional<Row> next();

 private:
  bool has_more();
  std::optional<char> take();
  void keep(Bytes bytes);

  std::optional<Row> next_binary();
  void read_binary_header();
  Bytes take_exactly(size_t count);

  std::optional<Row> next_textual();
  bool read_line();
  void end_line(char first);
  Row split_line();
  RawValue take_text_cell(Bytes& line);
  RawValue take_csv_cell(Bytes& line);
  RawValue cell_between(Bytes start, Bytes rest) const;

  Fields fields_;
  CopyFormat format_;
  Source source_;
  Bytes piece_;
  bool ended_ = false;
  bool lines_end_in_returns_ = false;
  uint64_t lines_ = 0;  // or binary rows, begun so far
  std::string line_;    // or as much of a binary row as has been read
  std::string cell_;
};

// Each call returns the data of one message, valid until the next call.
class CopyWriter {
 public:
  CopyWriter(Fields fields, CopyFormat format);

  // These two may be empty, and then need no message.
  Bytes header();
  Bytes trailer();

  Bytes row(const Row& row);

 private:
  void begin_binary_message(int16_t columns);
  void append_cell(size_t column, RawValue text);
  void append_escaped(Bytes text);
  void append_csv(Bytes text);

  Fields fields_;
  CopyFormat format_;
  bool started_ = false;
  std::string out_;
  std::string cell_;
};

}  // namespace ikada::sql::wire
