#include "support/checker.hpp"

// A pass means that it was tried.
namespace plugboard::test {
namespace {

class CheckerTools : public Checker {
 protected:
  Finished check_script(const std::string& dialect, const std::string& script, Words arguments) {
    arguments.push_back(data.add_mock("p", script, {}, dialect));
    return check(arguments);
  }
};

TEST_F(CheckerTools, AreNamedIfNeverCalledOrNeverSuccessful) {
  const std::string script = R"({"tools": [
    {"name": "sulks", "description": "d", "fail": "no luck"},
    {"name": "picky", "description": "d", "reply": "ok", "inputSchema": {"type": "object", "required": ["m"],
      "properties": {"m": {"type": "string", "enum": ["too long"], "maxLength": 2}}}}]})";
  const std::string out = check_script("webcodex", script, {"--exercise"}).out;
  EXPECT_CONTAINS(
      out, R"(Left untested: the tool "picky" (never called: no arguments could be made for its schema; use --calls), )"
           R"(the tool "sulks" (never succeeded: "no luck").)");
  EXPECT_CONTAINS(check_script("webcodex", script, {}).out, R"(the tools "echo" "picky" "sulks" (never called))");
}

TEST_F(CheckerTools, AreAllTriedThoughOneEndsTheProcess) {
  const std::string script = R"({"tools": [
    {"name": "a", "description": "d", "if": {"params.rows": {"$has": {"$type": "string"}}}, "then": {"exit": 3},
     "parameters": [{"name": "rows", "type": "array", "items_type": "string", "description": "d", "required": false}]},
    {"name": "b", "description": "d", "exit": 4},
    {"name": "c", "description": "d", "reply": {"error": "hidden in a success"}}]})";
  check_script("executa", script, {"--exercise"});
  EXPECT_EQ(rules_with("fail"), (Words{"invoke/answered", "invoke/no-error-inside-success"}));
  EXPECT_CONTAINS(member_of("invoke/answered", "message"),
                  R"(for the call of "a" with {"rows":["sample"]}, it exited with status 3)");
  EXPECT_CONTAINS(member_of("invoke/answered", "message"),
                  R"(Also for the call of "b" with {}, it exited with status 4)");
  EXPECT_CONTAINS(member_of("invoke/no-error-inside-success", "transcript"), "hidden in a success");
}

TEST_F(CheckerTools, GetAWrongTypeInEachArgumentAndInAnArraysElements) {
  const std::string script = R"({"tools": [{"name": "a", "description": "d",
    "if": {"params.title": {"$type": "string"}, "params.rows": {"$has": {"$type": "number"}}}, "then": {"exit": 3},
    "parameters": [{"name": "title", "type": "string", "description": "d"},
                   {"name": "rows", "type": "array", "items_type": "string", "description": "d"}]}]})";
  check_script("executa", script, {"--exercise", "--only", "invoke/wrong-type/answered"});
  EXPECT_CONTAINS(member_of("invoke/wrong-type/answered", "message"), R"({"title":"sample","rows":[7]}, it exited)");
}

TEST_F(CheckerTools, GetTheWordsThatTheirDescriptionListsForAParameter) {
  const std::string script = R"({"tools": [{"name": "a", "description": "Use 'action' to select: wind | tick",
    "if": {"params.action": "tick"}, "then": {"exit": 3},
    "parameters": [{"name": "action", "type": "string", "description": "What to do"}]}]})";
  check_script("executa", script, {"--exercise", "--only", "invoke/answered"});
  EXPECT_CONTAINS(member_of("invoke/answered", "message"), R"({"action":"tick"})");
}

TEST_F(CheckerTools, AreJudgedThoughAnEarlierOneLacksAService) {
  const std::string script = R"({"tools": [
    {"name": "a", "description": "d", "fail": "ECONNREFUSED", "parameters": [{"name": "x", "type": "string", "description": "d"}]},
    {"name": "b", "description": "d", "reply": "ok", "parameters": [{"name": "x", "type": "string", "description": "d"}]}]})";
  check_script("executa", script, {"--exercise", "--only", "invoke/missing-argument/code"});
  EXPECT_CONTAINS(member_of("invoke/missing-argument/code", "message"), R"(the call of "b" with {})");
}

TEST_F(CheckerTools, MayFailOnceWithoutTheContextBeingBlamed) {
  const std::string script = R"({"on": [{"method": "@tool:echo",
    "do": [{"add": {"calls": 1}}, {"if": {"state.calls": 2}, "then": {"fail": "a file is in use"}, "else": "next"}]}]})";
  check_script("executa", script, {"--exercise", "--only", "invoke/*context*"});
  EXPECT_EQ(rules_with("pass"), (Words{"invoke/without-context", "invoke/unknown-context-key"}));
}

TEST_F(CheckerTools, DoNotPassARuleWhoseOccasionNeverCame) {
  check_mock({"version-1"}, {"--exercise", "--only", "reverse/*"}, "executa");
  EXPECT_EQ(rules_with("pass"), Words{});
  EXPECT_EQ(member_of("reverse/has-invoke-id", "message"), "no reverse call came up");
}

TEST_F(CheckerTools, LeaveAGapIfNoneMakesTheReverseCallsThatThePluginDeclares) {
  const std::string calls = data.write("calls.json", R"([{"tool": "echo"}])");
  EXPECT_CONTAINS(check_mock({}, {"--calls", calls, "--only", "reverse/*"}, "executa").out,
                  R"(7 rules (it declares "storage", but no call made a reverse call)");
  EXPECT_LACKS(check_mock({"version-1"}, {"--calls", calls, "--only", "reverse/*"}, "executa").out, "it declares");
}

TEST_F(CheckerTools, AreNotListedInAnswerToANotification) {
  const std::string script = R"({"on": [{"method": "describe", "when": {"kind": "notification"},
    "send": {"jsonrpc": "2.0", "id": null, "result": {"tools": []}}}]})";
  check_script("executa", script, {"--only", "jsonrpc/notification/no-reply"});
  EXPECT_EQ(member_of("jsonrpc/notification/no-reply", "message"), R"(it answered the notification "describe")");
}

TEST_F(CheckerTools, GetCanariesOrTheListedCredentialsWhichNoReportShows) {
  const std::string script = R"({"state": {"credentials": [{"name": "API_KEY"}]},
    "on": [{"method": "@tool:echo", "do": [{"log": "key: ${outer.params.context.credentials.API_KEY}"}, "next"]}]})";
  check_script("executa", script, {"--exercise"});
  EXPECT_EQ(rules_with("fail"), Words{"credentials/not-logged"});
  EXPECT_CONTAINS(member_of("credentials/not-logged", "message"), R"(the credential "API_KEY")");

  const std::string calls =
      data.write("calls.json", R"([{"tool": "echo", "credentials": {"API_KEY": "sk-really-secret"}}])");
  const Finished finished = check_script("executa", script, {"--calls", calls});
  EXPECT_EQ(rules_with("fail"), Words{"credentials/not-logged"});
  EXPECT_LACKS(report + finished.out, "really-secret");
}

TEST_F(CheckerTools, GetStandInsOrTheAnswersOfAFile) {
  const std::string script = R"({"tools": [{"name": "ask", "description": "d", "do": [
    {"call": "sampling/createMessage", "with": {"maxTokens": 9, "context": "${outer.params.context}",
                                                "messages": [{"role": "user", "content": {"type": "text", "text": "Hi"}}]}},
    {"reply": "${answer}"}]}]})";
  const auto gets = [&](const std::string& answer, const std::string& replies) {
    Words arguments{"--only", "calls/expected", "--calls",
                    data.write("calls.json", R"([{"tool": "ask", "expect": {"data": )" + answer + "}}]")};
    if (!replies.empty()) arguments.insert(arguments.end(), {"--reverse", data.write("reverse.json", replies)});
    check_script("executa", script, arguments);
    return member_of("calls/expected", "status");
  };
  EXPECT_EQ(gets(R"({"result": {"content": {"text": "A stand-in answer."}}})", ""), "pass");
  EXPECT_EQ(gets(R"({"result": {"model": "mine"}})", ""), "fail");
  EXPECT_EQ(
      gets(R"({"result": {"model": "mine"}})", "\xef\xbb\xbf{\"sampling/createMessage\": {\"model\": \"mine\"}}\r\n"),
      "pass");
  EXPECT_EQ(gets(R"({"error": {"code": -32002}})", R"([
              {"method": "sampling/createMessage", "params": {"maxTokens": 1}, "result": {}},
              {"method": "sampling/createMessage", "params": {"maxTokens": 9}, "error": {"code": -32002, "message": "quota"}}])"),
            "pass");
  const Finished refused =
      check_script("executa", script, {"--reverse", data.write("reverse.json", R"([{"method": "m"}])")});
  EXPECT_EQ(refused.status, 2);
  EXPECT_CONTAINS(refused.err, R"(must have either "result" or "error")");
}

TEST_F(CheckerTools, MayUseTheUserScopeIfTheManifestDeclaresItInEitherWay) {
  for (const std::string declaration :
       {R"("result.storage": {"scopes": {"user": "rw"}})", R"("result.host_capabilities": ["aps.scope.user.read"])"}) {
    const std::string script = R"({"damage": {"only": {"result": {"tools": []}}, "set": {)" + declaration + "}}}";
    check({data.add_mock("p", script, {"undeclared-scope"}, "executa"), "--exercise", "--only",
           "reverse/storage-scope-declared"});
    EXPECT_EQ(rules_with("pass"), Words{"reverse/storage-scope-declared"}) << declaration;
  }
}

TEST_F(CheckerTools, GetNoRequestLargerThanTheirSchemasAdmit) {
  const auto status_with = [&](const std::string& text) {
    const std::string script = R"({"on": [{"method": "tools/list", "when": {"size": {"$above": 9000}}, "exit": 1},
      {"method": "tools/list", "reply": {"tools": [{"name": "t", "description": "d",
        "inputSchema": {"type": "object", "additionalProperties": false, "properties": {"s": )" +
                               text + "}}}]}}]}";
    return check_script("webcodex", script, {"--only", "framing/large-input"}).status;
  };
  EXPECT_EQ(status_with(R"({"type": "string", "maxLength": 8})"), 0);
  EXPECT_EQ(status_with(R"({"type": "string"})"), 1);
}

TEST_F(CheckerTools, OfAWorkbenchAreCalledAsOraCallsThem) {
  const std::string script = R"({"on": [{"method": "echo", "do": [
    {"expect": {"params.surface.generation": {"$type": "number"}, "params.input.surface": {"$type": "absent"}}}, "next"]}]})";
  const std::string calls =
      data.write("calls.json", R"([{"method": "echo", "params": {"n": 1}, "expect": {"input": {"n": 1}}},
    {"method": "echo", "params": {"surface": {"instance_id": 5, "generation": 5}, "input": 2}, "expect": {"input": 2}}])");
  check({data.add_mock("p", script, {"workbench"}, "ora"), "--exercise", "--calls", calls, "--only", "calls/*",
         "--only", "generated/*"});
  EXPECT_EQ(rules_with("pass").size(), 3) << report;
}

TEST_F(CheckerTools, MustNotGiveASamplingMessageAsPlainText) {
  const std::string script = R"({"tools": [{"name": "ask", "description": "d",
    "call": "sampling/createMessage", "with": {"maxTokens": 9, "messages": [{"role": "user", "content": "Hi"}]}}]})";
  check_script("executa", script, {"--exercise", "--only", "reverse/params-valid"});
  EXPECT_CONTAINS(member_of("reverse/params-valid", "message"), R"("messages[].content" must be {"type": "text")");
}

TEST_F(CheckerTools, AreEachOverlappedWhileTheyWaitForTheirHost) {
  const std::string script = R"({"tools": [
    {"name": "a", "description": "d", "call": "storage/get", "with": {"key": "k", "context": "${outer.params.context}"}}]})";
  check({data.add_mock("p", script, {"drops-requests-while-waiting"}, "executa"), "--exercise", "--timeout", "2",
         "--only", "reverse/overlap/before-answer"});
  EXPECT_CONTAINS(member_of("reverse/overlap/before-answer", "message"),
                  R"(while the "storage/get" of "recall" was open)");
}

TEST_F(CheckerTools, GetNothingFromAFileInSilence) {
  const std::string replies = data.write("reverse.json", R"({"storage/got": {}, "storage/get": {"exists": false}})");
  EXPECT_CONTAINS(check_mock({}, {"--exercise", "--reverse", replies, "--only", "invoke/answered"}, "executa").out,
                  R"(the answers to "storage/got" in --reverse (never used))");
  const std::string calls = data.write("calls.json", R"([{"tool": "echo", "credentials": {"KEY": "k"}}])");
  EXPECT_CONTAINS(check_mock({}, {"--calls", calls}, "webcodex").err, "webcodex cannot carry them");
  EXPECT_CONTAINS(check_mock({}, {"--calls", data.write("calls.json", R"([{"arguments": {}}])")}, "webcodex").err,
                  "[0].tool");
}

TEST_F(Checker, AnErrorIsAnExceptionOnlyWithATracebackThatDoesNotBlameTheMachine) {
  const auto status_with = [&](const std::string& log) {
    const std::string script = R"({"on": [{"method": "invoke", "params": {"tool": "echo"}, "do": [{"log": ")" + log +
                               R"("}, {"fail": {"code": -32603, "message": "failed"}}]}]})";
    check({"--exercise", "--only", "invoke/no-exception", data.add_mock("p", script, {}, "executa")});
    return member_of("invoke/no-exception", "status");
  };
  EXPECT_EQ(status_with("could not do that"), "pass");
  EXPECT_EQ(status_with("Error: connect ECONNREFUSED\\n    at echo (main.js:9:3)"), "pass");
  EXPECT_EQ(status_with("TypeError: text is null\\n    at echo (main.js:9:3)"), "fail");
}

TEST_F(Checker, KeepsThePlaceThatNodePrintsAboveAnError) {
  const std::string script =
      R"json({"start": [{"log": ["file:///p/tool.ts:3\n  return {{\n  ^\n\nSyntaxError: Unexpected token\n",
    {"repeat": 10, "text": "    at parse (node:internal/modules/typescript:67:36)\n"}]}, {"exit": 1}]})json";
  EXPECT_CONTAINS(check({data.add_mock("p", script, {}, "executa")}).out, "file:///p/tool.ts:3");
}

}  // namespace
}  // namespace plugboard::test
