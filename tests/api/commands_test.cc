// `txn`, `--id`, ranges, `dump`, `load` and the transfer workload, as a script would use them.

#include "base/limits.h"
#include "tests/api/one_node.h"

namespace ikada::tests {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::EndsWith;
using testing::HasSubstr;
using namespace std::string_literals;

class DataCommands : public OneNode {
 protected:
  Ended txn(const std::string& json) { return ikada({"txn", "-"}, json); }
  Ended load(const std::string& lines) { return ikada({"load", "-"}, lines); }

  static std::string row(const std::string& key, const std::string& value = "") {
    return R"({"key":")" + key + R"(","value":")" + value + "\"}\n";
  }

  Command transfers(const Command& flags) const {
    return built("ikada-bench") + Command{"--config", config(), "--workload=transfer"} + flags;
  }
};

TEST_F(DataCommands, TxnTakesOneBranchAndSaysWhich) {
  write_file(folder_ / "txn.json", R"({
    "if": [{"key": "a", "absent": true}, {"prefix": "p", "keys": 0, "version": 0}],
    "then": [{"op": "put", "key": "a", "value_hex": "ff"}, {"op": "add", "key": "n", "amount": -2},
             {"op": "del", "key": "b"}, {"op": "del-range", "begin": "x"}],
    "else": [{"op": "get", "key": "a"}]})");
  EXPECT_THAT(ikada({"txn", folder_ / "txn.json"}),
              prints(EndsWith(R"("steps":[{"op":"put"},{"op":"add","value":-2},)"
                              R"({"op":"del","found":false},{"op":"del-range"}]})"
                              "\n")));
  const Ended again = ikada({"txn", folder_ / "txn.json"});
  EXPECT_THAT(again, exits(1, "guard"));
  EXPECT_THAT(again.output, AllOf(HasSubstr(R"("succeeded":false)"),
                                  HasSubstr(R"({"op":"get","found":true,"value_hex":"ff",)")));
  EXPECT_THAT(txn(R"({"if": [{"key": "n", "value": "-2"}, {"key": "z", "version": 0}]})"),
              succeeds());
}

TEST_F(DataCommands, TxnNamesThePlaceOfAMistakeAndDoesNothing) {
  const std::string put = R"({"then": [{"op": "put", "key": "k", "value": "v"})";
  const std::pair<std::string, std::string> mistakes[] = {
      {put + ",\n]}", "line 2, column 1"},
      {put + R"(], "iff": []})", R"(unexpected field "iff")"},
      {put + R"(], "then": []})", R"("then" comes twice)"},
      {put + R"(], "if": {}})", R"("if" must be a list)"},
      {put + R"(], "if": [{"key": "k"}]})", "if[0]: a guard needs"},
      {put + R"(], "if": [{"key": "k", "version": -1}]})", R"(if[0]: "version" must be)"},
      {put + R"(], "if": [{"key": "k", "absent": true, "version": 0}]})",
       R"(if[0]: unexpected field)"},
      {put + R"(, 7]})", "then[1]: expected an object, not a number"},
      {put + R"(, {"op": "get", "key": "a", "key": "b"}]})",
       R"(then[1]: the field "key" comes twice)"},
      {put + R"(, {"op": "set"}]})", R"(then[1]: "op" must be one of)"},
      {put + R"(, {"op": "del-range"}]})", "then[1]: a range needs"},
      {put + R"(, {"op": "add", "key": "n", "amount": 9223372036854775808}]})", "whole number"},
      {put + R"(], "else": [{"op": "get", "key_hex": "f"}]})", R"(else[0]: "key_hex" must be)"},
      {put + R"(, {"op": "add", "key": "k", "amount": 1}]})", "not a whole number"},
  };
  for (const auto& [json, complaint] : mistakes) EXPECT_THAT(txn(json), exits(2, complaint));
  EXPECT_THAT(ikada({"txn", folder_ / "absent"}), exits(2, "cannot open"));
  EXPECT_THAT(ikada({"scan"}), prints(""));
}

TEST_F(DataCommands, TxnTakesItsListsInAnyOrder) {
  EXPECT_THAT(txn(R"({"else": [{"op": "get", "key": "a"}], "then": [{"op": "del", "key": "a"}],
                      "if": [{"key": "a", "absent": true}]})"),
              prints(EndsWith(R"("steps":[{"op":"del","found":false}]})"
                              "\n")));
}

// Each text is cut short, so a parser that read it all first would complain of that instead.
TEST_F(DataCommands, TxnStopsReadingAtTheLimitOrAtNesting) {
  std::string most = R"({"then": [{"op":"get","key":"k"})";
  for (size_t n = 1; n < kMaxTransactionOperations; ++n) most += R"(,{"op":"get","key":"k"})";
  EXPECT_THAT(txn(most + "]}"), succeeds());
  EXPECT_THAT(txn(most + R"(], "else": [{"op":"get","key":"k"})"), exits(2, "limit of 200000"));
  EXPECT_THAT(txn(R"({"then": [[[[)"), exits(2, "then[0]: expected an object, not a list"));
}

TEST_F(DataCommands, BytesThatAreNotUtf8ComeInHexadecimal) {
  // Overlong, a surrogate, past U+10FFFF, and cut short.
  for (const std::string hex : {"c080", "eda080", "f4908080", "61e282"}) {
    const std::string line = R"({"key":"k","value_hex":")" + hex + "\"}\n";
    ASSERT_THAT(load(line), succeeds());
    EXPECT_THAT(ikada({"dump"}), prints(line));
  }
  ASSERT_THAT(load(R"({"key":"k","value_hex":"f48fbfbfc3a91f5c7f"})"), succeeds());
  EXPECT_THAT(ikada({"dump"}), prints(row("k", "\U0010ffff\u00e9\\u001f\\\\\x7f")));
  EXPECT_THAT(ikada({"scan"}), prints("k\t\U0010ffff\u00e9\\x1f\\\\\\x7f\n"));
}

TEST_F(DataCommands, AnIdTakesEffectOnceAcrossProcesses) {
  const Command add = ikada_command({"add", "n", "5", "--id", "payment"});
  Program first(add);
  Program second(add);
  EXPECT_THAT(first.finish(), prints("5\n"));
  EXPECT_THAT(second.finish(), prints("5\n"));
  EXPECT_THAT(ikada({"add", "n", "6", "--id", "payment"}), exits(2, "id"));
  EXPECT_THAT(ikada({"add", "n", "6", "--id", ""}), exits(2, "must not be empty"));
  EXPECT_THAT(ikada({"get", "n"}), prints("5\n"));
  for (int i = 0; i < 2; ++i) EXPECT_THAT(ikada({"del", "n", "--id", "removal"}), succeeds());
}

TEST_F(DataCommands, RangesAreScannedAndDeleted) {
  ASSERT_THAT(load(row("a") + row("b1") + row("b2") + row("b3") + row("c")), succeeds());
  EXPECT_THAT(ikada({"scan", "--begin", "b2", "--end", "c"}), prints("b2\t\nb3\t\n"));
  EXPECT_THAT(ikada({"scan", "b", "--reverse", "--limit", "2"}), prints("b3\t\nb2\t\n"));
  EXPECT_THAT(ikada({"scan", "b", "--begin", "d"}), prints(""));
  EXPECT_THAT(ikada({"scan", "--limit", "0"}), prints(""));
  EXPECT_THAT(ikada({"scan", "--limit", "-1"}), exits(2, "--limit"));

  EXPECT_THAT(ikada({"del-range", ""}), exits(2, "--all"));
  EXPECT_THAT(ikada({"del-range", "b", "--end", "b3"}), succeeds());
  EXPECT_THAT(ikada({"scan"}), prints("a\t\nb3\t\nc\t\n"));
  EXPECT_THAT(ikada({"del-range", "--all"}), succeeds());
  EXPECT_THAT(ikada({"scan"}), prints(""));
}

TEST_F(DataCommands, LoadRestoresWhatDumpPrinted) {
  fill(20'000, 20);
  ASSERT_THAT(ikada({"put", "\xfe", "-"}, std::string(kMaxValueBytes, '\0')), succeeds());
  const Ended dumped = ikada({"dump"});
  ASSERT_THAT(dumped, exits(0, "Dumped 20001 rows."));
  ASSERT_THAT(ikada({"del-range", "--all"}), succeeds());

  EXPECT_THAT(ikada({"load", "-", "--json"}, dumped.output), prints("{\"rows\":20001}\n"));
  expect_filled({1}, 20'000, 20);
  EXPECT_TRUE(ikada({"dump"}).output == dumped.output);
}

TEST_F(DataCommands, LoadReadsAFileFromWindowsAndKeepsTheLastValue) {
  EXPECT_THAT(load("\xef\xbb\xbf\r\n{\"key\":\"a\",\"value\":\"1\"}\r\n \r\n"
                   R"({"value": "2", "key": "a", "version": 7})"),
              exits(0, "Loaded 2 rows."));
  EXPECT_THAT(ikada({"scan"}), prints("a\t2\n"));
}

TEST_F(DataCommands, LoadStopsExactlyAtABadLine) {
  const std::pair<std::string, std::string> mistakes[] = {
      {R"({"key":"b","val)", "not JSON"},
      {"{\"key\":\"b\",\"value\":\"\"}\0junk"s, "zero byte"},
      {"[]", "expected an object"},
      {R"({"key":"b"})", R"("value" is missing)"},
      {R"({"key":"b","value":1})", R"("value" must be a string)"},
      {R"({"key":"b","value":{"a":1}})", R"("value" must not be an object)"},
      {R"({"key":"b","value":"1","value":"2"})", R"("value" comes twice)"},
      {R"({"key":"b","key_hex":"62","value":""})", "not both"},
      {row(std::string(kMaxKeyBytes + 1, 'k')), "the limit is 1024"},
      {std::string(9 * kMiB, 'x'), "at most 8 MiB"},
  };
  for (const auto& [line, complaint] : mistakes) {
    EXPECT_THAT(load(row("a") + '\n' + line + '\n' + row("c")),
                AllOf(exits(2, "line 3: "), exits(2, complaint), exits(2, "Loaded 1 row before")));
  }
  EXPECT_THAT(ikada({"scan"}), prints("a\t\n"));
}

TEST_F(DataCommands, ADumpOrLoadThatFailsSaysSo) {
  ASSERT_THAT(load(row("a")), succeeds());
  const Command to_full_disk{"sh", "-c", R"("$@" >/dev/full)", "sh"};
  EXPECT_THAT(Program(to_full_disk + ikada_command({"dump"})).finish(), exits(4, "incomplete"));
  kill({1});
  EXPECT_THAT(ikada({"dump", "--timeout", "0.1"}), exits(3, "incomplete"));
  EXPECT_THAT(ikada({"load", "-", "--timeout", "0.1"}, row("a") + row("b")),
              exits(3, "Nothing was loaded"));
}

TEST_F(DataCommands, LoadDrawsABarOnlyOnATerminal) {
  write_file(folder_ / "rows", row("a"));
  EXPECT_EQ(ikada({"load", folder_ / "rows"}).errors, "Loaded 1 row.\n");
  std::string line;
  for (const auto& word : ikada_command({"load", folder_ / "rows"})) line += " '" + word + "'";
  EXPECT_THAT(Program({"script", "-qec", line, "/dev/null"}).finish(),
              prints(HasSubstr("###] 100%  1 row")));
}

TEST_F(DataCommands, TransfersConserveTheTotalAndCountConflictsApart) {
  EXPECT_THAT(Program(transfers({"--keys=20", "--seconds=0.3", "--json"})).finish(),
              prints(AllOf(HasSubstr(R"("errors":0,)"), HasSubstr(R"("conserved":true)"),
                           ContainsRegex(R"("ops":[1-9].*"conflicts":[1-9])"))));
  EXPECT_THAT(Program(transfers({"--keys=1"})).finish(), exits(2, "at least 2"));
}

TEST_F(DataCommands, TransfersNoticeMoneyFromNowhere) {
  Program bench(transfers({"--keys=100", "--in-flight=1", "--seconds=1"}));
  ClientSettings theirs = settings();
  theirs.keyspace = 1;
  Client forger(theirs);
  while (!bench.process().wait(1ms)) forger.add("key:000000000000", 1);
  EXPECT_THAT(bench.finish(), exits(1, "no longer add up"));
}

}  // namespace
}  // namespace ikada::tests
