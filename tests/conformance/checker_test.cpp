#include "support/checker.hpp"

namespace plugboard::test {
namespace {

TEST_F(Checker, FindsNothingWrongWithTheBundledTunnel) {
  const Finished finished = check({"--exercise", data.add_tunnel("agent", "", {"asks-permission"})});
  EXPECT_EQ(finished.status, 0) << finished.out;
  EXPECT_EQ(at(report, "conformant"), "true");
  EXPECT_EQ(text_at(report, "dialect"), "ora-ipc");
  EXPECT_EQ(rules_with("fail"), Words{});
  const Words needs_signals = process::has_signals() ? Words{} : Words{"process/exits-on-sigterm"};
  EXPECT_EQ(rules_with("skip"),
            concat(needs_signals, {"calls/answered", "calls/expected", "idle/after-calls", "ping/shape"}));
}

TEST_F(Checker, RaisesNoAlarmOverWhatIsLegal) {
  for (const std::string habit : {"stderr-flood", "no-agent", "needs-login", "asks-permission"}) {
    EXPECT_EQ(check_mock({habit}, {"--exercise"}).status, 0) << habit;
    EXPECT_EQ(rules_with("fail"), Words{}) << habit;
  }
  EXPECT_EQ(check_mock({"split-output"}, {"--only", "lifecycle/activate/answered"}).status, 0);
}

TEST_F(Checker, RaisesNoAlarmOverWhatIsLegalInTheOtherDialects) {
  const std::pair<std::string, std::string> habits[] = {
      {"ora", "workbench"},     {"ora", "not-installed"}, {"ora", "stderr-flood"},   {"webcodex", "crlf"},
      {"executa", "version-1"}, {"acp", "needs-login"},   {"acp", "asks-permission"}};
  for (const auto& [dialect, habit] : habits) {
    EXPECT_EQ(check_mock({habit}, {"--exercise"}, dialect).status, 0) << habit;
    EXPECT_EQ(rules_with("fail"), Words{}) << habit;
  }
}

TEST_F(Checker, RunsNoToolAndNoPromptInAnyDialectUnlessAllowed) {
  for (const std::string dialect : {"ora", "webcodex", "executa", "acp"}) {
    const std::string folder = data.add_mock(
        dialect, R"({"on": [{"method": ["session/prompt", "echo", "@tool:echo", "@tool:recall"], "exit": 1}]})", {},
        dialect);
    EXPECT_CONTAINS(check({folder}).out, "Left untested: ");
    EXPECT_EQ(rules_with("fail"), Words{}) << dialect;
    EXPECT_EQ(check({folder, "--exercise"}).status, 1) << dialect;
  }
}

TEST_F(Checker, AllowsAnAgentOnlyEditsInsideItsOwnFolder) {
  const auto is_allowed = [&](const std::string& call) {
    const std::string script = R"({"on": [{"method": "session/prompt", "when": {"text": {"$glob": "Write *"}}, "do": [
      {"ask": {"toolCall": )" + call +
                               R"(, "options": [{"optionId": "yes", "name": "Yes", "kind": "allow_once"}]}},
      {"if": {"answer.result.outcome.optionId": "yes"}, "then": {"exit": 1}}]}]})";
    return check({data.add_mock("p", script, {}, "acp"), "--exercise", "--only", "permission/allowed-turn-ends"})
               .status == 1;
  };
  const std::string inside = R"({"path": "${state.cwd-${params.sessionId}}/a"})";
  EXPECT_TRUE(is_allowed(R"({"toolCallId": "c", "kind": "edit", "locations": [)" + inside + "]}"));
  EXPECT_FALSE(is_allowed(R"({"toolCallId": "c", "kind": "execute", "locations": [)" + inside + "]}"));
  EXPECT_FALSE(is_allowed(R"({"toolCallId": "c", "kind": "edit"})"));
  EXPECT_FALSE(is_allowed(R"({"toolCallId": "c", "kind": "edit", "locations": [)" + inside +
                          R"(, {"path": "${state.cwd-${params.sessionId}}/../a"}]})"));
}

TEST_F(Checker, NamesTheRealCauseOfABadLine) {
  const std::pair<std::string, std::string> causes[] = {
      {"banner", "framing/no-stray-text"},   {"pretty-printed", "framing/one-line"},
      {"no-line-end", "framing/line-ended"}, {"bad-json", "json/well-formed"},
      {"unflushed", "framing/flushed"},      {"bom", "json/no-bom"}};
  for (const std::string dialect : {"webcodex", "executa", "acp"}) {
    for (const auto& [fault, rule] : causes) {
      check_mock({fault}, {"--timeout", fault == "no-line-end" || fault == "unflushed" ? "0.3" : "60"}, dialect);
      EXPECT_EQ(rules_with("fail"), Words{rule}) << dialect;
    }
  }
}

TEST_F(Checker, TakesNoCauseFromWordsThatItQuotes) {
  const std::string script =
      R"({"on": [{"method": "session/load", "fail": "the store said -32601 after its answer"}]})";
  const Finished finished =
      check({data.add_mock("p", script, {}, "acp"), "--exercise", "--only", "session/load/replays"});
  EXPECT_EQ(rules_with("fail"), Words{"session/load/replays"});
  EXPECT_CONTAINS(finished.out, "-32601");
  EXPECT_LACKS(finished.out, "cause:");
}

TEST_F(Checker, OwnsUpToWhatItCouldNotTry) {
  EXPECT_CONTAINS(check_mock({"needs-login"}, {"--exercise"}, "acp").out,
                  " rules (the agent needs a login before it opens a session");
  EXPECT_CONTAINS(
      check_mock({"workbench", "ignores-unknown-methods", "ignores-shutdown"}, {"--timeout", "0.5"}, "ora").out,
      "(jsonrpc/unknown-method/answered has to pass first)");
}

TEST_F(Checker, JudgesAnExecutaErrorThatComesInAFile) {
  const std::string script = data.write("plugin.sh", R"(while read -r line; do
    id=$(echo "$line" | sed 's/.*"id":\([0-9]*\).*/\1/'); file=$(mktemp)
    case $line in
      *describe*) body='"result":{"version":"1.0.0","tools":[{"name":"t","description":""}]}' ;;
      *) body='"error":{"code":-32601,"message":"no"}' ;;
    esac
    echo "{\"jsonrpc\":\"2.0\",\"id\":$id,$body}" >"$file"
    echo "{\"jsonrpc\":\"2.0\",\"id\":$id,\"__file_transport\":\"$file\"}"
  done)");
  check({"--only", "jsonrpc/unknown-method/code", "--dialect", "executa", "--", "sh", script});
  EXPECT_EQ(rules_with("pass"), Words{"jsonrpc/unknown-method/code"});
}

TEST_F(Checker, TellsAPromptThatTheAgentCannotTakeFromAModelThatFails) {
  const auto status_if = [&](const std::string& pattern) {
    const std::string script =
        R"({"on": [{"method": "session/prompt", "params": )" + pattern + R"(, "fail": "KeyError"}]})";
    return check({data.add_mock("p", script, {}, "acp"), "--exercise", "--only", "prompt/resource-link"}).status;
  };
  EXPECT_EQ(status_if(R"({"prompt": {"$has": {"type": "resource_link"}}})"), 1);
  EXPECT_EQ(status_if("{}"), 0);
}

TEST_F(Checker, DoesNotFailAPluginForBeingRunBesideItself) {
  check_mock({"single-instance"}, {"--jobs", "8"}, "webcodex");
  EXPECT_EQ(rules_with("fail"), Words{"process/second-copy"});
}

TEST_F(Checker, FindsNothingWrongWithTheShippedHost) {
  const Finished finished = check({"host", "--jobs", "6", "--", program("plugboard"), "serve", "--call-timeout", "5"});
  const std::size_t needing_signals = process::has_signals() ? 0 : 1;
  EXPECT_EQ(rules_with("pass").size() + needing_signals, wire::JsonView(report)["rules"].elements().size())
      << finished.out;
}

// The faults that no rule names as its proof.
TEST_F(Checker, FindsTheMocksOtherFaultsToo) {
  for (const auto& [fault, rule] : std::map<std::string, std::string>{{"garbles-non-ascii", "framing/non-ascii-text"},
                                                                      {"last-event-late", "agent/turn/last-event"},
                                                                      {"negative-length", "framing/length-positive"},
                                                                      {"stdout-flood", "framing/no-stray-text"}}) {
    check_mock({fault}, {"--exercise", "--only", rule, "--timeout", "60"});
    EXPECT_EQ(rules_with("fail"), Words{rule}) << fault;
  }
}

TEST_F(Checker, FindsNothingWrongWithTheShippedClient) {
  const Finished finished = check({"client", "--", program("plugboard"), "prompt", "{plugin}", "Hello"});
  EXPECT_EQ(finished.status, 0);
  EXPECT_EQ(rules_with("fail"), Words{}) << finished.out;
  EXPECT_GE(rules_with("pass").size(), 25);
}

TEST_F(Checker, SendsNoPromptAndNoCallOfThePluginsUnlessAllowed) {
  const std::string folder = data.add_mock("p", R"({"on": [{"method": ["session/prompt", "echo"], "exit": 1}]})");
  const Finished careful = check({folder});
  EXPECT_EQ(careful.status, 0);
  EXPECT_CONTAINS(careful.out, "Left untested: prompts (--exercise), the plugin's own methods (--calls).");
  EXPECT_EQ(check({folder, "--exercise"}).status, 1);
  EXPECT_EQ(check({folder, "--calls", data.write("calls.json", "\xef\xbb\xbf[{\"method\": \"echo\"}]\r\n")}).status, 1);
}

TEST_F(Checker, ReportsOneRootCauseOnceAndBlocksTheRest) {
  const std::pair<std::string, std::string> causes[] = {{"exits-at-start", "lifecycle/initialize/answered"},
                                                        {"little-endian", "framing/length-big-endian"},
                                                        {"forward-unwrapped", "agent/forward/shape"},
                                                        {"length-in-characters", "framing/non-ascii-text"}};
  for (const auto& [fault, rule] : causes) {
    EXPECT_EQ(check_mock({fault}).status, 1) << fault;
    EXPECT_EQ(rules_with("fail"), Words{rule});
    EXPECT_FALSE(rules_with("blocked").empty()) << fault;
  }
}

TEST_F(Checker, TellsAWrongLengthFromBadJson) {
  EXPECT_CONTAINS(check_mock({"length-too-long"}, {"--timeout", "1"}).out, "it seems to count the type byte");
  EXPECT_EQ(rules_with("fail"), Words{"framing/length-exact"});
}

TEST_F(Checker, ADeadPluginIsNotConformantEvenUnderOnly) {
  const Finished finished = check_mock({"exits-at-start"}, {"--only", "json/*"});
  EXPECT_EQ(finished.status, 1);
  EXPECT_CONTAINS(finished.out, "fatal: no licence file");
  EXPECT_EQ(check_mock({"exits-at-start"}, {"--only", "ping/shape"}).status, 1);
}

TEST_F(Checker, AWarningLeavesThePluginConformant) {
  const Finished finished = check_mock({"huge-number"});
  EXPECT_EQ(finished.status, 0);
  EXPECT_CONTAINS(finished.out, "WARN json/portable-numbers");
}

TEST_F(Checker, MarksTheOffendingByteAndGivesCauseFixAndCommand) {
  const std::string out = check_mock({"bad-utf8"}).out;
  EXPECT_CONTAINS(
      out,
      "  bytes:    "
      "{\"jsonrpc\":\"2.0\",\"id\":\"h:1\",\"city\":\"Z\\xfcrich\",\"result\":{\"wireVersion\":1,\"runtimeVersion...\n"
      "                                                 ^\n  cause:    text is written");
  EXPECT_CONTAINS(out, "  fix:      encode as UTF-8");
  EXPECT_CONTAINS(out, " --only json/utf-8 --idle 0.01 --dialect ora-ipc -- plugboard-mock ora-ipc --fault=bad-utf8\n");
}

TEST_F(Checker, NamesEveryForeignSchemaKeywordAtOnceAndMarksOne) {
  const std::string script = R"({"tools": [
    {"name": "a", "description": "A", "reply": "ok", "inputSchema": {"type": "object", "properties": {
      "format": {"type": "integer", "minimum": 0, "default": 0}}}},
    {"name": "b", "description": "B", "reply": "ok", "inputSchema": {"type": "object", "properties": {
      "list": {"type": "array", "items": {"type": "string", "pattern": "x"}}}}}]})";
  EXPECT_CONTAINS(check({data.add_mock("p", script, {}, "webcodex"), "--only", "tools/schema-keywords"}).out,
                  "in all, the tools use \"default\", \"minimum\", \"pattern\"");
  for (const wire::JsonView rule : wire::JsonView(report)["rules"].elements()) {
    if (!rule["status"].equals("fail")) continue;
    const auto [text, mark] = rule["evidence"].pick("text", "mark");
    EXPECT_EQ(text.string().substr(mark.integer().value_or(0), 9), "\"default\"");
  }
  EXPECT_EQ(rules_with("fail"), Words{"tools/schema-keywords"});
}

TEST_F(Checker, SaysThatATextItemHoldsANumber) {
  const std::string script = R"({"on": [{"method": "tools/call", "params": {"name": "echo"},
                                         "reply": {"content": [{"type": "text", "text": 0}]}}]})";
  EXPECT_CONTAINS(check({data.add_mock("p", script, {}, "webcodex"), "--exercise", "--only", "result/text-items"}).out,
                  R"(content[0] must have a string as "text", not a value of type number)");
}

TEST_F(Checker, APluginsTextCannotSteerTheTerminal) {
  const Finished finished = check({data.add_mock("p", R"({"start": [{"log": "\u001b[2Jstderr"}, {"exit": 1}]})")});
  EXPECT_CONTAINS(finished.out, "\\x1b[2Jstderr");
  EXPECT_LACKS(finished.out, "\x1b");
}

TEST_F(Checker, SaysWhyItCouldNotRun) {
  const std::pair<Words, std::string> cases[] = {
      {{"--", "plugboard-mock"}, "choose one with --dialect"},
      {{"--dialect", "oraipc", "--", "plugboard-mock"}, "did you mean \"ora-ipc\""},
      {{"--dialect", "ora-ipc", "--", "no-such-program"}, "no executable of that name"},
      {{data.path().string()}, "has no plugin manifest"},
      {{data.add_mock("p"), "--only", "nothing"}, "matches no rule"},
      {{data.add_mock("p"), "--calls", data.write("calls.json", R"([{"metod": "x"}])")}, "did you mean \"method\""}};
  for (const auto& [arguments, reason] : cases) {
    const Finished finished = check(arguments);
    EXPECT_EQ(finished.status, 2) << reason;
    EXPECT_CONTAINS(finished.err, reason);
  }
}

TEST_F(Checker, ListsAndExplainsItsRules) {
  const std::string rules = run({program("plugboard-check"), "rules", "--json", "--dialect", "ora-ipc"}).out;
  EXPECT_GE(wire::JsonView(rules).elements().size(), 35);
  EXPECT_EQ((Words{text_at(rules, "0.id"), text_at(rules, "0.dialect"), text_at(rules, "0.level")}),
            (Words{"manifest/valid", "ora-ipc", "must"}));
  EXPECT_CONTAINS(run({program("plugboard-check"), "explain", "framing/flushed"}).out, "--fault unflushed");
  EXPECT_CONTAINS(run({program("plugboard-check"), "explain", "framing/flush"}).err,
                  "did you mean \"framing/flushed\"");
}

TEST_F(Checker, BlamesNoOtherRuleForMessagesThatShareARead) {
  check_mock({"drops-joined-input"}, {"--timeout", "2"}, "acp");
  EXPECT_EQ(rules_with("fail"), Words{"framing/joined-input"});
}

TEST_F(Checker, ReportsADecodingFaultOnce) {
  for (const std::string dialect : {"acp", "ora-ipc"}) {
    check_mock({"decodes-as-latin1"}, {"--only", "framing/*"}, dialect);
    EXPECT_EQ(rules_with("fail"), Words{"framing/non-ascii-text"}) << dialect;
  }
}

TEST_F(Checker, PutsAnExitThatComesByItselfDownToIdlingAlone) {
  check_mock({"exits-when-idle", "drops-split-input"},
             {"--idle", "60", "--timeout", "60", "--only", "idle/*", "--only", "framing/split-input"}, "executa");
  EXPECT_EQ(rules_with("fail"), Words{"idle/keeps-serving"});
}

TEST_F(Checker, KnowsTextThatIsShorterThanAFramesLength) {
  for (const std::string dialect : {"ora", "ora-ipc"}) {
    for (const std::string text : {".", "ok", "A"}) {
      check({data.add_mock("p", R"({"damage": {"before": ")" + text + "\"}}", {}, dialect), "--only", "framing/*"});
      EXPECT_EQ(rules_with("fail"), Words{"framing/no-stray-text"}) << dialect << text;
    }
  }
}

TEST_F(Checker, LeavesAnAgentIdleWithASessionOpen) {
  const std::string script = R"({"on": [{"method": "session/new", "do": ["next", {"delay": 0.2}, {"exit": 1}]}]})";
  check({data.add_mock("p", script, {}, "acp"), "--idle", "60", "--only", "idle/keeps-serving"});
  EXPECT_CONTAINS(member_of("idle/keeps-serving", "message"), "s alone (--idle), it exited with status 1");
}

}  // namespace
}  // namespace plugboard::test
