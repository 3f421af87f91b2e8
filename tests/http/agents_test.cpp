#include "plugboard/process/paths.hpp"
#include "support/served.hpp"

namespace plugboard::test {
namespace {

// The same routes must do the same for the mock agent, however it is reached.
class Agents : public Served, public ::testing::WithParamInterface<std::string> {
 protected:
  void open(const std::string& script = "", const Words& faults = {}) {
    if (GetParam() == "tunnel") {
      data.add_tunnel("agent", script, faults);
    } else if (GetParam() == "typescript") {
      add_typescript_tunnel(script.empty() ? "{}" : script);
    } else {
      data.add_mock("agent", script, faults, GetParam());
    }
    agent = start("agent");
    session = new_session(agent);
  }

  void add_typescript_tunnel(const std::string& script) const {
    const std::string sdk = process::file_uri(source_path("host/sdk/ts/src"));
    const std::string main = data.write(
        "tunnel.ts",
        "import { definePlugin } from '" + sdk + "/index.ts';\n" + "import { runAgentBootstrap } from '" + sdk +
            "/agent.ts';\n" +
            "definePlugin({ agentPath: process.argv[2], agentArgs: process.argv.slice(3) });\nrunAgentBootstrap();");
    data.add("agent", "ora-ipc",
             typescript_command(main, {program("plugboard-mock"), "acp", data.write("script.jsonc", script)}));
  }

  HttpClient say(const std::string& text) { return prompt(agent, session, text); }
  Answer cancel() { return cancel_turn(agent, session); }

  Answer answer(const std::string& permission_id, const std::string& option) {
    return answer_permission(agent, session, permission_id, option);
  }

  std::string forward_body(const std::string& method, const std::string& more_params) {
    return R"({"agentSessionId":")" + session + R"(","message":{"method":")" + method + R"(","params":{"sessionId":")" +
           session + "\"," + more_params + "}}}";
  }

  // A prompt as a plain call. Under ora there is none, so that forwards it.
  HttpClient begin_invoked_prompt(const std::string& text) {
    const std::string prompt = R"("prompt":[{"type":"text","text":")" + text + R"("}])";
    const std::string forwarded = forward_body("session/prompt", prompt);
    if (GetParam() == "ora") return begin_post(agent + "/forward", forwarded);
    return begin_post(agent + "/invoke", GetParam() == "acp"
                                             ? at(forwarded, "message")
                                             : R"({"method":"acp/forward","params":)" + forwarded + "}");
  }
  // What the mock's script has put into its state, once that is there.
  std::string awaited_state() {
    return at(post(agent + "/forward", R"({"message":{"method":"tell"}})").body, "result.response");
  }

  std::string agent;
  std::string session;
};

INSTANTIATE_TEST_SUITE_P(, Agents, ::testing::Values("tunnel", "typescript", "ora-ipc", "ora", "acp"), param_as_name);

const std::string kTell =
    R"({"method": "tell", "do": [{"wait": {"state.seen": {"$type": "string"}}}, {"reply": "${state.seen}"}]})";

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
    stop_server();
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

TEST_P(Agents, APromptThatIsInvokedIsATurnLikeAnyOther) {
  serve({"--permissions", "allow"});
  open();
  HttpClient watcher = events(agent);
  EXPECT_CONTAINS(begin_invoked_prompt("/permission").receive().body, R"("stopReason":"end_turn")");
  const std::string turn_id = text_at(watcher.line_with("permission_decided"), "turnId");
  EXPECT_EQ(text_at(watcher.line_with("completed"), "turnId"), turn_id);
  EXPECT_FALSE(turn_id.empty());

  HttpClient streamed = say("/wait");
  streamed.line_with("waiting");
  EXPECT_EQ(summary(begin_invoked_prompt("second").receive()), "409 session_busy not_started");
  cancel();
  EXPECT_EQ(streamed.remaining_lines(), kCancelledEnding);

  HttpClient invoked = begin_invoked_prompt("/wait");
  EXPECT_NE(text_at(watcher.line_with("waiting"), "turnId"), turn_id);
  EXPECT_EQ(post(agent + "/prompt", R"({"text":"x","agentSessionId":")" + session + "\"}").status, 409);
  invoked.close();
  EXPECT_EQ(text_at(watcher.line_with(R"({"type":"turn","agentSessionId":"session-1","event":{"type":"completed")"),
                    "event.stopReason"),
            "cancelled");
}

TEST_P(Agents, AnInvokedPromptStillSendsItsNotifications) {
  if (GetParam() == "ora") GTEST_SKIP() << "ora has no such call";
  open();
  begin_invoked_prompt("hello").receive();
  const std::string first = events(agent).line_with(R"({"type":"notification")");
  EXPECT_EQ(text_at(first, "method"), GetParam() == "acp" ? "session/update" : "acp/event");
}

TEST_P(Agents, AForwardedInitializeIsAnsweredFromTheFirst) {
  open(R"({"on": [{"method": "initialize", "params": {"clientCapabilities": {"terminal": true}}, "exit": 9}]})");
  const Answer again = post(
      agent + "/forward",
      R"({"message":{"method":"initialize","params":{"protocolVersion":1,"clientCapabilities":{"terminal":true}}}})");
  EXPECT_EQ(at(again.body, "result.response.protocolVersion"), "1");
  EXPECT_EQ(at(again.body, "result.response.agentCapabilities.loadSession"), "true");
}

TEST_P(Agents, CancelsAndPermissionAnswersPassAtTheLimitOfCalls) {
  serve({"--max-calls", "2"});
  open();
  const std::string other = new_session(agent);
  HttpClient waiting = prompt(agent, other, "/wait");
  waiting.line_with("waiting");
  HttpClient asking = say("/permission");
  const std::string id = text_at(asking.line_with("permission_request"), "data.permissionId");
  EXPECT_EQ(post(agent + "/forward", R"({"message":{"method":"echo"}})").status, 429);
  EXPECT_EQ(cancel_turn(agent, "idle").status, 200);
  EXPECT_EQ(post(agent + "/forward", R"({"message":{"method":"session/cancel","params":{"sessionId":"idle"}}})").status,
            200);
  EXPECT_EQ(answer(id, "allow").status, 200);
  EXPECT_EQ(spoken(asking.remaining_lines()), "permission: allow");
}

TEST_P(Agents, AnAgentCannotSetAnOutcome) {
  for (const std::string mark :
       {R"({"kind":"not_found","code":"own","outcome":"not_started"})", R"({"agentError":"{\"code\":1}"})"}) {
    const std::string error = R"({"code":-1,"message":"x","data":{"plugboard":)" + mark + "}}";
    open(R"({"on": [{"method": ["work", "session/prompt"], "fail": )" + error + "}]}");
    const Answer failed = post(agent + "/forward", R"({"message":{"method":"work"}})");
    EXPECT_EQ(summary(failed), "502 plugin_rpc_error completed");
    EXPECT_EQ(at(failed.body, "error.rpc"), error);
    const std::string last = say("x").remaining_lines().back();
    EXPECT_EQ(text_at(last, "error.outcome"), "completed");
    EXPECT_EQ(text_at(last, "error.reason"), "plugin_rpc_error");
  }
}

TEST_P(Agents, WhenTheHostGivesUpTheAgentIsToldAndTheSessionIsFree) {
  serve({"--call-timeout", "1", "--start-timeout", "60"});
  open(
      R"({"on": [{"method": "session/load", "do": "hang"}, {"method": "session/prompt", "when": {"text": "stuck"}, "do": [{"say": "working"}, "hang"]},
                  {"method": "session/cancel", "set": {"seen": "${params.sessionId}"}}, )" +
      kTell + "]}");
  EXPECT_EQ(summary(post(agent + "/forward", forward_body("session/load", R"("cwd":"/")"))),
            "504 plugin_timeout outcome_unknown");
  EXPECT_EQ(awaited_state(), R"("session-1")");

  HttpClient stuck = say("stuck");
  stuck.line_with("working");
  cancel();
  HttpClient next = say("again");
  EXPECT_EQ(text_at(stuck.remaining_lines().back(), "error.reason"), "plugin_timeout");
  EXPECT_EQ(spoken(next.remaining_lines()), "You said: again");
}

TEST_P(Agents, APermissionRequestAfterItsTurnIsPutToTheUserOrThePolicy) {
  if (GetParam() == "ora-ipc") GTEST_SKIP() << "a stranger's tunnel has no way to send one";
  const std::string script =
      R"({"on": [{"method": "session/prompt", "do": [{"reply": {"stopReason": "end_turn"}}, {"delay": 0},
    {"ask": "Later"}, {"set": {"seen": "${answer.result.outcome.optionId}"}}]}, )" +
      kTell + "]}";
  open(script);
  say("x").remaining_lines();
  const std::string asked = events(agent).line_with("permission_request");
  EXPECT_EQ(at(asked, "turnId"), "");
  EXPECT_EQ(answer(text_at(asked, "event.permissionId"), "reject").status, 200);
  EXPECT_EQ(awaited_state(), R"("reject")");

  stop_server();
  serve({"--permissions", "allow"});
  open(script);
  say("x").remaining_lines();
  EXPECT_EQ(awaited_state(), R"("allow")");
  EXPECT_EQ(text_at(events(agent).line_with("permission_decided"), "reason"), "policy");
}

TEST_P(Agents, NoPolicyAllowsWhatIsAskedAfterACancel) {
  if (GetParam() == "ora-ipc") GTEST_SKIP() << "a stranger's tunnel has no way to send one";
  serve({"--permissions", "allow"});
  open(R"({"on": [{"method": "session/prompt", "do": [{"say": "working"}, {"wait": {"state.cancelled": true}},
    {"reply": {"stopReason": "cancelled"}}, {"delay": 0}, {"ask": "Later"}, {"set": {"seen": "${answer.result.outcome.outcome}"}}]},
    {"method": "session/cancel", "set": {"cancelled": true}}, )" +
       kTell + "]}");
  HttpClient turn = say("x");
  turn.line_with("working");
  cancel();
  EXPECT_EQ(awaited_state(), R"("cancelled")");
}

TEST_P(Agents, AnInstanceWhoseAgentHasDiedIsNotRunning) {
  open();
  HttpClient watcher = events(agent);
  watcher.next_line();
  say("/crash").remaining_lines();
  const std::string news = watcher.line_with(R"("type":"state")");
  EXPECT_EQ(text_at(news, "status"), GetParam() == "ora" ? "restarting" : "failed");
  EXPECT_CONTAINS(text_at(news, "error.message"), "told to crash");
}

TEST_P(Agents, ATurnThatLostAnUpdateHasAnUnknownOutcomeAndIsAllowedNothingMore) {
  if (GetParam() == "ora-ipc") GTEST_SKIP() << "a stranger's tunnel has no way to send one";
  serve({"--permissions", "allow"});
  open(R"({"on": [{"method": "session/prompt", "do": [{"update": 1},
    {"wait": {"state.cancelled": true}}, {"ask": "Later"}, {"set": {"seen": "${answer.result.outcome.outcome}"}}]},
    {"method": "session/cancel", "set": {"cancelled": true}}, )" +
       kTell + "]}");
  const std::string last = say("x").remaining_lines().back();
  EXPECT_EQ(text_at(last, "error.reason"), "plugin_protocol_error");
  EXPECT_EQ(text_at(last, "error.outcome"), "outcome_unknown");
  if (GetParam() == "ora") return;  // There a damaged message ends the process, so nothing more is asked.
  EXPECT_EQ(awaited_state(), R"("cancelled")");
}

TEST_P(Agents, ACancelAlsoStopsWorkThatHasOutlivedItsTurn) {
  if (GetParam() == "ora-ipc") GTEST_SKIP() << "a stranger's tunnel has no way to send one";
  serve({"--permissions", "allow"});
  open(R"({"on": [{"method": "session/prompt", "do": [{"reply": {"stopReason": "end_turn"}},
    {"wait": {"state.cancelled": true}}, {"ask": "Later"}, {"set": {"seen": "${answer.result.outcome.outcome}"}}]},
    {"method": "session/cancel", "set": {"cancelled": true}}, )" +
       kTell + "]}");
  say("x").remaining_lines();
  cancel();
  EXPECT_EQ(awaited_state(), R"("cancelled")");
}

TEST_P(Agents, AnInvokedForwardThatCannotBeReadDoesNotGetPastThePolicy) {
  if (GetParam() == "ora" || GetParam() == "acp") GTEST_SKIP() << "it has no such call";
  open();
  const Answer refused = post(agent + "/invoke", R"({"method":"acp/forward","params":{"agentSessionId":1,
    "message":{"method":"session/prompt","params":{"sessionId":"session-1","prompt":[]}}}})");
  EXPECT_EQ(summary(refused), "400 invalid_plugin_request not_started");
  EXPECT_CONTAINS(refused.body, "agentSessionId");
}

TEST_P(Agents, AnInvokedPermissionAnswerClosesItsRequest) {
  if (GetParam() == "ora" || GetParam() == "acp") GTEST_SKIP() << "it has no such call";
  open(R"({"on": [{"method": "session/prompt", "do": [{"ask": "Now"}, {"say": "went on"}, "hang"]}]})");
  HttpClient watcher = events(agent);
  const HttpClient invoked = begin_invoked_prompt("x");
  const std::string own_id = text_at(watcher.line_with("permission_request"), "event.permissionId");
  const std::string tunnels_id = text_at(watcher.line_with("acp/event"), "params.event.permissionId");
  const std::string params = R"({"agentSessionId":")" + session + R"(","permissionId":")" + tunnels_id +
                             R"(","outcome":{"outcome":"selected","optionId":"allow"}})";
  EXPECT_EQ(post(agent + "/invoke", R"({"method":"acp/permission","params":)" + params + "}").status, 200);
  watcher.line_with("went on");
  const Answer again = answer(own_id, "reject");
  EXPECT_EQ(summary(again), "404 permission_not_found not_started");
  EXPECT_EQ(at(again.body, "error.rpc"), "");
}

}  // namespace
}  // namespace plugboard::test
