#include <algorithm>
#include <utility>

#include "sql/types/formats.h"
#include "sql/wire/copy.h"
#include "sql/wire/copy_marks.h"
#include "sql/wire/replies.h"

namespace ikada::sql::wire {

using enum CopyFormat::Kind;

CopyWriter::CopyWriter(Fields fields, CopyFormat format)
    : fields_(std::move(fields)), format_(std::move(format)) {}

Bytes CopyWriter::header() {
  if (!format_.header) return {};
  out_.clear();
  for (size_t column = 0; column < fields_.size(); ++column) {
    append_cell(column, fields_[column].name);
  }
  return out_ += '\n';
}

Bytes CopyWriter::trailer() {
  if (format_.kind != kBinary) return {};
  out_.clear();
  begin_binary_message(kBinaryTrailer);
  return out_;
}

Bytes CopyWriter::row(const Row& row) {
  out_.clear();
  const bool binary = format_.kind == kBinary;
  if (binary) begin_binary_message(static_cast<int16_t>(fields_.size()));
  for (size_t column = 0; column < fields_.size(); ++column) {
    const Type type = fields_[column].type.id;
    if (binary) {
      append_raw_value(out_, row[column], type, true);
    } else if (is_null(row[column])) {
      append_cell(column, std::nullopt);
    } else {
      cell_.clear();
      append_text(cell_, row[column], type);
      append_cell(column, cell_);
    }
  }
  if (!binary) out_ += '\n';
  return out_;
}

// Drivers expect the file's header in one message with whatever follows it.
void CopyWriter::begin_binary_message(int16_t columns) {
  if (!std::exchange(started_, true)) {
    out_ += kBinarySignature;
    put<uint32_t>(out_, 0);  // flags
    put<uint32_t>(out_, 0);  // bytes of extensions
  }
  put(out_, columns);
}

void CopyWriter::append_cell(size_t column, RawValue text) {
  if (column > 0) out_ += format_.delimiter;
  if (!text) {
    out_ += format_.null;
  } else {
    format_.kind == kCsv ? append_csv(*text) : append_escaped(*text);
  }
}

void CopyWriter::append_escaped(Bytes text) {
  if (out_.empty() && text.starts_with(kByteOrderMark)) {  // or a reader might drop it
    out_ += "\\357";
    text.remove_prefix(1);
  }
  for (const char c : text) {
    const size_t control = c < ' ' ? kEscapedControls.find(c) : Bytes::npos;
    if (control != Bytes::npos || c == '\\' || c == format_.delimiter) out_ += '\\';
    out_ += control != Bytes::npos ? kEscapeLetters[control] : c;
  }
}

void CopyWriter::append_csv(Bytes text) {
  const auto is_special = [&](char c) {
    return c == format_.delimiter || c == format_.quote || c == '\n' || c == '\r';
  };
  const bool is_like_a_mark = text == format_.null || (fields_.size() == 1 && text == kEndOfData) ||
                              (out_.empty() && text.starts_with(kByteOrderMark));
  if (!is_like_a_mark && std::ranges::none_of(text, is_special)) {
    out_ += text;
    return;
  }
  out_ += format_.quote;
  for (const char c : text) {
    if (c == format_.quote || c == format_.escape) out_ += format_.escape;
    out_ += c;
  }
  out_ += format_.quote;
}

}  // namespace ikada::sql::wire
