#pragma once

#include <span>

#include "sql/wire/requests.h"

namespace ikada::sql::wire {

// The messages that are nothing but their type.
enum class Signal : char {
  kParseComplete = '1',
  kBindComplete = '2',
  kCloseComplete = '3',
  kCopyDone = 'c',
  kEmptyQuery = 'I',
  kNoData = 'n',
  kPortalSuspended = 's',
};

enum class CopyDirection : char { kIn = 'G', kOut = 'H' };

// A length and the value's text or binary form, as in a DataRow or a row of a binary COPY.
void append_raw_value(std::string& out, const Value& value, Type type, bool binary);

// Appends the server's messages to a buffer.
class Replies {
 public:
  explicit Replies(std::string& out) : out_(out) {}

  void negotiate_version(std::span<const Bytes> unknown_options);
  void offer_sasl(std::span<const Bytes> mechanisms);
  void continue_sasl(Bytes challenge);
  void accept_login(Bytes server_signature);
  void backend_key(BackendKey key);

  void signal(Signal signal);
  void parameter_status(const Setting& setting);
  void ready(TransactionStatus status);
  void command_complete(Bytes tag);

  void parameter_description(std::span<const Type> types);
  void row_description(const Fields& fields, const Formats& formats);
  void data_row(const Row& row, const Fields& fields, const Formats& formats);

  void copy_response(CopyDirection direction, size_t columns, bool binary);
  void copy_data(Bytes bytes);

  void notice(Severity severity, const Error& notice);
  void error(const Error& error) { report('E', "ERROR", error); }
  void fatal(const Error& error) { report('E', "FATAL", error); }

 private:
  void report(char type, Bytes severity, const Error& error);

  std::string& out_;
};

}  // namespace ikada::sql::wire
