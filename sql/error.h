#pragma once

// A statement fails by throwing an Error, since it can do so at any depth of its expressions.

#include <stdexcept>
#include <string>
#include <string_view>

namespace ikada::sql {

// PostgreSQL's five-character code for a kind of error.
using SqlState = std::string_view;

namespace state {
constexpr SqlState kSuccess = "00000";
constexpr SqlState kProtocolViolation = "08P01";
constexpr SqlState kNotSupported = "0A000";
constexpr SqlState kCardinality = "21000";
constexpr SqlState kSubstring = "22011";
constexpr SqlState kStringTooLong = "22001";
constexpr SqlState kOutOfRange = "22003";
constexpr SqlState kBadDatetime = "22007";
constexpr SqlState kDatetimeOverflow = "22008";
constexpr SqlState kDivisionByZero = "22012";
constexpr SqlState kNegativeLimit = "2201W";
constexpr SqlState kNegativeOffset = "2201X";
constexpr SqlState kBadEncoding = "22021";
constexpr SqlState kBadParameterValue = "22023";
constexpr SqlState kBadEscape = "22025";
constexpr SqlState kBadText = "22P02";
constexpr SqlState kBadBinary = "22P03";
constexpr SqlState kBadCopyData = "22P04";
constexpr SqlState kNotNullViolation = "23502";
constexpr SqlState kUniqueViolation = "23505";
constexpr SqlState kActiveTransaction = "25001";
constexpr SqlState kReadOnlyTransaction = "25006";
constexpr SqlState kNoTransaction = "25P01";
constexpr SqlState kFailedTransaction = "25P02";
constexpr SqlState kUndefinedStatement = "26000";
constexpr SqlState kBadAuthorization = "28000";
constexpr SqlState kBadPassword = "28P01";
constexpr SqlState kDependentObjects = "2BP01";
constexpr SqlState kUndefinedCursor = "34000";
constexpr SqlState kUndefinedDatabase = "3D000";
constexpr SqlState kSerializationFailure = "40001";
constexpr SqlState kOutcomeUnknown = "40003";
constexpr SqlState kSyntax = "42601";
constexpr SqlState kDuplicateColumn = "42701";
constexpr SqlState kAmbiguousColumn = "42702";
constexpr SqlState kUndefinedColumn = "42703";
constexpr SqlState kUndefinedObject = "42704";
constexpr SqlState kDuplicateAlias = "42712";
constexpr SqlState kAmbiguousFunction = "42725";
constexpr SqlState kGrouping = "42803";
constexpr SqlState kTypeMismatch = "42804";
constexpr SqlState kWrongObjectType = "42809";
constexpr SqlState kCannotCast = "42846";
constexpr SqlState kUndefinedFunction = "42883";
constexpr SqlState kUndefinedTable = "42P01";
constexpr SqlState kUndefinedParameter = "42P02";
constexpr SqlState kDuplicateCursor = "42P03";
constexpr SqlState kDuplicateDatabase = "42P04";
constexpr SqlState kDuplicateStatement = "42P05";
constexpr SqlState kDuplicateTable = "42P07";
constexpr SqlState kAmbiguousParameter = "42P08";
constexpr SqlState kBadColumnReference = "42P10";
constexpr SqlState kBadTableDefinition = "42P16";
constexpr SqlState kIndeterminateType = "42P18";
constexpr SqlState kInsufficientResources = "53000";
constexpr SqlState kOutOfMemory = "53200";
constexpr SqlState kTooManyConnections = "53300";
constexpr SqlState kLimitExceeded = "54000";
constexpr SqlState kTooComplex = "54001";
constexpr SqlState kTooManyColumns = "54011";
constexpr SqlState kWrongState = "55000";
constexpr SqlState kObjectInUse = "55006";
constexpr SqlState kFixedSetting = "55P02";
constexpr SqlState kCanceled = "57014";
constexpr SqlState kShutdown = "57P01";
constexpr SqlState kUnavailable = "57P03";
constexpr SqlState kInternal = "XX000";
constexpr SqlState kDataCorrupted = "XX001";
}  // namespace state

class Error : public std::runtime_error {
 public:
  // `sqlstate` must be a constant.
  Error(SqlState sqlstate, const std::string& message, std::string details = {})
      : std::runtime_error(message), code(sqlstate), detail(std::move(details)) {}

  SqlState code;
  std::string detail;
  int position = 0;          // in characters of the query's text, from 1; 0 if there is none
  std::string_view routine;  // PostgreSQL's function that raises it, if drivers go by that
};

[[noreturn]] inline void unsupported(std::string_view feature) {
  throw Error(state::kNotSupported, std::string(feature) + " is not supported");
}

inline std::string in_quotes(std::string_view name) { return '"' + std::string(name) + '"'; }

}  // namespace ikada::sql
