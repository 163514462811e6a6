#include "client/results.h"

#include "base/overloaded.h"
#include "protocol/two_phase.h"

namespace ikada::client {
namespace {

using namespace protocol;

std::pair<Status, std::string_view> meaning_of(Declined declined) {
  switch (declined) {
    case Declined::kNotFound:
      return {Status::kNotFound, kNoSuchKey};
    case Declined::kNotANumber:
      return {Status::kRefused, "the key's value is not a whole number that fits 64 bits"};
    case Declined::kOverflow:
      return {Status::kRefused, "the sum would not fit a signed 64-bit number"};
    case Declined::kDiskFull:
      return {Status::kUnavailable, "the cluster's disks are full; delete keys or add space"};
    case Declined::kReplyTooLarge:
      return {Status::kRefused,
              "the reply would be larger than the limit of 16 MiB, or of 1,023 KiB with an id"};
    case Declined::kIdReused:
      break;
  }
  return {Status::kRefused, "that id has been used for another write"};
}

void describe(const Decided& decided, ResultView& result) {
  result.version = decided.version.value;
  if (!decided.guards_held) {
    result.status = Status::kConflict;
    result.reason = "a guard was false";
  }
  for (Bytes rest = decided.steps; !rest.empty();) {
    const auto answer = take_front<StepResult>(rest);
    auto& step = result.steps.emplace_back();
    if (const auto* sum = std::get_if<Sum>(&answer)) step.sum = sum->value;
    if (const auto* found = std::get_if<Found>(&answer)) {
      step = {found->version != Version{}, found->version.value, found->value};
      if (found->version == kUnassigned) step.version = 0;
    }
  }
}

template <class Text>
BasicResult<Text> converted(const auto& from) {
  BasicResult<Text> to{from.status, from.reason, from.version, Text(from.value),
                       from.sum,    {},          from.more};
  to.rows.reserve(from.rows.size());
  for (const auto& row : from.rows)
    to.rows.push_back({Text(row.key), Text(row.value), row.version});
  to.steps.reserve(from.steps.size());
  for (const auto& step : from.steps) {
    to.steps.push_back({step.found, step.version, Text(step.value), step.sum});
  }
  return to;
}

}  // namespace

bool well_formed_results(Bytes results, size_t count) {
  const auto acceptable = [&](const OperationResult& result) {
    return count-- > 0 && well_formed(result);
  };
  return all_decoded<OperationResult>(results, acceptable) && count == 0;
}

void describe(const OperationResult& answer, ResultView& result) {
  result.status = Status::kOk;
  result.reason = {};
  result.version = result.sum = 0;
  result.steps.clear();
  std::visit(Overloaded{
                 [&](Written written) { result.version = written.version.value; },
                 [&](Added added) {
                   result.version = added.version.value;
                   result.sum = added.sum;
                 },
                 [&](Declined why) { std::tie(result.status, result.reason) = meaning_of(why); },
                 [&](const Decided& decided) { describe(decided, result); },
                 [&](Answered answered) { result.value = answered.answer; },
             },
             answer);
}

Result failure(Declined declined) {
  const auto [status, reason] = meaning_of(declined);
  return {status, reason};
}

Result copy_of(const ResultView& view) { return converted<std::string>(view); }
ResultView view_of(const Result& result) { return converted<std::string_view>(result); }

}  // namespace ikada::client
