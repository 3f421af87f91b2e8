#include "orca/fixture.hpp"
#include "support/checker.hpp"

namespace plugboard::test {
namespace {

struct OrcaChecked : Checker, ::testing::WithParamInterface<std::string> {
  OrcaSite site{GetParam()};
};
ON_BOTH_GENERATIONS(OrcaChecked);

TEST_P(OrcaChecked, ItPassesEveryRule) {
  const std::string calls = data.write("calls.json", R"([{"method": "orca_health"}])");
  const Finished checked = check(
      {"--exercise", "--calls", calls, "--dialect", "webcodex", "--", program("plugboard-orca")}, site.environment);
  EXPECT_EQ(rules_with("fail"), Words{}) << checked.out;
  EXPECT_EQ(rules_with("blocked"), Words{});
  EXPECT_GT(rules_with("pass").size(), 60);
}

TEST_P(OrcaChecked, ItPassesEveryRuleOfMcpToo) {
  const Finished checked =
      check({"--exercise", "--dialect", "mcp", "--", program("plugboard-orca"), "--dialect", "mcp"}, site.environment);
  EXPECT_EQ(checked.status, 0) << checked.out;
  EXPECT_EQ(rules_with("blocked"), Words{});
  for (const std::string& rule : rules_with("fail")) EXPECT_TRUE(rule.starts_with("portable/")) << checked.out;
  EXPECT_EQ(member_of("tools/input/validated", "status"), "pass");
}

}  // namespace
}  // namespace plugboard::test
