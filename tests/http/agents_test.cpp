#include "support/served.hpp"

namespace plugboard::test {
namespace {

// The same routes must do the same for the mock agent, however it is reached.
class Agents : public Served, public ::testing::WithParamInterface<std::string> {
 protected:
  void open(const std::string& script = "", const Words& faults = {}) {
    GetParam() == "tunnel" ? data.add_tunnel("agent", script, faults)
                           : data.add_mock("agent", script, faults, GetParam());
    agent = start("agent");
    session = new_session(agent);
  }

  HttpClient say(const std::string& text) { return prompt(agent, session, text); }
  Answer cancel() { return post(agent + "/cancel", R"({"agentSessionId":")" + session + "\"}"); }

  Answer answer(const std::string& permission_id, const std::string& option) {
    return post(agent + "/permission", R"({"agentSessionId":")" + session + R"(","permissionId":")" + permission_id +
                                           R"(","outcome":{"outcome":"selected","optionId":")" + option + "\"}}");
  }

  std::string forward_body(const std::string& method, const std::string& more_params) {
    return R"({"agentSessionId":")" + session + R"(","message":{"method":")" + method + R"(","params":{"sessionId":")" +
           session + "\"," + more_params + "}}}";
  }

  std::string agent;
  std::string session;
};

INSTANTIATE_TEST_SUITE_P(, Agents, ::testing::Values("tunnel", "ora-ipc", "ora", "acp"), param_as_name);

const Words kCancelledEnding{R"({"type":"data","data":{"type":"completed","stopReason":"cancelled"}})",
                             R"({"type":"end"})"};

TEST_P(Agents, ConnectGivesTheAgentsInfoAndIgnoresAgentPath) {
  open();
  const Answer connected = post(agent + "/connect", R"({"agentPath":"/bin/false"})");
  EXPECT_EQ(text_at(connected.body, "result.status"), "connected");
  EXPECT_EQ(text_at(connected.body, "result.agentInfo.name"), "plugboard-mock");
  EXPECT_EQ(at(connected.body, "result.agentCapabilities.loadSession"), "true");
}

TEST_P(Agents, ForwardPassesResultsAndErrorCodesOn) {
  open();
  EXPECT_EQ(at(post(agent + "/forward",
                    R"({"agentSessionId":"s","message":{"method":"echo","params":{"n":9007199254740993}}})")
                   .body,
               "result"),
            R"({"agentSessionId":"s","response":{"n":9007199254740993}})");
  const Answer unknown = post(agent + "/forward", R"({"message":{"method":"_no/such"}})");
  EXPECT_EQ(summary(unknown), "502 plugin_rpc_error completed");
  EXPECT_EQ(at(unknown.body, "error.rpc.code"), "-32601");
  EXPECT_EQ(summary(post(agent + "/forward", R"({"message":{"params":{}}})")),
            "400 invalid_plugin_request not_started");
}

TEST_P(Agents, APromptStreamsExactlyTheDocumentedLines) {
  open();
  const auto chunk = [](const std::string& text) {
    return R"({"type":"data","data":{"type":"session_update","update":{"sessionUpdate":"agent_message_chunk",)"
           R"("content":{"type":"text","text":")" +
           text + "\"}}}}";
  };
  EXPECT_EQ(say("é").remaining_lines(),
            (Words{chunk("You said: "), chunk("é"),
                   R"({"type":"data","data":{"type":"completed","stopReason":"end_turn"}})", R"({"type":"end"})"}));
  const std::string blocks = R"(","prompt":[{"type":"text","text":"a"},{"type":"text","text":"b"}]})";
  EXPECT_CONTAINS(post(agent + "/prompt", R"({"agentSessionId":")" + session + blocks).body, chunk("ab"));
}

TEST_P(Agents, AFailedTurnEndsWithTheAgentsError) {
  open();
  const Words lines = say("/fail").remaining_lines();
  ASSERT_EQ(lines.size(), 1);
  EXPECT_TRUE(lines[0].starts_with(R"({"type":"error","error":{"code":-32042,"message":"the model is out of reach")"))
      << lines[0];
}

TEST_P(Agents, ATurnEndsWhenItsAgentDies) {
  open();
  const Words lines = say("/crash").remaining_lines();
  EXPECT_EQ(spoken(lines), "about to crash");
  EXPECT_CONTAINS(text_at(lines.back(), "error.message"),
                  "exited with status 7; its last stderr lines: fatal: told to crash");
  EXPECT_EQ(text_at(lines.back(), "error.outcome"), "outcome_unknown");
}

TEST_P(Agents, EventsAreFlushedAsTheyComeAndCancelEndsTheTurn) {
  open();
  HttpClient turn = say("/wait");
  turn.line_with("waiting");
  EXPECT_EQ(summary(post(agent + "/prompt", R"({"text":"x","agentSessionId":")" + session + "\"}")),
            "409 session_busy not_started");
  EXPECT_EQ(at(cancel().body, "result"), R"({"cancelled":true})");
  EXPECT_EQ(turn.remaining_lines(), kCancelledEnding);
}

TEST_P(Agents, UpdatesAfterACancelStillArrive) {
  open(R"({"on": [{"method": "session/cancel", "interrupt": {"method": "session/prompt"},
                   "do": [{"say": "winding up"}, {"reply": {"stopReason": "cancelled"}}]}]})");
  HttpClient turn = say("/wait");
  turn.line_with("waiting");
  cancel();
  EXPECT_EQ(spoken(turn.remaining_lines()), "winding up");
}

TEST_P(Agents, ATurnHasNoDeadlineUntilItIsCancelled) {
  serve({"--call-timeout", "1", "--start-timeout", "60"});
  open(R"({"on": [{"method": ["slow", "session/cancel"], "do": "hang"}]})");
  HttpClient turn = say("/wait");
  turn.line_with("waiting");
  EXPECT_EQ(post(agent + "/forward", R"({"message":{"method":"slow"}})").status, 504);
  cancel();
  EXPECT_CONTAINS(turn.remaining_lines().at(0), "counted from the cancel");
}

TEST_P(Agents, AClientThatDisconnectsCancelsItsTurn) {
  open(R"({"on": [{"method": "session/cancel", "do": [{"set": {"cancelled": "${params.sessionId}"}}, "next"]},
                  {"method": "cancelled", "do": [{"wait": {"state.cancelled": {"$type": "string"}}}, {"reply": "${state.cancelled}"}]}]})");
  say("/wait").line_with("waiting");
  EXPECT_EQ(text_at(post(agent + "/forward", R"({"message":{"method":"cancelled"}})").body, "result.response"),
            session);
  EXPECT_EQ(spoken(say("again").remaining_lines()), "You said: again");
}

TEST_P(Agents, SessionsOverlapWithoutMixing) {
  open();
  HttpClient waiting = say("/wait");
  waiting.line_with("waiting");
  HttpClient first = prompt(agent, new_session(agent), "/stream 3000");
  HttpClient second = prompt(agent, new_session(agent), "other");
  EXPECT_EQ(spoken(second.remaining_lines()), "You said: other");
  EXPECT_EQ(first.remaining_lines().size(), 3002);
  cancel();
  EXPECT_EQ(waiting.remaining_lines(), kCancelledEnding);
}

TEST_P(Agents, APermissionRequestIsAnsweredOnceWithAnOfferedOption) {
  open();
  HttpClient turn = say("/permission");
  const std::string request = turn.line_with("permission_request");
  const std::string id = text_at(request, "data.permissionId");
  EXPECT_EQ(text_at(request, "data.permission.toolCall.title"), "Change a file");
  EXPECT_CONTAINS(answer(id, "maybe").body, "the options on offer are");
  EXPECT_EQ(answer(id, "allow").status, 200);
  EXPECT_EQ(spoken(turn.remaining_lines()), "permission: allow");

  HttpClient next = say("/permission");
  const std::string next_id = text_at(next.line_with("permission_request"), "data.permissionId");
  EXPECT_EQ(summary(answer(id, "allow")), "404 permission_not_found not_started");
  cancel();
  EXPECT_EQ(next.remaining_lines(), kCancelledEnding);
  EXPECT_EQ(answer(next_id, "allow").status, 404);
}

TEST_P(Agents, AnUpdateAfterTheAnswerGoesToTheInstancesEvents) {
  open(R"({"on": [{"method": "session/prompt", "do": [
    {"say": "inside"}, {"reply": {"stopReason": "end_turn"}}, {"delay": 0}, {"say": "outside"}]}]})");
  EXPECT_EQ(spoken(say("x").remaining_lines()), "inside");
  EXPECT_EQ(text_at(events(agent).line_with("outside"), "type"), "notification");
}

TEST_P(Agents, APolicyChoosesByKindAndLeavesARecord) {
  for (const std::string policy : {"allow", "reject"}) {
    TearDown();
    serve({"--permissions", policy});
    open();
    EXPECT_EQ(spoken(say("/permission").remaining_lines()), "permission: " + policy);
    EXPECT_EQ(text_at(events(agent).line_with("permission_decided"), "outcome.optionId"), policy);
  }
}

TEST_P(Agents, AnUnansweredPermissionRequestIsRejected) {
  serve({"--permission-timeout", "0.05"});
  open();
  EXPECT_EQ(spoken(say("/permission").remaining_lines()), "permission: reject");
}

TEST_P(Agents, AForwardedTurnSendsItsEventsToTheInstancesStream) {
  open();
  say("remember").remaining_lines();
  HttpClient watcher = events(agent);
  EXPECT_EQ(post(agent + "/forward", forward_body("session/load", R"("cwd":"/")")).status, 200);
  EXPECT_EQ(text_at(watcher.line_with("user_message_chunk"), "event.update.content.text"), "remember");

  HttpClient leaving = begin_post(agent + "/forward", forward_body("session/prompt", R"("prompt":[{"text":"/wait"}])"));
  watcher.line_with("waiting");
  leaving.close();
  EXPECT_EQ(text_at(watcher.line_with("completed"), "event.stopReason"), "cancelled");
}

TEST_P(Agents, AClientThatNeverReadsLosesItsTurnAndHoldsUpNoOther) {
  serve({"--max-stream-bytes", "100000", "--stream-patience", "0.05"});
  open(R"({"on": [{"method": "session/cancel", "do": [{"set": {"cancelled": true}}, "next"]},
                  {"method": "cancelled", "wait": {"state.cancelled": true}},
                  {"method": "session/prompt", "when": {"text": "flood"}, "repeat": 1e9, "do": {"say": "${20000|fill}"}}]})");
  HttpClient stalled = say("flood");
  EXPECT_EQ(post(agent + "/forward", R"({"message":{"method":"cancelled"}})").status, 200);
  EXPECT_CONTAINS(stalled.remaining_lines().back(), "max-stream-bytes");
}

}  // namespace
}  // namespace plugboard::test
