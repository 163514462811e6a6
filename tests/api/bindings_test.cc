// The C library, and the Python package, whose own tests exercise the rest of the C interface.

#include <ikada/ikada.h>

#include "tests/api/one_node.h"
#include "tests/support/sanitized.h"

namespace ikada::tests {
namespace {

using testing::HasSubstr;
using testing::MatchesRegex;

Ended run(const Command& command) { return Program(command).finish(); }

TEST(CLibrary, ExportsOnlyItsInterfaceAndNeedsLittle) {
  if (kSanitized) GTEST_SKIP() << "the sanitizers add libraries";
  EXPECT_THAT(run({"nm", "--dynamic", "--defined-only", "--just-symbols", IKADA_C_LIBRARY}),
              prints(MatchesRegex("((IKADA_1|ikada_[a-z_]+@@IKADA_1)\n)+")));
  EXPECT_THAT(run({"sh", "-c", "objdump -p \"$0\" | awk '/NEEDED/ { print $2 }'", IKADA_C_LIBRARY}),
              prints(MatchesRegex(R"(((lib(crypto|isal|gcc_s|m|c)\.|ld-)[^ ]*)"
                                  "\n)+")));
}

class CInterface : public OneNode {
 protected:
  void SetUp() override {
    OneNode::SetUp();
    ASSERT_EQ(ikada_connect(config().c_str(), 0, &client_, result_), IKADA_OK);
  }
  void TearDown() override {
    ikada_client_free(client_);
    ikada_result_free(result_);
    OneNode::TearDown();
  }

  ikada_result* result_ = ikada_result_new();
  ikada_client* client_ = nullptr;
};

TEST_F(CInterface, BadSettingsAreAStatusAndNoException) {
  ikada_client* other = client_;
  EXPECT_EQ(ikada_connect((folder_ / "absent.toml").c_str(), 0, &other, result_), IKADA_REFUSED);
  EXPECT_EQ(other, nullptr);
  EXPECT_THAT(ikada_result_reason(result_), HasSubstr("absent.toml"));
}

TEST_F(CInterface, ItemsPointAtTheirOwnBytes) {
  const size_t sizes[] = {1, 2};
  ASSERT_EQ(ikada_put_many(client_, 2, {"abb", sizes}, {"xyy", sizes}, result_), IKADA_OK);

  ikada_cursor* cursor = ikada_scan(client_, {}, UINT64_MAX, true, {});
  EXPECT_EQ(ikada_cursor_next(cursor, 10, result_), IKADA_OK);
  ikada_cursor_free(cursor);
  std::string rows;
  for (const auto& item : std::span(ikada_result_items(result_), ikada_result_count(result_))) {
    rows.append(item.key.data, item.key.size).append("=").append(item.value.data, item.value.size);
  }
  EXPECT_EQ(rows, "bb=yya=x");
}

TEST_F(CInterface, ABodyThatDoesNotFinishCommitsNothing) {
  const ikada_body body = [](ikada_transaction* transaction, void*, bool*) {
    ikada_transaction_put(transaction, ikada_text("k"), ikada_text("v"));
  };
  EXPECT_EQ(ikada_transact(client_, body, nullptr, result_), IKADA_ABANDONED);
  EXPECT_EQ(ikada_get(client_, ikada_text("k"), {}, result_), IKADA_NOT_FOUND);
}

using PythonPackage = OneNode;

TEST_F(PythonPackage, InstallsWithPipAndPassesItsTests) {
  if (kSanitized) GTEST_SKIP() << "Python cannot load a sanitized library";
  const fs::path sources = IKADA_SOURCES;
  const fs::path python = folder_ / "venv/bin/python";
  fs::copy(sources / "client/python", folder_ / "package", fs::copy_options::recursive);
  ASSERT_THAT(run({"/usr/bin/python3", "-m", "venv", "--system-site-packages", "--without-pip",
                   folder_ / "venv"}),
              succeeds());
  ASSERT_THAT(run({"env", std::string("IKADA_LIBRARY=") + IKADA_C_LIBRARY, python, "-m", "pip",
                   "install", "--no-index", "--no-build-isolation", folder_ / "package"}),
              succeeds());
  EXPECT_THAT(run({"env", "IKADA_CONFIG=" + config().string(),
                   "IKADA_NODE_PID=" + std::to_string(process_id({1})), python,
                   sources / "tests/api/python_test.py"}),
              succeeds());
}

}  // namespace
}  // namespace ikada::tests
