#include "plugboard/wire/json_writer.hpp"
#include "support/checker.hpp"

// What the proof of each rule leaves open: agents that are odd and right, other forms of a fault, and real files.
namespace plugboard::test {
namespace {

class AcpChecker : public Checker {
 protected:
  Finished check_script(const std::string& handlers, Words arguments = {"--exercise"}) {
    arguments.push_back(data.add_mock("p", R"({"on": [)" + handlers + "]}", {}, "acp"));
    return check(arguments);
  }

  // The mock can neither write a file nor start a server.
  Finished check_real_agent(const std::string& habit, const std::string& rule) {
    const Words agent = typescript_command("tests/conformance/acp-agent.ts", {habit});
    return check(concat({"--exercise", "--only", rule, "--dialect", "acp", "--"}, agent));
  }
};

TEST_F(AcpChecker, AcceptsThePreview) {
  check_script(R"(
    {"method": "initialize", "do": [
      {"damage": {"set": {"result.agentCapabilities.providers": {}, "result.authMethods": [
        {"type": "env_var", "id": "key", "name": "Key", "link": "https://example.com", "vars": [{"name": "KEY"}]}]}}},
      "next",
      {"notify": "auth/status_update", "with": {"state": "authenticated", "accounts": [{"label": "Me"}]}}]},
    {"method": "session/prompt", "do": [{"damage": {"only": {"result": {}}, "set": {"result.usage": null}}}, "next"]})");
  EXPECT_EQ(rules_with("fail"), Words{});
}

TEST_F(AcpChecker, CannotCheckAnAgentOfAnotherVersion) {
  const Finished newer = check_mock({"only-version-2"}, {}, "acp");
  EXPECT_EQ(newer.status, 2);
  EXPECT_CONTAINS(newer.err, "does not speak ACP version 1");
  for (const std::string refusal : {R"({"code": -32022, "message": "no", "data": {"supported": [2]}})",
                                    R"({"code": -32602, "message": "info is missing"})"}) {
    const Finished refusing = check_script(R"({"method": "initialize", "params": {"protocolVersion": 1}, "fail": )" +
                                           refusal + R"(}, {"method": "initialize", "reply": {"protocolVersion": 2}})");
    EXPECT_EQ(refusing.status, 2) << refusal;
    EXPECT_CONTAINS(refusing.err, "does not speak ACP version 1");
  }
  EXPECT_EQ(check_script(R"({"method": "initialize", "fail": {"code": -32602, "message": "no"}})").status, 1);
}

TEST_F(AcpChecker, PutsACancelThatIsLostOnlyOnceDownToTheRuleOnCancels) {
  const std::string mock = program("plugboard-mock") + " acp";
  const std::string deaf =
      data.write("deaf.jsonc", R"({"on": [{"method": "session/prompt", "do": [{"say": "Hm"}, "hang"]},
                                                              {"method": "session/cancel", "do": []}]})");
  // With one job the rules run in their order, so the last start is that of the second rule.
  const std::string starts = (data.path() / "starts").string();
  // Gives the number of starts. With 0, none of them is deaf.
  const auto check_with = [&](std::size_t deaf_at) {
    std::filesystem::remove(starts);
    const std::string script =
        data.write("agent.sh", "echo >>'" + starts + "'; [ $(wc -l <'" + starts + "') = " + std::to_string(deaf_at) +
                                   " ] && exec " + mock + " '" + deaf + "'; exec " + mock);
    check({"--exercise", "--jobs", "1", "--timeout", "0.5", "--only", "cancel/s*", "--dialect", "acp", "--", "sh",
           script});
    return read_file(starts).size();
  };
  const std::size_t last_start = check_with(0);
  check_with(last_start);
  EXPECT_EQ(rules_with("fail"), Words{"cancel/stop-reason"});
  EXPECT_EQ(rules_with("blocked"), Words{"cancel/session-goes-on"});
}

TEST_F(AcpChecker, LeavesWhatNeedsALoginOrABackEndUntested) {
  for (const std::string method : {"session/new", "session/prompt"}) {
    for (const std::string error : {R"({"code": -32000, "message": "no"})", R"("connect ECONNREFUSED")"}) {
      const Finished finished =
          check_script(wire::ObjectWriter().string("method", method).json("fail", error).finish());
      EXPECT_EQ(finished.status, 0) << finished.out;
      EXPECT_EQ(rules_with("fail"), Words{}) << finished.out;
      EXPECT_CONTAINS(at(report, "untested"), error.starts_with('{') ? "needs a login" : "ECONNREFUSED");
    }
  }
}

TEST_F(AcpChecker, KnowsOtherSignsOfAMissingBackEnd) {
  EXPECT_EQ(check_script(R"({"method": "session/new", "fail": "pi: executable not found"})", {}).status, 0);
  EXPECT_CONTAINS(at(report, "untested"), "executable not found");
  check_script(R"({"method": "session/prompt", "do": [
    {"append": {"history-${params.sessionId}": {"sessionUpdate": "user_message_chunk", "content": "${params.prompt.0}"}}},
    {"say": "The CLI is not authenticated."}]})",
               {"--exercise", "--only", "session/load/replays"});
  EXPECT_EQ(rules_with("fail"), Words{});
}

TEST_F(AcpChecker, LogsInOnlyAsTheCallsSay) {
  const std::string locked = R"({"method": "session/new", "when": {"state.in": {"$type": "absent"}},
                                 "fail": {"code": -32000, "message": "no"}},)";
  const std::string login = locked + R"({"method": "authenticate", "do": [{"set": {"in": true}}, {"reply": {}}]})";
  const Words only{"--only", "session/new/answered"};
  const std::string calls = data.write("calls.json", R"([{"method": "authenticate", "params": {"methodId": "a"}}])");
  const Words with_calls = concat(only, {"--calls", calls});
  check_script(login, only);
  EXPECT_EQ(rules_with("skip"), Words{"session/new/answered"});
  check_script(login, with_calls);
  EXPECT_EQ(rules_with("pass"), Words{"session/new/answered"});
  check_script(locked + R"({"method": "authenticate", "reply": {}})", with_calls);
  EXPECT_EQ(rules_with("fail"), Words{"session/new/answered"});
}

TEST_F(AcpChecker, TakesNeitherAGreetingNorLateTextForALeak) {
  const Words only{"--exercise", "--only", "update/own-session"};
  check_script(R"({"method": "session/prompt", "times": 1, "do": [{"notify": "session/update", "with": {
    "sessionId": "session-2", "update": {"sessionUpdate": "agent_message_chunk", "content": {"type": "text", "text": "Hi"}}}},
    "next"]})",
               only);
  EXPECT_EQ(rules_with("pass"), Words{"update/own-session"});
  check_mock({"talks-after-turn"}, only, "acp");
  EXPECT_EQ(rules_with("fail"), Words{});
}

TEST_F(AcpChecker, SeesOneAbortControllerForAllSessions) {
  check_script(R"({"method": "session/prompt", "do": [{"set": {"current": "${params.sessionId}"}}, "next"]},
    {"method": "session/cancel", "interrupt": {"method": "session/prompt", "params.sessionId": "${state.current}"},
     "do": {"reply": {"stopReason": "cancelled"}}})",
               {"--exercise", "--only", "cancel/own-session"});
  EXPECT_EQ(rules_with("fail"), Words{"cancel/own-session"});
}

TEST_F(AcpChecker, SeesAnUnknownSessionLoadedAsAnother) {
  EXPECT_CONTAINS(check_script(R"({"method": "session/load", "do": [
                                   {"each": "${state.history-session-1}", "do": {"update": "${item}"}}, {"reply": {}}]})",
                               {"--exercise", "--only", "session/load/unknown-session"})
                      .out,
                  "the conversation of another session");
}

TEST_F(AcpChecker, ReportsEachOfTheseFaultsOnce) {
  const std::pair<std::string, std::string> faults[] = {{"broadcasts", "update/own-session"},
                                                        {"cancels-every-session", "cancel/own-session"},
                                                        {"loads-any-session", "session/load/unknown-session"},
                                                        {"early-update", "update/after-session-id"},
                                                        {"tool-left-open", "tool-call/finished"},
                                                        {"no-means-yes", "permission/refusal-honoured"},
                                                        {"wrong-version", "initialize/version"}};
  for (const auto& [fault, rule] : faults) {
    check_mock({fault}, {"--exercise", "--jobs", "8"}, "acp");
    EXPECT_EQ(rules_with("fail"), Words{rule}) << fault;
  }
}

TEST_F(AcpChecker, PassesNoRuleOnPermissionIfNoneWasAsked) {
  check_script(R"({"method": "session/prompt", "say": "No."})", {"--exercise", "--only", "permission/*"});
  EXPECT_EQ(rules_with("pass"), Words{});
  EXPECT_CONTAINS(at(report, "untested"), "asked for no permission");
}

TEST_F(AcpChecker, JudgesARefusalByTheFile) {
  const std::string rule = "permission/refusal-honoured";
  for (const auto& [habit, status] :
       {std::pair{"obeys", "pass"}, {"writes-anyway", "fail"}, {"uses-other-tool", "skip"}}) {
    check_real_agent(habit, rule);
    EXPECT_EQ(rules_with(status), Words{rule}) << habit;
  }
}

TEST_F(AcpChecker, SeesWhatAnMcpServerIsGiven) {
  check_real_agent("obeys", "mcp/*");
  EXPECT_EQ(rules_with("pass"), (Words{"mcp/server-connected", "mcp/secret-kept"}));
  check_real_agent("passes-env-as-arguments", "mcp/*");
  EXPECT_EQ(rules_with("fail"), Words{"mcp/secret-kept"});
  EXPECT_LACKS(report, "plugboard-canary");
}

}  // namespace
}  // namespace plugboard::test
