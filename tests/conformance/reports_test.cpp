#include <regex>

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

  // The page as the browser holds it once its script has run.
  [[nodiscard]] std::string in_browser(const std::string& fragment) const {
    Words command{"chromium",
                  "--headless",
                  "--disable-gpu",
                  "--no-first-run",
                  "--disable-background-networking",
                  "--disable-component-update",
                  "--disable-sync",
                  "--user-data-dir=" + (data.path() / "browser").string(),
                  "--dump-dom",
                  "file://" + html_file + fragment};
    if (is_root()) command.emplace_back("--no-sandbox");
    return run(command).out;
  }

  [[nodiscard]] std::string xpath(const char* query) const { return pugi::xpath_query(query).evaluate_string(junit); }

  std::string junit_file = data.path() / "report.xml";
  std::string html_file = data.path() / "report.html";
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
  const std::string page = in_browser("");
  EXPECT_CONTAINS(page, "<title>Not conformant p as webcodex</title>");
  EXPECT_CONTAINS(page, "&lt;/dd&gt;&lt;script&gt;");
  EXPECT_LACKS(page, "<img");
}

TEST_F(Reports, ThePageShowsConversationsAndFilters) {
  check_all_ways(data.add_mock("p", "", {"no-name", "one-shot"}, "executa"));
  EXPECT_CONTAINS(read_file(html_file),
                  R"(<th>host</th><td class="code">{"jsonrpc":"2.0","id":1,"method":"initialize")");
  const auto shown = [&](const std::string& fragment) {
    const std::string page = in_browser(fragment);
    const std::regex visible(R"re(<details data-label="\w+"( open="open")?><summary><b[^>]*>\w+</b><code>([^<]+))re");
    return Words(std::sregex_token_iterator(page.begin(), page.end(), visible, 2), {});
  };
  EXPECT_EQ(shown("#hide=ok,blocked,skipped"), Words{"process/keeps-serving"});
  EXPECT_EQ(shown("#find=UTF-8&hide=blocked"), Words{"json/utf-8"});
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
