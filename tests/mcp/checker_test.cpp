#include "support/checker.hpp"

#include <gmock/gmock.h>

namespace plugboard::test {
namespace {

class McpChecker : public Checker {
 protected:
  Finished check_script(const std::string& script, Words options = {}, const Words& faults = {}) {
    options.push_back(data.add_mock("p" + std::to_string(++servers_), script, faults, "mcp"));
    return check(options);
  }

 private:
  int servers_ = 0;
};

TEST_F(McpChecker, JudgesTheRevisionThatTheServerPrefersAndShowsTheFaultsOfOthers) {
  const std::string script = R"({"on": [{"method": "ping", "reply": {"pong": true}}]})";
  const Finished preferred = check_script(script, {"--fail-on", "should"});
  EXPECT_EQ(preferred.status, 0) << preferred.out;
  EXPECT_EQ(text_at(report, "revision"), "2026-07-28");
  EXPECT_EQ(text_at(report, "otherRevisions.0.faults.0.id"), "ping/empty-result");
  EXPECT_EQ(at(report, "otherRevisions.3"), R"({"revision":"2024-11-05","faults":[]})");
  EXPECT_CONTAINS(preferred.out, "ALSO ping/empty-result (must; only in 2025-11-25, which does not count here)");
  EXPECT_CONTAINS(preferred.out, "--only ping/empty-result --revision 2025-11-25");

  EXPECT_EQ(check_script(script, {"--revision", "2025-06-18"}).status, 1);
  EXPECT_EQ(rules_with("fail"), Words{"ping/empty-result"});
}

TEST_F(McpChecker, RefusesARevisionThatCannotBeChecked) {
  EXPECT_CONTAINS(check_mock({"modern-only"}, {"--revision", "2025-11-25"}, "mcp").err, "speaks only 2026-07-28");
  EXPECT_CONTAINS(check_mock({}, {"--revision", "2025"}, "mcp").err, "it has 2026-07-28, 2025-11-25");
  EXPECT_CONTAINS(check_mock({}, {"--revision", "2025-11-25"}, "acp").err, "--revision does not apply to acp");
  const Finished future = check_script(
      R"({"on": [{"method": "*", "fail": {"code": -32022, "message": "no", "data": {"supported": ["2999-01-01"]}}}]})");
  EXPECT_EQ(future.status, 2);
  EXPECT_CONTAINS(future.err, "2999-01-01");
}

TEST_F(McpChecker, TakesALevelFromTheRevision) {
  const Words only{"--only", "resources/read/missing"};
  EXPECT_EQ(check_mock({"empty-for-missing-resource"}, only, "mcp").status, 1);
  EXPECT_EQ(check_mock({"empty-for-missing-resource", "legacy-only"}, only, "mcp").status, 0);
  EXPECT_EQ(member_of("resources/read/missing", "level"), "should");
}

TEST_F(McpChecker, ChecksALegacyServerThatCannotTakeTheProbe) {
  for (const std::string fault : {"exits-on-probe", "ignores-probe"}) {
    EXPECT_EQ(check_mock({fault}, {"--timeout", "2"}, "mcp").status, 0) << fault;
    EXPECT_EQ(rules_with("fail"), Words{"start/survives-probe"}) << fault;
  }
}

TEST_F(McpChecker, GoesOnPastAServerThatIgnoresPing) {
  check_mock({"ignores-ping"}, {"--timeout", "2"}, "mcp");
  EXPECT_EQ(rules_with("fail"), Words{"ping/empty-result"});
  EXPECT_EQ(rules_with("blocked"), Words{"ping/during-handshake"});
}

TEST_F(McpChecker, QuotesTheErrorAboveAUsageText) {
  check_script(
      R"({"badInput": [{"log": "Error: invalid character\nUsage:\n  server [flags]\n\nFlags:\n  --version"}, {"exit": 1}]})",
      {"--only", "host-error/survives-bad-json"});
  EXPECT_CONTAINS(member_of("host-error/survives-bad-json", "message"), "its stderr says: Error: invalid character");
}

TEST_F(McpChecker, QuotesTheErrorInsideAnExceptionGroup) {
  check_script(R"json({"badInput": [{"log": ["  | ExceptionGroup: unhandled errors in a TaskGroup (1 sub-exception)\n",
      "  +-+---------------- 1 ----------------\n    | Traceback (most recent call last):\n",
      "    |   File \"server.py\", line 3, in read\n    | ValueError: no JSON\n",
      "    +------------------------------------\n"]}, {"exit": 1}]})json",
               {"--only", "host-error/survives-bad-json"});
  EXPECT_CONTAINS(member_of("host-error/survives-bad-json", "message"), "its stderr says: ValueError: no JSON");
  EXPECT_CONTAINS(member_of("host-error/survives-bad-json", "cause"), "an exception ends the process");
}

TEST_F(McpChecker, DoesNotBlameAnotherRuleForAnEarlyPing) {
  check_mock({"no-early-ping"}, {}, "mcp");
  EXPECT_EQ(rules_with("fail"), Words{"ping/during-handshake"});
}

TEST_F(McpChecker, DoesNotTakeAParseErrorForTheEndOfInput) {
  check_script(R"({"blankLine": [{"log": "ERROR serde error: EOF while parsing"}, {"exit": 0}]})",
               {"--only", "host-error/survives-blank-line"});
  EXPECT_EQ(rules_with("fail"), Words{"host-error/survives-blank-line"});
  EXPECT_EQ(member_of("host-error/survives-blank-line", "cause"), "");
}

TEST_F(McpChecker, CallsNoToolUnlessThatIsAllowed) {
  const std::string script = R"({"on": [{"method": "@tool:echo", "exit": 1}]})";
  EXPECT_EQ(check_script(script).status, 0);
  EXPECT_EQ(at(report, "otherRevisions.0.faults"), "[]");
  EXPECT_CONTAINS(at(report, "untested"), "--calls or --exercise");
  EXPECT_EQ(check_script(script, {"--calls", data.write("calls.json", R"([{"tool": "echo"}])")}).status, 1);
}

TEST_F(McpChecker, WarnsOfWhatAClientRefusesAndNamesIt) {
  EXPECT_EQ(check_mock({"dotted-name", "root-any-of", "too-many-tools"}, {"--only", "portable/*"}, "mcp").status, 0);
  EXPECT_EQ(rules_with("fail"), (Words{"portable/tool-count", "portable/name-characters", "portable/root-combinator"}));
  EXPECT_CONTAINS(member_of("portable/root-combinator", "message"), R"(the tool "odd" has anyOf, oneOf or allOf)");
  EXPECT_CONTAINS(member_of("portable/root-combinator", "message"), "the Anthropic API refuses");
}

TEST_F(McpChecker, SurvivesHostileSchemas) {
  const Finished finished = check_script(R"json({"tools": [
    {"name": "loops", "reply": {}, "inputSchema": {"type": "object", "$ref": "#"}, "outputSchema": {"type": "object", "allOf": [{"$ref": "#"}]}},
    {"name": "backtracks", "reply": {"a": "${200000|fill}!"}, "outputSchema": {"type": "object", "properties": {"a": {"pattern": "^(x+)+$"}}},
     "inputSchema": {"type": "object", "properties": {"a": {"type": "string", "pattern": "^(a*)*(?=b)\\1$"}}}}]})json",
                                         {"--exercise"});
  EXPECT_EQ(finished.status, 1) << finished.err;
  EXPECT_CONTAINS(member_of("tools/output/conforms", "message"), R"(structuredContent.a does not fit its "pattern")");
}

TEST_F(McpChecker, DoesNotBlameTextOutsideAsciiForAnExitAtAnUnknownTool) {
  check_script(R"({"on": [{"method": "tools/call", "params": {"name": {"$not": "echo"}}, "exit": 1}]})",
               {"--only", "framing/*", "--only", "tools/call/unknown-tool"});
  EXPECT_EQ(rules_with("fail"), Words{"tools/call/unknown-tool"});
  EXPECT_EQ(member_of("framing/non-ascii-text", "status"), "pass");
}

TEST_F(McpChecker, JudgesAClientThatEndsBeforeItListsTheTools) {
  const std::string client = data.write("client.py", R"py(
import json, subprocess, sys
server = subprocess.Popen([sys.argv[1]], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
prefix = "io.modelcontextprotocol/"
meta = {prefix + "protocolVersion": "2026-07-28", prefix + "clientCapabilities": {}}
def send(id, method, **params):
    request = {"jsonrpc": "2.0", "id": id, "method": method, "params": {**params, "_meta": meta}}
    print(json.dumps(request), file=server.stdin, flush=True)
def call(id, method, **params):
    send(id, method, **params)
    for line in server.stdout:
        if "not-yours" in line: sys.exit(1)
        if json.loads(line).get("id") == id: return
call(1, "server/discover")
send(2, "subscriptions/listen", notifications={"toolsListChanged": True})
call(3, "tools/call", name="echo", arguments={"text": "Hello"})
call(4, "tools/list")
)py");
  const Finished finished =
      check({"client", "--only", "client/subscriptions/routed", "--", "python3", client, "{server}"});
  EXPECT_EQ(member_of("client/subscriptions/routed", "status"), "pass") << finished.out << finished.err;
}

TEST_F(McpChecker, FindsOurOwnHostASoundClient) {
  const Finished finished =
      check({"client", "--dialect", "mcp", "--fail-on", "must", "--", program("plugboard"), "call", "--data-dir",
             data.path().string(), "--call-timeout", "3", "{plugin}", "echo"});
  EXPECT_EQ(finished.status, 0) << finished.out;
  EXPECT_EQ(rules_with("blocked"), Words());
  // It lets a result pass that it cannot check, with a warning in the log, and reads no batch.
  EXPECT_THAT(rules_with("fail"), testing::IsSubsetOf({"client/batch/answered", "client/schema/unknown-draft"}))
      << finished.out;
}

}  // namespace
}  // namespace plugboard::test
