#include <gmock/gmock.h>

#include "support/checker.hpp"

// One run shows every fault, each once, and gives a cause only where it saw one.
namespace plugboard::test {
namespace {

using CheckerFindings = Checker;

TEST_F(CheckerFindings, GoOnPastAFaultInEveryMessage) {
  const std::pair<std::string, std::string> faults[] = {
      {"banner", "framing/no-stray-text"}, {"bom", "json/no-bom"},
      {"bad-json", "json/well-formed"},    {"bad-utf8", "json/utf-8"},
      {"no-version", "jsonrpc/version"},   {"wraps-twice", "jsonrpc/response/not-wrapped"}};
  for (const std::string& dialect : every_dialect()) {
    for (const auto& [fault, rule] : faults) {
      check_mock({fault, "needs-compact-json"}, {"--only", rule, "--only", "json/reads-any-spelling", "--jobs", "4"},
                 dialect);
      EXPECT_THAT(rules_with("fail"), testing::UnorderedElementsAre(rule, "json/reads-any-spelling")) << dialect;
    }
  }
}

TEST_F(CheckerFindings, NameWhatAStreamHasDoneToSoundMessages) {
  for (const std::string& dialect : every_dialect()) {
    check_mock({"utf-16"}, {"--only", "json/utf-8"}, dialect);
    EXPECT_CONTAINS(member_of("json/utf-8", "cause"), "UTF-16") << dialect;
    check_mock({"bom-at-start"}, {"--only", "json/no-bom", "--only", "framing/no-stray-text"}, dialect);
    EXPECT_EQ(rules_with("fail"), Words{"json/no-bom"}) << dialect;
  }
}

TEST_F(CheckerFindings, NameTheCodePageOfARealPython) {
  const std::pair<Words, std::string> plugins[] = {
      {{"escapes", "cp1252", "cp1252"}, "stdin is decoded with the locale's encoding"},
      {{"measures", "cp1252", "cp1252"}, "stdin is decoded with an encoding other than UTF-8"},
      {{"prints", "cp1252", "cp1252"}, "stdout uses the code page of Windows"},
      {{"prints", "utf-8", "cp850:replace"}, "stdout is written in a code page"}};
  const Words start{"--only",
                    "framing/non-ascii-text",
                    "--dialect",
                    "executa",
                    "--",
                    "python3",
                    source_path("tests/conformance/text_streams.py").string()};
  for (const auto& [arguments, cause] : plugins) {
    check(concat(start, arguments));
    EXPECT_CONTAINS(member_of("framing/non-ascii-text", "cause"), cause);
  }
  check(concat(start, {"prints", "utf-8", "utf-8"}));
  EXPECT_EQ(rules_with("pass"), Words{"framing/non-ascii-text"});
}

TEST_F(CheckerFindings, PutALineFeedInAPayloadDownToTextModeAndNotToItsLength) {
  for (const std::string damage : {R"("suffix": "\n")", R"("replace": ["{", "{\n"])"}) {
    const std::string script = R"({"damage": {"stream": "text-mode", )" + damage + "}}";
    check({"--only", "framing/*", data.add_mock("p", script)});
    EXPECT_EQ(rules_with("fail"), Words{"framing/binary-streams"}) << damage;
  }
}

TEST_F(CheckerFindings, DoNotPassAStdoutThatCouldNotBeTried) {
  const std::string script = R"({"otherwise": [{"fail": {"code": -32601, "message": "no such method"}}]})";
  const Finished finished = check({"--only", "framing/*", data.add_mock("p", script)});
  EXPECT_EQ(member_of("framing/binary-streams", "status"), "skip");
  EXPECT_CONTAINS(finished.out, "Left untested: the rule framing/binary-streams (stdout is tried only if");
}

TEST_F(CheckerFindings, GoOnPastAFaultyListOfTools) {
  check_mock({"schema-parameters", "undescribed-tool", "no-manifest-version", "dies-on-non-object", "no-success-flag"},
             {"--exercise"}, "executa");
  EXPECT_EQ(rules_with("fail"),
            (Words{"host-error/survives-non-object", "describe/version", "describe/tool-description",
                   "describe/parameters-array", "invoke/success-flag"}));
  check_mock({"list-has-cursor", "bad-tool-name", "schema-has-minimum", "coloured-text"}, {"--exercise"}, "webcodex");
  EXPECT_EQ(rules_with("fail"),
            (Words{"tools/list-shape", "tools/name-valid", "tools/schema-keywords", "result/text-items"}));
  check_mock({"describe-fails", "crlf"}, {}, "executa");
  EXPECT_EQ(rules_with("fail"), (Words{"framing/no-crlf", "describe/answered"}));
}

TEST_F(CheckerFindings, IncludeTheFramingOfAPluginThatIgnoresUnknownMethods) {
  const std::pair<std::string, Words> plugins[] = {
      {"ora", {}}, {"ora", {"workbench"}}, {"ora-ipc", {}}, {"executa", {}}, {"acp", {}}};
  for (auto [dialect, faults] : plugins) {
    faults.emplace_back("ignores-unknown-methods");
    check_mock(faults, {"--timeout", "1", "--only", "framing/*-input"}, dialect);
    EXPECT_EQ(rules_with("pass").size(), 3) << dialect << report;
    faults.emplace_back("drops-joined-input");
    check_mock(faults, {"--timeout", "1", "--only", "framing/joined-input"}, dialect);
    EXPECT_EQ(rules_with("fail"), Words{"framing/joined-input"}) << dialect;
  }
}

TEST_F(CheckerFindings, ReportOneExceptionOnceWithItsLines) {
  const std::string script = R"({"badInput": [
    {"log": "Traceback (most recent call last):\n  File \"main.py\", line 3\nValueError: bad line"}, {"exit": 1}]})";
  const Finished finished = check({data.add_mock("p", script, {}, "executa")});
  EXPECT_EQ(rules_with("fail"), Words{"host-error/survives-bad-json"});
  EXPECT_EQ(member_of("host-error/survives-non-object", "blockedBy"), "host-error/survives-bad-json");
  EXPECT_CONTAINS(finished.out,
                  "its stderr says: ValueError: bad line\n"
                  "  stderr:   Traceback (most recent call last):\n"
                  "              File \"main.py\", line 3\n"
                  "            ValueError: bad line\n"
                  "  cause:    an exception ends the process");
}

TEST_F(CheckerFindings, DoNotBlameAToolForTextThatThePluginCannotRead) {
  check_mock({"ascii-only"}, {"--exercise"}, "executa");
  EXPECT_EQ(rules_with("fail"), Words{"framing/non-ascii-text"});
  EXPECT_EQ(member_of("invoke/answered", "status"), "pass");
}

TEST_F(CheckerFindings, GiveNoCauseThatTheRunDidNotShow) {
  const Finished finished = check_mock({"no-tools"}, {}, "executa");
  EXPECT_EQ(rules_with("fail"), Words{"describe/has-tools"});
  EXPECT_EQ(member_of("describe/has-tools", "cause"), "");
  EXPECT_LACKS(finished.out, "cause:");
}

TEST_F(CheckerFindings, TakeALogRecordForStrayTextThoughItIsJson) {
  check_mock({"json-log"}, {}, "acp");
  EXPECT_EQ(rules_with("fail"), Words{"framing/no-stray-text"});
}

TEST_F(CheckerFindings, IncludeWhatAnIdlePluginPrints) {
  check_mock({"prints-when-idle"}, {"--idle", "3"}, "webcodex");
  EXPECT_EQ(rules_with("fail"), Words{"framing/no-stray-text"});
  EXPECT_CONTAINS(check_mock({}, {"--idle", "0"}, "webcodex").out, "what it does when idle (--idle)");
}

TEST_F(CheckerFindings, HaveATranscriptOfAtMostOneMebibyte) {
  check({"--dialect", "executa", "--only", "initialize/answered", "--", "sh", "-c", "yes '' | head -c 300000"});
  EXPECT_GT(member_of("initialize/answered", "transcript").size(), 1000 * 1000);
  EXPECT_LT(member_of("initialize/answered", "transcript").size(), 1024 * 1024 + 200);
}

}  // namespace
}  // namespace plugboard::test
