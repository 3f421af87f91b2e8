#include <algorithm>
#include <set>

#include "plugboard/conformance/reports/reports.hpp"
#include "plugboard/conformance/rules/table.hpp"
#include "plugboard/conformance/run/runner.hpp"
#include "support/harness.hpp"

// Every rule is proved able to pass and to fail, so a rule without a fault cannot be added.
namespace plugboard::test {
namespace {

using namespace conformance;

Report check_mock(const Suite& suite, const Words& faults, const Words& only, Duration timeout) {
  const CheckOptions options{
      .timeout = timeout, .exercise = true, .calls = {{{"echo", "{}"}}}, .only = only, .jobs = 4};
  const TempFolder folder;
  Words command = suite.mock.empty()
                      ? Words{program("plugboard-mock"), std::string(suite.name), "--install", folder.path() / "mock"}
                      : Words{tool("tools/bun"), source_path("mocks/peers/" + std::string(suite.name) + ".ts")};
  for (const std::string& fault : faults) command.insert(command.end(), {"--fault", fault});
  if (suite.name == "host") command.push_back(std::to_string(std::min(3 * to_seconds(timeout), 5.0)));
  if (suite.name == "client") command.insert(command.end(), {"{agent}", "{cwd}"});
  if (!suite.mock.empty()) return check(suite, Target::from_command(command, std::string(suite.dialect.name)), options);
  const Finished installed = run(command);
  if (installed.status != 0) throw std::runtime_error(installed.err);
  return check(suite, Target::from_folder(folder.path() / "mock", ""), options);
}

Words rules_with(const Report& report, Status status) {
  Words ids;
  for (const RuleResult& result : report.results) {
    if (result.verdict.status == status) ids.emplace_back(result.rule->id);
  }
  return ids;
}

Words every_suite() {
  Words names;
  for (const Suite& suite : all_suites()) names.emplace_back(suite.name);
  return names;
}

Words every_rule() {
  Words names;
  for (const Suite& suite : all_suites()) {
    for (const Rule& rule : suite.rules) names.push_back(std::string(suite.name) + " " + std::string(rule.id));
  }
  return names;
}

using EachSuite = ::testing::TestWithParam<std::string>;
INSTANTIATE_TEST_SUITE_P(, EachSuite, ::testing::ValuesIn(every_suite()), param_as_name);

TEST_P(EachSuite, TheSoundMockPassesEveryRule) {
  const Report report = check_mock(suite_named(GetParam()), {}, {}, kPatience);
  EXPECT_EQ(rules_with(report, Status::pass).size(), report.suite->rules.size()) << terminal_report(report, {});
}

TEST_P(EachSuite, RulesAreDistinctAndCiteTheManual) {
  const Suite& suite = suite_named(GetParam());
  const std::string page = read_file(source_path("docs/" + std::string(suite.page) + ".md"));
  std::set<std::string_view> ids;
  std::set<std::string_view> faults;
  for (const Rule& rule : suite.rules) {
    EXPECT_TRUE(ids.insert(rule.id).second) << rule.id;
    EXPECT_TRUE(faults.insert(rule.broken_by).second) << rule.id;
    EXPECT_NE(page.find("## " + std::string(rule.clause) + "\n"), std::string::npos) << rule.clause;
    if (rule.after.empty()) continue;
    const Rule* const earlier = suite.find(rule.after);
    EXPECT_TRUE(earlier && !earlier->only_watches()) << rule.id;
  }
}

TEST(RuleReference, IsUpToDate) {
  EXPECT_TRUE(read_file(source_path("docs/rules.md")) == run({program("plugboard-check"), "rules", "--markdown"}).out)
      << "run: build/bin/plugboard-check rules --markdown > docs/rules.md";
}

using EachRule = ::testing::TestWithParam<std::string>;
INSTANTIATE_TEST_SUITE_P(, EachRule, ::testing::ValuesIn(every_rule()), param_as_name);

TEST_P(EachRule, FailsOnItsFault) {
  const std::size_t space = GetParam().find(' ');
  const Suite& suite = suite_named(GetParam().substr(0, space));
  const Rule& rule = *suite.find(GetParam().substr(space + 1));
  const Words only{std::string(rule.id)};

  // Many faults are a silence, which costs the whole timeout. On a busy machine a short one can also block the rule.
  Report report{};
  for (const Duration timeout : {suite.mock.empty() ? 100ms : 400ms, 1500ms, 10000ms}) {
    report = check_mock(suite, {std::string(rule.broken_by)}, only, timeout);
    // A short timeout can fail a conversation, but gives a watching rule nothing to see.
    if (rules_with(report, Status::fail) == only &&
        (rule.only_watches() || check_mock(suite, {}, only, timeout).results[0].verdict.status == Status::pass)) {
      EXPECT_EQ(report.conformant(), rule.level != Level::must);
      return;
    }
  }
  FAIL() << terminal_report(report, {.verbose = true});
}

}  // namespace
}  // namespace plugboard::test
