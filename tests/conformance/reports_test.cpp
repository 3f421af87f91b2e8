#include <pugixml.hpp>

#include "plugboard/wire/text.hpp"
#include "support/checker.hpp"

namespace plugboard::test {
namespace {

class Reports : public Checker {
 protected:
  Finished check_all_ways(const std::string& folder, Words arguments = {},
                          const process::Environment& environment = {}) {
    arguments.insert(arguments.end(), {folder, "--junit", junit_file, "--html", html_file});
    Finished finished = check(arguments, environment);
    EXPECT_TRUE(junit.load_file(junit_file.c_str()));
    return finished;
  }

  [[nodiscard]] std::string xpath(const char* query) const { return pugi::xpath_query(query).evaluate_string(junit); }

  std::string junit_file = (data.path() / "report.xml").string();
  std::string html_file = (data.path() / "report.html").string();
  pugi::xml_document junit;
};

TEST_F(Reports, JUnitFailsExactlyWhereTheExitStatusDoes) {
  const std::string folder = data.add_mock("p", "", {"bad-tool-name", "accepts-any-version"}, "webcodex");
  check_all_ways(folder);
  EXPECT_EQ(xpath("concat(/testsuites/@failures, /testsuites/@errors, ' ', //failure/../@name)"),
            "10 tools/name-valid");
  EXPECT_EQ(xpath("count(//testcase)"), std::to_string(wire::JsonView(report)["rules"].elements().size()));
  EXPECT_CONTAINS(xpath("//failure"), "fix:      rename the tool");
  EXPECT_EQ(xpath("//system-out/../@name"), "host-error/other-version");

  check_all_ways(data.add_mock("q", "", {"awaits-initialized"}, "webcodex"), {"--only", "framing/split-input"});
  EXPECT_CONTAINS(xpath("//error/@message"), "blocked by tools/list-answered: it answered");
  check_all_ways(folder, {"--baseline", data.write("baseline.txt", "tools/name-valid")});
  EXPECT_EQ(xpath("count(//failure | //error)"), "0");
}

TEST_F(Reports, APluginsBytesStayTextInAllFour) {
  const Finished finished = check_all_ways(data.add_mock("p", R"({"start": [
    {"log": ["</td><img id=planted src=x onerror=\"document.title='owned'\">]]>&\u001b[2J\uffff", {"hex": "00 ff 0a"}]},
    {"raw": "</dd><script>document.title='owned'</script>\n"}, {"exit": 1}]})",
                                                         {}, "webcodex"));
  EXPECT_CONTAINS(finished.out, "</dd><script>");
  EXPECT_CONTAINS(xpath("//failure"), "</dd><script>");
  for (const std::string& text : {finished.out, report, read_file(junit_file), read_file(html_file)}) {
    EXPECT_FALSE(wire::find_invalid_utf8(text));
    EXPECT_EQ(text.find_first_of(std::string("\0\x1b", 2)), std::string::npos);
  }
  EXPECT_LACKS(read_file(junit_file), "\xef\xbf\xbf");
  const std::string page = read_file(html_file);
  EXPECT_CONTAINS(page, "<title>Not conformant: p as webcodex</title>");
  // That is the text for a viewer that runs no script.
  EXPECT_CONTAINS(page, "&lt;/dd&gt;&lt;script&gt;");
  EXPECT_LACKS(page, "<img");
}

TEST_F(Reports, TheRepeatCommandKeepsEveryByteOfAWord) {
  const std::string word = "It's\n\n \n\tcaf\xc3\xa9 \xff\x1b $HOME\\\n";
  const std::string summary = (data.path() / "summary.md").string();
  const Finished finished = check({"--dialect", "executa", "--", "sh", "-c", R"(exec "$0" executa --fault banner)",
                                   program("plugboard-mock"), word},
                                  {{"GITHUB_ACTIONS", "true"}, {"GITHUB_STEP_SUMMARY", summary}});
  const std::string repeat = member_of("framing/no-stray-text", "repeat");
  EXPECT_CONTAINS(finished.out, repeat);
  EXPECT_EQ(wire::printable_but(repeat, "\n"), repeat);
  EXPECT_EQ(run({"sh", "-c", "for last in " + repeat + "; do :; done; printf %s \"$last\""}).out, word);
  // A blank line would end the summary's block of HTML.
  EXPECT_CONTAINS(read_file(summary), "s\n&#10; &#10;");
}

TEST_F(Reports, ThePageMarksTheUnansweredRequestAndNotItsLog) {
  const std::string folder =
      data.add_mock("p", R"({"on": [{"method": "describe", "do": [{"log": "${source}"}, "hang"]}]})", {}, "executa");
  check_all_ways(folder, {"--timeout", "2", "--only", "describe/answered"});
  const std::string page = read_file(html_file);
  const std::size_t fault = page.find(R"("fault":{)");
  ASSERT_NE(fault, std::string::npos);
  const std::size_t row = page.rfind(R"({"number":)", fault);
  EXPECT_CONTAINS(page.substr(row, fault - row), R"("from":"host","kind":"request","method":"describe")");
}

TEST_F(Reports, ALongLogDoesNotSwellThePage) {
  check_all_ways(data.add_mock("p", R"({"start": {"log": {"repeat": 20000, "text": "x\n"}}})", {}, "webcodex"));
  const std::string page = read_file(html_file);
  EXPECT_CONTAINS(page, "Entries left out of this report: 19");
  EXPECT_LT(page.size(), 1'000'000U);
}

TEST_F(Reports, ABlockerThatIsNotSelectedHasItsFix) {
  const Finished finished = check_mock({"awaits-initialized"}, {"--only", "framing/split-input"}, "webcodex");
  EXPECT_CONTAINS(finished.out, "To mend tools/list-answered, which was not selected:\n  fix:      keep reading");
}

TEST_F(Reports, ProgressIsForPrograms) {
  const Finished finished = check_mock(
      {"banner"}, {"--progress", "--jobs", "1", "--only", "describe/answered", "--only", "framing/no-stray-text"},
      "executa");
  const std::string first = finished.err.substr(0, finished.err.find('\n'));
  EXPECT_EQ(at(first, "progress.running"), R"(["initialize/answered"])");
  EXPECT_LT(std::stoi(at(first, "progress.done")), std::stoi(at(first, "progress.total")));
  EXPECT_LACKS(finished.out, "--progress");
}

TEST_F(Reports, CredentialsAreRedactedInAllFour) {
  const std::string folder = data.add(
      "p", "executa", {"sh", "-c", R"(echo "$SOME_TOKEN $OTHER_KEY" >&2; echo "{oops $SOME_TOKEN $OTHER_KEY")"},
      "[env]\nOTHER_KEY = 'from-the-manifest'");
  const Finished finished = check_all_ways(folder, {}, {{"SOME_TOKEN", "from-the-environment"}});
  for (const std::string& text : {finished.out, report, read_file(junit_file), read_file(html_file)}) {
    EXPECT_CONTAINS(text, "oops [redacted] [redacted]");
    EXPECT_LACKS(text, "from-the");
  }
}

}  // namespace

}  // namespace plugboard::test
