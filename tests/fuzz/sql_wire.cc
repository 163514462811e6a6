// A PostgreSQL client's bytes into their parsers: the login, the requests, and the data of a COPY.
// Each may only succeed or throw an Error, and the rows of a COPY must survive being written again.

#include "base/assert.h"
#include "sql/types/formats.h"
#include "sql/wire/copy.h"
#include "sql/wire/requests.h"
#include "sql/wire/scram.h"
#include "tests/fuzz/fuzz.h"

namespace ikada::fuzz {
namespace {

using namespace sql;
using namespace sql::wire;

void attempt(const auto& parse) {
  try {
    parse();
  } catch (const sql::Error& error) {
    IKADA_ASSERT(error.code.size() == 5);
  }
}

void read_request(Bytes message) {
  if (message.empty() || !is_request(RequestType{message.front()})) return;
  const Request request = parse_request(RequestType{message.front()}, message.substr(1));
  const auto* bind = std::get_if<Bind>(&request);
  for (size_t n = 0; bind != nullptr && n < bind->parameters.size(); ++n) {
    const auto type =
        static_cast<Type>(1 + (message.size() + n) % static_cast<size_t>(Type::kLast));
    const auto read = bind->parameter_formats.is_binary(n) ? from_binary : from_text;
    if (bind->parameters[n]) read(*bind->parameters[n], type);
  }
}

void guess_password(Bytes first, Bytes last) {
  static const Credentials kCredentials("salt", {"a password that no fuzzer finds"});
  Scram scram(kCredentials, first.size() % 2 == 0 ? "" : "channel", "nonce");
  const auto [mechanism, response] = parse_sasl_initial_response(first);
  scram.challenge(mechanism, response);
  IKADA_ASSERT(!scram.verify(last));
}

std::vector<Row> read_copy(const Fields& fields, const CopyFormat& format,
                           std::span<const Bytes> pieces) {
  CopyReader reader(fields, format, [&]() -> std::optional<Bytes> {
    if (pieces.empty()) return std::nullopt;
    return std::exchange(pieces, pieces.subspan(1)).front();
  });
  std::vector<Row> rows;
  while (std::optional<Row> row = reader.next()) rows.push_back(*std::move(row));
  IKADA_ASSERT(pieces.empty());
  return rows;
}

void copy_in_and_out(const Fields& fields, const CopyFormat& format,
                     std::span<const Bytes> pieces) {
  std::vector<Row> rows;
  attempt([&] { rows = read_copy(fields, format, pieces); });
  CopyWriter writer(fields, format);
  std::string data(writer.header());
  for (const Row& row : rows) data += writer.row(row);
  data += writer.trailer();
  IKADA_ASSERT(read_copy(fields, format, std::array{Bytes(data)}) == rows);
}

}  // namespace

void run(Bytes input) {
  const std::vector<Bytes> pieces = pieces_of(input);
  for (const Bytes piece : pieces) {
    attempt([&] { parse_opening(piece); });
    attempt([&] { parse_options(piece); });
    attempt([&] { read_request(piece); });
  }
  attempt([&] { guess_password(pieces.front(), pieces.back()); });

  using enum CopyFormat::Kind;
  const Field text{"s", {Type::kText}};
  for (const CopyFormat& format :
       {CopyFormat{}, {kBinary}, {kCsv, ',', ""}, {kCsv, ';', "NULL", true, '\'', '\\'}}) {
    copy_in_and_out({text}, format, pieces);
    copy_in_and_out({text, {"n", {Type::kInt4}}}, format, pieces);
  }
}

}  // namespace ikada::fuzz
