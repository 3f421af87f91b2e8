#include <sstream>

#include <pugixml.hpp>

#include "support/checker.hpp"

// What keeps a check in a project: --fail-on, --write-baseline, and GitHub Actions.
namespace plugboard::test {
namespace {

class CheckerInProject : public Checker {
 protected:
  Finished check_tools(const Words& faults, const Words& arguments) {
    return check_mock(faults, arguments, "webcodex");
  }

  Finished check_under_actions(Words arguments) {
    return check(std::move(arguments), {{"GITHUB_ACTIONS", "true"}, {"GITHUB_STEP_SUMMARY", summary}});
  }

  // The lines that the runner would obey.
  static Words commands_in(const std::string& output) {
    Words commands;
    std::istringstream lines(output);
    for (std::string line; std::getline(lines >> std::ws, line);) {
      if (line.starts_with("::") || contains(line, "##[")) commands.push_back(line);
    }
    return commands;
  }

  std::string failures_in_junit() const {
    pugi::xml_document document;
    document.load_file(junit.c_str());
    std::string names;
    for (const pugi::xpath_node& test : document.select_nodes("//testcase[failure]"))
      names += test.node().attribute("name").value();
    return names;
  }

  std::string baseline = (data.path() / "baseline.txt").string();
  std::string junit = (data.path() / "junit.xml").string();
  std::string summary = (data.path() / "summary.md").string();
};

TEST_F(CheckerInProject, AWarningFailsOnlyWhenAsked) {
  EXPECT_EQ(check_mock({"crlf"}, {}, "executa").status, 0);
  EXPECT_EQ(at(report, "accepted"), "true");
  const Finished strict = check_mock({"crlf"}, {"--fail-on", "should", "--junit", junit}, "executa");
  EXPECT_EQ(strict.status, 1);
  EXPECT_CONTAINS(strict.out, "It fails --fail-on should.");
  EXPECT_EQ(at(report, "conformant"), "true");
  EXPECT_EQ(at(report, "accepted"), "false");
  EXPECT_EQ(failures_in_junit(), "framing/no-crlf");

  data.write("baseline.txt", "framing/no-crlf");
  EXPECT_EQ(check_mock({"crlf"}, {"--fail-on", "should", "--baseline", baseline}, "executa").status, 0);
  EXPECT_EQ(check_mock({}, {"--fail-on", "should"}, "executa").status, 0);
}

TEST_F(CheckerInProject, WhatIsUntestedFailsOnlyWhenAsked) {
  const Finished strict = check_tools({}, {"--fail-on", "untested", "--junit", junit});
  EXPECT_EQ(strict.status, 1);
  EXPECT_CONTAINS(strict.out, "It fails --fail-on untested.");
  EXPECT_EQ(failures_in_junit(), "--fail-on untested");
  EXPECT_EQ(check_tools({}, {"--fail-on", "untested", "--exercise"}).status, 0);
  EXPECT_EQ(check_tools({}, {"--fail-on", "untested", "--exercise", "--shard", "1/2"}).status, 0);
  EXPECT_EQ(check_tools({}, {"--fail-on", "untested", "--only", "call/*"}).status, 1);
}

TEST_F(CheckerInProject, BothReasonsToFailMayBeGiven) {
  for (const Words& both : {Words{"--fail-on", "should", "--fail-on", "untested"}, {"--fail-on=untested,should"}})
    EXPECT_CONTAINS(check_mock({"crlf"}, both, "executa").out,
                    "It fails --fail-on should. It fails --fail-on untested.");
  EXPECT_EQ(check_tools({}, {"--fail-on", "warning"}).status, 2);
}

TEST_F(CheckerInProject, AWrittenBaselineExcusesWhatFailsNowAndNothingElse) {
  const Words faults{"crlf", "banner"};
  EXPECT_EQ(check_mock(faults, {"--write-baseline", baseline}, "executa").status, 0);
  EXPECT_CONTAINS(read_file(baseline), "\nframing/no-crlf  # should: ");
  EXPECT_EQ(check_mock(faults, {"--baseline", baseline, "--fail-on", "should"}, "executa").status, 0);
  EXPECT_EQ(check_mock({"crlf", "banner", "logs-requests"}, {"--baseline", baseline}, "executa").status, 1);
}

TEST_F(CheckerInProject, AWrittenBaselineNamesTheBlockerThatOnlyLeavesOut) {
  const Words only{"--only", "tools/name-valid", "--baseline", baseline};
  ASSERT_EQ(check_tools({"exits-at-start"}, {"--only", "tools/name-valid"}).status, 1);
  check_tools({"exits-at-start"}, {"--only", "tools/name-valid", "--write-baseline", baseline});
  EXPECT_EQ(check_tools({"exits-at-start"}, only).status, 0) << read_file(baseline);
}

TEST_F(CheckerInProject, AnUpdatedBaselineKeepsCommentsAndWhatWasNotTried) {
  data.write("baseline.txt", "\xef\xbb\xbf# Ours\r\njson/utf-8\r\ncall/answered # needs a server\r\n");
  EXPECT_EQ(check_tools({"bad-tool-name"}, {"--write-baseline", baseline}).status, 0);
  const std::string written = read_file(baseline);
  EXPECT_TRUE(written.starts_with("# Ours\ncall/answered # needs a server\ntools/name-valid  # must: ")) << written;
  check_tools({"bad-tool-name"}, {"--write-baseline", baseline});
  EXPECT_EQ(read_file(baseline), written);
}

TEST_F(CheckerInProject, AFileThatIsNoBaselineIsNotOverwritten) {
  const std::string source = data.write("plugin.py", "import sys\n");
  EXPECT_EQ(check_tools({}, {"--write-baseline", source}).status, 2);
  EXPECT_EQ(read_file(source), "import sys\n");
}

TEST_F(CheckerInProject, UnderActionsEachFindingIsAnnotatedAndSummarised) {
  const std::string plugin = data.add_mock("p", "", {"crlf", "banner"}, "executa");
  EXPECT_EQ(commands_in(check({plugin}, {{"GITHUB_STEP_SUMMARY", summary}}).out), Words{});
  EXPECT_FALSE(std::filesystem::exists(summary));

  data.write("summary.md", "An earlier step\n");
  const Words commands = commands_in(check_under_actions({plugin}).out);
  ASSERT_EQ(commands.size(), 2);
  EXPECT_TRUE(commands[0].starts_with("::error title=framing/no-stray-text in p::")) << commands[0];
  EXPECT_CONTAINS(commands[0], "%0A  fix: ");
  EXPECT_TRUE(commands[1].starts_with("::warning title=framing/no-crlf in p::")) << commands[1];
  EXPECT_TRUE(read_file(summary).starts_with("An earlier step\n<h3>Not conformant: p as executa</h3>"));
  EXPECT_CONTAINS(read_file(summary), "Loading cities");

  EXPECT_CONTAINS(check_under_actions({"--fail-on", "should", plugin}).out, "::error title=framing/no-crlf");
  EXPECT_CONTAINS(check_under_actions({"--fail-on", "untested", plugin}).out, "::error title=Left untested in p::");
  EXPECT_CONTAINS(check_under_actions({(data.path() / "none").string()}).err,
                  "::error title=plugboard-check could not run::");
}

TEST_F(CheckerInProject, UnderActionsAPluginsTextIsNeitherACommandNorMarkup) {
  const std::string plugin = data.add_mock("p", R"({"start": [
    {"log": "first\n::add-mask::a\n \u00a0::stop-commands::b\nsee ##[error]c\n\n</pre><img src=x> 100%0A\n"}, {"exit": 1}]})",
                                           {}, "webcodex");
  const Finished finished = check_under_actions({"--trace", plugin});
  const Words commands = commands_in(finished.out + finished.err);
  ASSERT_EQ(commands.size(), 1) << finished.out;
  EXPECT_TRUE(commands[0].starts_with("::error title="));
  EXPECT_CONTAINS(commands[0], "100%250A");
  EXPECT_CONTAINS(finished.out, "\\::stop-commands::b");
  EXPECT_CONTAINS(read_file(summary), "&lt;/pre&gt;&lt;img src=x&gt;");
  EXPECT_EQ(read_file(summary).find("\n\n"), read_file(summary).size() - 2);
}

TEST_F(CheckerInProject, UnderActionsAReportOnStdoutStaysWhole) {
  const Finished finished =
      run({program("plugboard-check"), "--idle", "0", "--json", "-", data.add_mock("p", "", {"banner"})}, "",
          {{"GITHUB_ACTIONS", "true"}});
  EXPECT_TRUE(wire::is_valid_json(finished.out));
  EXPECT_CONTAINS(finished.err, "::error title=");
}

}  // namespace
}  // namespace plugboard::test
