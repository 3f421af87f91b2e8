#include <algorithm>
#include <set>

#include "plugboard/conformance/causes.hpp"
#include "plugboard/conformance/reports/fault_place.hpp"
#include "plugboard/conformance/reports/manual.hpp"
#include "plugboard/conformance/reports/reports.hpp"
#include "plugboard/conformance/rules/table.hpp"
#include "plugboard/conformance/run/runner.hpp"
#include "support/harness.hpp"

// Every rule is proved able to pass and to fail, so a rule without a fault cannot be added.
namespace plugboard::test {
namespace {

using namespace conformance;

// A mock starts no program, so acp_test.cpp has an agent of its own that passes this rule.
constexpr std::string_view kBeyondTheMock = "mcp/server-connected";

// What the mock's "echo" gives.
std::string expected_of_echo(const Suite& suite) {
  if (suite.name == "executa") return R"({"success":true})";
  if (suite.name == "webcodex") return R"({"isError":false})";
  if (suite.name == "mcp") return R"({"structuredContent":{}})";
  return "{}";
}

CheckOptions options_for(const Suite& suite, const Words& only, Duration timeout) {
  const std::string expect = expected_of_echo(suite);
  // Only these rules' faults need time, and they end the wait themselves.
  const bool needs_time = only == Words{"idle/keeps-serving"} || only == Words{"idle/after-calls"};
  const Duration idle = needs_time ? CheckOptions().idle : 10ms;
  return {
      .timeout = timeout, .exercise = true, .calls = {{{"echo", "{}", expect}}}, .only = only, .jobs = 4, .idle = idle};
}

// The tools of "more-tools" take a second to check, and a fault brings those that it needs.
bool needs_more_tools(const Suite& suite, const Words& faults, const Words& only) {
  if (!faults.empty()) return false;
  const Rule* rule = only.empty() ? nullptr : suite.find(only.front());
  while (rule && rule->needs != Needs::calls_or_exercise) rule = suite.find(rule->after);
  return only.empty() || rule;
}

Report check_mock(const Suite& suite, const Words& faults, const Words& only, Duration timeout,
                  std::string_view revision = {}) {
  CheckOptions options = options_for(suite, only, timeout);
  options.revision = revision;
  const TempFolder folder;
  Words command =
      suite.mock.empty()
          ? Words{program("plugboard-mock"), std::string(suite.name), "--install", (folder.path() / "mock").string()}
          : Words{typescript_runtime(), source_path("mocks/peers/" + std::string(suite.name) + ".ts").string()};
  for (const std::string& fault : faults) command.insert(command.end(), {"--fault", fault});
  if (suite.name == "executa" || suite.name == "webcodex") command.emplace_back("--fault=takes-numbers");
  if (suite.name == "ora") command.emplace_back("--fault=lists-its-storage");
  if (suite.name == "mcp" && needs_more_tools(suite, faults, only)) command.emplace_back("--fault=more-tools");
  if (suite.name == "mcp-client")
    command.insert(command.end(), {std::to_string(std::min(to_seconds(timeout) / 2, 5.0)), "{server}"});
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
  const Suite& suite = suite_named(GetParam());
  std::vector<std::string_view> revisions(suite.revisions.known.begin(), suite.revisions.known.end());
  if (revisions.empty()) revisions.emplace_back();
  std::set<std::string> passed;
  std::string reports;
  for (const std::string_view revision : revisions) {
    const Report report = check_mock(suite, {}, {}, kPatience, revision);
    EXPECT_EQ(rules_with(report, Status::fail), Words()) << revision;
    std::ranges::copy(rules_with(report, Status::pass), std::inserter(passed, passed.end()));
    for (const RuleResult& result : report.results) {
      if (result.verdict.message == skip_without_signals().message) passed.emplace(result.rule->id);
    }
    reports += terminal_report(report, {});
  }
  EXPECT_EQ(passed.size(), suite.rules.size() - (suite.find(kBeyondTheMock) ? 1 : 0)) << reports;
}

TEST_P(EachSuite, RulesAreDistinctAndCiteTheManual) {
  const Suite& suite = suite_named(GetParam());
  std::set<std::string_view> ids;
  std::set<std::string_view> faults;
  for (const Rule& rule : suite.rules) {
    EXPECT_TRUE(ids.insert(rule.id).second) << rule.id;
    EXPECT_TRUE(faults.insert(rule.broken_by).second) << rule.id;
    EXPECT_NE(section_of_manual(suite.page, rule.clause), "") << rule.clause;
    EXPECT_NE(rule.cause.empty(), rule.usual_cause.empty()) << rule.id;
    for (const std::string_view id : rule.follows_from) EXPECT_NE(suite.find(id), nullptr) << rule.id;
    for (const std::string_view id : rule.informed_by) EXPECT_NE(suite.find(id), nullptr) << rule.id;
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

// The HTML report could then not mark it. One rule compares two catalogues in a form of its own.
bool has_lost_evidence(const Suite& suite, const RuleResult& result) {
  const auto& evidence = result.verdict.evidence;
  const bool has_place = result.verdict.about || (evidence && !evidence->bytes.empty());
  return has_place && !find_fault(suite, result) && !result.transcript->stops_early &&
         result.rule->id != "tools/same-each-start";
}

// The rule's result on a mock that fails it. Many faults are a silence, which costs the whole timeout. On a busy
// machine a short one can also block the rule, or fail it for nothing.
testing::AssertionResult fails_on(const Suite& suite, const Rule& rule, std::string_view fault,
                                  const std::function<bool(const Report&)>& is_as_expected) {
  const Words only{std::string(rule.id)};
  std::string last;
  for (const Duration timeout : {suite.mock.empty() ? 100ms : 400ms, 1500ms, 10000ms}) {
    try {
      const Report report = check_mock(suite, {std::string(fault)}, only, timeout);
      last = terminal_report(report, {.verbose = true});
      if (rules_with(report, Status::fail) != only || !is_as_expected(report)) continue;
      if (has_lost_evidence(suite, report.results[0]))
        return testing::AssertionFailure() << "no entry has the evidence of " << last;
      // A short timeout gives a watching rule nothing to see.
      if (rule.only_watches() || rule.id == kBeyondTheMock ||
          check_mock(suite, {}, only, timeout, report.suite->revision).results[0].verdict.status == Status::pass)
        return testing::AssertionSuccess();
    } catch (const CannotRun& slow_start) {
      last = slow_start.what();
    }
  }
  return testing::AssertionFailure() << fault << ": " << last;
}

std::function<bool(const Report&)> has_cause(std::string_view text) {
  return [text](const Report& report) {
    return advice_on(*report.results[0].rule, report.results[0].verdict).cause == text;
  };
}

TEST_P(EachRule, FailsOnItsFault) {
  const std::size_t space = GetParam().find(' ');
  const Suite& suite = suite_named(GetParam().substr(0, space));
  const Rule& rule = *suite.find(GetParam().substr(space + 1));
  EXPECT_TRUE(fails_on(suite, rule, rule.broken_by, [&](const Report& report) {
    return report.conformant() == (report.results[0].rule->level != Level::must);
  }));
  for (const Cause& cause : rule.causes) EXPECT_TRUE(fails_on(suite, rule, cause.broken_by, has_cause(cause.text)));
}

TEST(GeneralCause, IsGivenForItsFault) {
  const Suite& suite = suite_named("executa");
  for (const GeneralCause& cause : general_causes())
    EXPECT_TRUE(
        fails_on(suite, *suite.find("jsonrpc/unknown-method/answered"), cause.broken_by, has_cause(cause.text)));
}

}  // namespace
}  // namespace plugboard::test
