#include "sql/wire/replies.h"

#include "sql/types/formats.h"

namespace ikada::sql::wire {
namespace {

enum class Authentication : int32_t { kOk = 0, kSasl = 10, kSaslContinue = 11, kSaslFinal = 12 };

// One message, whose length is filled in when this object dies.
class Message {
 public:
  Message(std::string& out, char type) : out_(out), start_(out.size() + 1) {
    out += type;
    int32(0);
  }
  Message(std::string& out, Authentication step) : Message(out, 'R') { int32(step); }
  Message(const Message&) = delete;
  Message& operator=(const Message&) = delete;
  ~Message() { put_at(out_, start_, static_cast<int32_t>(out_.size() - start_)); }

  Message& int8(auto value) { return put(out_, static_cast<int8_t>(value)), *this; }
  Message& int16(auto value) { return put(out_, static_cast<int16_t>(value)), *this; }
  Message& int32(auto value) { return put(out_, static_cast<int32_t>(value)), *this; }
  Message& bytes(Bytes bytes) { return out_ += bytes, *this; }

  // A zero byte inside it would begin another field, so the text ends there.
  Message& text(Bytes text) { return bytes(text.substr(0, text.find('\0'))).int8(0); }

 private:
  std::string& out_;
  size_t start_;
};

}  // namespace

void append_raw_value(std::string& out, const Value& value, Type type, bool binary) {
  const size_t start = out.size();
  put(out, kNullLength);
  if (is_null(value)) return;
  binary ? append_binary(out, value, type) : append_text(out, value, type);
  put_at(out, start, static_cast<int32_t>(out.size() - start - sizeof kNullLength));
}

void Replies::negotiate_version(std::span<const Bytes> unknown_options) {
  Message message(out_, 'v');
  message.int16(kMajorVersion).int16(0).int32(unknown_options.size());
  for (const Bytes option : unknown_options) message.text(option);
}

void Replies::offer_sasl(std::span<const Bytes> mechanisms) {
  Message message(out_, Authentication::kSasl);
  for (const Bytes mechanism : mechanisms) message.text(mechanism);
  message.int8(0);
}

void Replies::continue_sasl(Bytes challenge) {
  Message(out_, Authentication::kSaslContinue).bytes(challenge);
}

void Replies::accept_login(Bytes server_signature) {
  Message(out_, Authentication::kSaslFinal).bytes(server_signature);
  const Message accepted(out_, Authentication::kOk);
}

void Replies::backend_key(BackendKey key) { Message(out_, 'K').int32(key.id).int32(key.secret); }

void Replies::signal(Signal signal) { const Message empty(out_, static_cast<char>(signal)); }

void Replies::parameter_status(const Setting& setting) {
  Message(out_, 'S').text(setting.name).text(setting.value);
}

void Replies::ready(TransactionStatus status) { Message(out_, 'Z').int8(status); }

void Replies::command_complete(Bytes tag) { Message(out_, 'C').text(tag); }

void Replies::parameter_description(std::span<const Type> types) {
  Message message(out_, 't');
  message.int16(types.size());
  for (const Type type : types) message.int32(info(type).oid);
}

void Replies::row_description(const Fields& fields, const Formats& formats) {
  Message message(out_, 'T');
  message.int16(fields.size());
  for (size_t column = 0; const auto& [name, type] : fields) {
    message.text(name).int32(0).int16(0);  // it names no table, and no column of one
    message.int32(info(type.id).oid).int16(info(type.id).bytes).int32(modifier_of(type));
    message.int16(formats.is_binary(column++));
  }
}

void Replies::data_row(const Row& row, const Fields& fields, const Formats& formats) {
  Message message(out_, 'D');
  message.int16(fields.size());
  for (size_t column = 0; column < fields.size(); ++column) {
    append_raw_value(out_, row[column], fields[column].type.id, formats.is_binary(column));
  }
}

void Replies::copy_response(CopyDirection direction, size_t columns, bool binary) {
  Message message(out_, static_cast<char>(direction));
  message.int8(binary).int16(columns);
  for (size_t column = 0; column < columns; ++column) message.int16(binary);
}

void Replies::copy_data(Bytes bytes) { Message(out_, 'd').bytes(bytes); }

void Replies::notice(Severity severity, const Error& notice) {
  report('N', severity == Severity::kWarning ? "WARNING" : "NOTICE", notice);
}

void Replies::report(char type, Bytes severity, const Error& error) {
  Message message(out_, type);
  message.int8('S').text(severity).int8('V').text(severity);
  message.int8('C').text(error.code).int8('M').text(error.what());
  if (!error.detail.empty()) message.int8('D').text(error.detail);
  if (error.position > 0) message.int8('P').text(std::to_string(error.position));
  if (!error.routine.empty()) message.int8('R').text(error.routine);
  message.int8(0);
}

}  // namespace ikada::sql::wire
