#include <fmt/core.h>

#include <charconv>
#include <utility>

#include "sql/limits.h"
#include "sql/types/characters.h"
#include "sql/types/formats.h"
#include "sql/wire/copy.h"
#include "sql/wire/copy_marks.h"
#include "sql/wire/limits.h"

namespace ikada::sql::wire {
namespace {

using enum CopyFormat::Kind;

// Of a binary header's flags, those that a reader may not ignore.
constexpr uint32_t kCriticalFlags = 0xffff0000;

[[noreturn]] void bad_data(const std::string& what) { throw Error(state::kBadCopyData, what); }

char take_first(Bytes& text) {
  const char first = text.front();
  text.remove_prefix(1);
  return first;
}

// The byte that up to `most` digits at the front of `text` stand for, if there are any.
std::optional<char> take_number(Bytes& text, size_t most, int base) {
  const Bytes digits = text.substr(0, most);
  unsigned number = 0;
  const char* end = std::from_chars(digits.begin(), digits.end(), number, base).ptr;
  if (end == digits.begin()) return std::nullopt;
  text.remove_prefix(end - digits.begin());
  return static_cast<char>(number);
}

// From what follows a backslash.
char take_escape(Bytes& text) {
  if (text.empty()) bad_data("the data ends with a backslash");
  if (const std::optional<char> octal = take_number(text, 3, 8)) return *octal;
  const char letter = take_first(text);
  if (letter == 'x') return take_number(text, 2, 16).value_or(letter);
  if (letter == '.') bad_data("end-of-copy marker corrupt");
  const size_t control = kEscapeLetters.find(letter);
  return control == Bytes::npos ? letter : kEscapedControls[control];
}

}  // namespace

CopyReader::CopyReader(Fields fields, CopyFormat format, Source source)
    : fields_(std::move(fields)), format_(std::move(format)), source_(std::move(source)) {}

std::optional<Row> CopyReader::next() {
  try {
    return format_.kind == kBinary ? next_binary() : next_textual();
  } catch (Error& error) {
    if (error.detail.empty()) error.detail = fmt::format("In row {} of the COPY data.", lines_);
    throw;
  }
}

bool CopyReader::has_more() {
  while (piece_.empty() && !ended_) {
    const std::optional<Bytes> piece = source_();
    ended_ = !piece;
    piece_ = piece.value_or("");
  }
  return !piece_.empty();
}

std::optional<char> CopyReader::take() {
  if (!has_more()) return std::nullopt;
  return take_first(piece_);
}

void CopyReader::keep(Bytes bytes) {
  limit_bytes(line_.size() + bytes.size(), kMaxCopyRowBytes, "a row of COPY data");
  line_ += bytes;
}

std::optional<Row> CopyReader::next_binary() {
  if (lines_++ == 0) read_binary_header();
  line_.clear();
  if (!has_more()) return std::nullopt;
  const auto columns = Reader(take_exactly(sizeof(int16_t))).integer<int16_t>();
  if (columns == kBinaryTrailer) {
    if (has_more()) bad_data("received copy data after EOF marker");
    return std::nullopt;
  }
  if (std::cmp_not_equal(columns, fields_.size())) {
    bad_data(fmt::format("row field count is {}, expected {}", columns, fields_.size()));
  }
  Row row;
  row.reserve(fields_.size());
  for (const Field& field : fields_) {
    const auto length = Reader(take_exactly(sizeof(int32_t))).integer<int32_t>();
    if (length < kNullLength) bad_data("invalid field size");
    row.push_back(length == kNullLength ? Value()
                                        : from_binary(take_exactly(length), field.type.id));
  }
  return row;
}

void CopyReader::read_binary_header() {
  if (take_exactly(kBinarySignature.size()) != kBinarySignature) {
    bad_data("COPY file signature not recognized");
  }
  Reader header(take_exactly(2 * sizeof(uint32_t)));
  if ((header.integer<uint32_t>() & kCriticalFlags) != 0) {
    bad_data("unrecognized critical flags in COPY file header");
  }
  take_exactly(header.integer<uint32_t>());  // its extensions
}

Bytes CopyReader::take_exactly(size_t count) {
  const size_t start = line_.size();
  while (count > 0) {
    if (!has_more()) bad_data("unexpected EOF in COPY data");
    const Bytes part = piece_.substr(0, count);
    keep(part);
    piece_.remove_prefix(part.size());
    count -= part.size();
  }
  return Bytes(line_).substr(start);
}

std::optional<Row> CopyReader::next_textual() {
  while (read_line() && line_ != kEndOfData) {
    const bool is_header = format_.header && lines_ == 1;
    if (!is_header && (!line_.empty() || fields_.size() <= 1)) return split_line();
  }
  while (has_more()) piece_ = {};
  return std::nullopt;
}

// A line ends at a break that is neither quoted nor escaped. False if there was nothing left.
bool CopyReader::read_line() {
  const bool csv = format_.kind == kCsv;
  bool at_start = lines_++ == 0;
  bool quoted = false;
  bool escaped = false;
  line_.clear();
  while (const std::optional<char> c = take()) {
    if (!quoted && !escaped && (*c == '\n' || *c == '\r')) {
      end_line(*c);
      return true;
    }
    keep({&*c, 1});
    if (at_start && line_ == kByteOrderMark) {
      line_.clear();
      at_start = false;
    }
    if (std::exchange(escaped, false)) continue;
    if (csv && *c == format_.quote) {
      quoted = !quoted;
    } else {
      escaped = csv ? quoted && *c == format_.escape : *c == '\\';
    }
  }
  if (quoted) bad_data("unterminated CSV quoted field");
  return !line_.empty();
}

// Lines may end in a carriage return alone if they all do.
void CopyReader::end_line(char first) {
  const bool alone = first == '\r' && !(has_more() && consume(piece_, "\n"));
  if (lines_ == 1) lines_end_in_returns_ = alone;
  if (alone == lines_end_in_returns_) return;
  bad_data(alone ? "literal carriage return found in data" : "literal newline found in data");
}

Row CopyReader::split_line() {
  Row row;
  row.reserve(fields_.size());
  Bytes line = line_;
  for (const Field& field : fields_) {
    if (!row.empty()) {
      if (line.empty()) bad_data("missing data for column " + in_quotes(field.name));
      line.remove_prefix(sizeof format_.delimiter);
    }
    const RawValue cell = format_.kind == kCsv ? take_csv_cell(line) : take_text_cell(line);
    row.push_back(cell ? from_text(*cell, field.type.id) : Value());
  }
  if (!line.empty()) bad_data("extra data after last expected column");
  return row;
}

RawValue CopyReader::take_text_cell(Bytes& line) {
  const Bytes start = line;
  cell_.clear();
  while (!line.empty() && line.front() != format_.delimiter) {
    const char c = take_first(line);
    cell_ += c == '\\' ? take_escape(line) : c;
  }
  return cell_between(start, line);
}

RawValue CopyReader::take_csv_cell(Bytes& line) {
  const Bytes start = line;
  cell_.clear();
  for (bool quoted = false; !line.empty() && (quoted || line.front() != format_.delimiter);) {
    const char c = take_first(line);
    if (quoted && c == format_.escape &&
        (line.starts_with(format_.quote) || line.starts_with(format_.escape))) {
      cell_ += take_first(line);
    } else if (c == format_.quote) {
      quoted = !quoted;
    } else {
      cell_ += c;
    }
  }
  return cell_between(start, line);
}

// NULL is recognized as it was written, before quotes and escapes are undone.
RawValue CopyReader::cell_between(Bytes start, Bytes rest) const {
  start.remove_suffix(rest.size());
  return start == format_.null ? RawValue() : Bytes(cell_);
}

}  // namespace ikada::sql::wire
