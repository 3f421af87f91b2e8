#include "support/served.hpp"

namespace plugboard::test {
namespace {

using Tunnel = Served;

TEST_F(Tunnel, AMissingAgentIsNamed) {
  data.add_tunnel_to("agent", {"no-such-agent"});
  const std::string agent = start("agent");
  const Answer answer = post(agent + "/connect", "{}");
  EXPECT_EQ(summary(answer), "502 plugin_executable_unavailable not_started");
  EXPECT_CONTAINS(text_at(answer.body, "error.message"),
                  "cannot start \"no-such-agent\": no executable of that name is on PATH");
  EXPECT_CONTAINS(post(agent + "/prompt", R"({"agentSessionId":"s","text":"x"})").body, "no-such-agent");
}

TEST_F(Tunnel, AnAgentThatDiesIsNamedAndQuoted) {
  data.add_tunnel("agent", "", {"exits-at-start"});
  const std::string agent = start("agent");
  EXPECT_EQ(text_at(post(agent + "/connect").body, "error.message"),
            "agent \"plugboard-mock\" exited with status 3; its last stderr lines: fatal: no licence file");
  EXPECT_CONTAINS(logs(agent), "fatal: no licence file");
}

TEST_F(Tunnel, AnAgentOfAnotherVersionIsRefused) {
  data.add_tunnel("agent", "", {"wrong-version"});
  EXPECT_CONTAINS(post(start("agent") + "/connect").body, "does not speak ACP version 1");
}

TEST_F(Tunnel, TheHostsHandshakeDoesNotWaitForTheAgents) {
  serve({"--call-timeout", "0.2", "--start-timeout", "60"});
  data.add_tunnel("agent", "", {"agent-never-ready"});
  const std::string agent = start("agent");
  EXPECT_EQ(post(agent + "/connect").status, 504);
  EXPECT_EQ(post(agent + "/stop").status, 200);
}

TEST_F(Tunnel, ToleratesLogLinesCrLfAndSplitOutput) {
  data.add_tunnel("agent", "", {"banner", "crlf", "split-output"});
  const std::string agent = start("agent");
  EXPECT_EQ(spoken(prompt(agent, new_session(agent), "😀\u2028").remaining_lines()), "You said: 😀\u2028");
  EXPECT_CONTAINS(logs(agent), "Loading cities...");
}

TEST_F(Tunnel, UpdatesOutsideATurnGoToTheInstancesEvents) {
  data.add_tunnel("agent", R"({"on": [{"method": "session/prompt", "do": [
    {"say": "inside"}, {"reply": {"stopReason": "end_turn"}}, {"say": "outside"}, {"notify": "_custom", "with": [1]}]}]})");
  const std::string agent = start("agent");
  EXPECT_EQ(spoken(prompt(agent, new_session(agent), "x").remaining_lines()), "inside");
  HttpClient watcher = events(agent);
  EXPECT_EQ(text_at(watcher.line_with("session/update"), "params.update.content.text"), "outside");
  EXPECT_EQ(watcher.next_line(), R"({"type":"notification","method":"_custom","params":[1]})");
}

TEST_F(Tunnel, AnswersEveryRequestOfTheAgent) {
  data.add_tunnel("agent", R"({"on": [
    {"method": "session/prompt", "when": {"text": "write"}, "do": [{"call": "fs/write_text_file"}, {"say": "${answer.error.code}"}]},
    {"method": "session/prompt", "do": [{"ask": "Anything"}, {"say": "${answer.result.outcome.outcome}"}]},
    {"method": "session/cancel", "do": []}]})");
  const std::string agent = start("agent");
  const std::string session = new_session(agent);
  EXPECT_EQ(spoken(prompt(agent, session, "write").remaining_lines()), "-32601");

  HttpClient turn = prompt(agent, session, "ask");
  turn.line_with("permission_request");
  cancel_turn(agent, session);
  EXPECT_EQ(spoken(turn.remaining_lines()), "cancelled");
}

TEST_F(Tunnel, AnUpdateThatCannotPassFailsItsTurnAndNothingElse) {
  data.add_tunnel("agent", R"({"on": [{"method": "session/prompt", "when": {"text": "latin1"},
    "do": [{"damage": {"replace": ["X", {"hex": "fc"}]}}, {"say": "X"}]}]})");
  const std::string agent = start("agent");
  EXPECT_CONTAINS(prompt(agent, new_session(agent), "/large 9000000").remaining_lines().back(),
                  "cannot pass the tunnel");
  EXPECT_CONTAINS(prompt(agent, new_session(agent), "latin1").remaining_lines().back(), "invalid UTF-8");
  EXPECT_EQ(spoken(prompt(agent, new_session(agent), "/large 8000000").remaining_lines()).size(), 8'000'000);
}

TEST_F(Tunnel, ATurnWhoseAnswerOrUpdateIsDamagedStillEnds) {
  const std::pair<std::string, std::string> cases[] = {
      {R"({"payload": "{\"jsonrpc\":\"2.0\",\"result\":{\"cost\":NaN},\"id\":${id}}"})", "plugin_malformed_json"},
      {R"({"raw": "working..."})", "plugin_malformed_json"},
      {R"({"damage": {"set": {"id": "${id|text}"}}})", "plugin_unknown_response_id"},
      {R"({"reply": {}})", "plugin_result_invalid"},
      {R"({"notify": "session/update", "with": {"sessionId": "${params.sessionId}"}})", "plugin_protocol_error"}};
  for (const auto& [step, reason] : cases) {
    data.add_tunnel("agent", R"({"on": [{"method": "session/prompt", "do": )" + step + "}]}");
    const std::string agent = start("agent");
    EXPECT_EQ(text_at(prompt(agent, new_session(agent), "x").remaining_lines().back(), "error.reason"), reason) << step;
  }
}

TEST_F(Tunnel, AnotherAgentPluginsBrokenStreamStillEnds) {
  const std::pair<std::string, std::string> endings[] = {{"no-last-event", R"({"type":"end"})"},
                                                         {"event-wrong-request", R"({"type":"end"})"},
                                                         {"bad-event-type", "plugin_protocol_error"}};
  for (const auto& [fault, ending] : endings) {
    data.add_mock(fault, "", {fault});
    const std::string agent = start(fault);
    EXPECT_CONTAINS(prompt(agent, new_session(agent), "x").remaining_lines().back(), ending);
  }
}

TEST_F(Tunnel, CarriesTheExampleAgentOfTheAcpSdk) {
  const std::string example = tool("node_modules/@agentclientprotocol/sdk/dist/examples/agent.js");
  const std::string isolated = source_path("ci/isolated").string();
  if (example.empty()) GTEST_SKIP() << "ci/test installs the ACP SDK";
  if (run({isolated, "true"}).status != 0) GTEST_SKIP() << "this machine cannot make a network namespace";
  // Debian 12 has Node 18, which needs the option for the global `crypto`.
  data.add_tunnel_to("example", {isolated, "node", "--experimental-global-webcrypto", example});
  const std::string agent = start("example");
  const std::string session = new_session(agent);

  HttpClient turn = prompt(agent, session, "Hello");
  const std::string id = text_at(turn.line_with("permission_request"), "data.permissionId");
  EXPECT_EQ(answer_permission(agent, session, id, "allow").status, 200);
  EXPECT_EQ(text_at(turn.line_with("tool_call_update"), "data.update.status"), "completed");
  EXPECT_EQ(text_at(turn.line_with("stopReason"), "data.stopReason"), "end_turn");
}

TEST_F(Tunnel, ADeadAgentIsRestartedUnderTheManifestsPolicy) {
  data.add("agent", "ora-ipc", {"plugboard-tunnel", "--", "plugboard-mock", "acp"},
           "restart = {max = 1, delay = 0.01}");
  const std::string agent = start("agent");
  HttpClient watcher = events(agent);
  prompt(agent, new_session(agent), "/crash").remaining_lines();
  watcher.line_with("restarting");
  EXPECT_EQ(spoken(prompt(agent, new_session(agent), "back").remaining_lines()), "You said: back");
}

TEST_F(Tunnel, TheAgentIsToldWhenItsDamagedAnswerEndsTheTurn) {
  const std::string script = R"({"on": [
    {"method": "session/prompt", "do": [{"payload": "{\"jsonrpc\":\"2.0\",\"id\":${id},\"result\":NaN}"}, "hang"]},
    {"method": "session/cancel", "notify": "_cancelled"}]})";
  data.add_tunnel("tunnelled", script);
  data.add_mock("direct", script, {}, "acp");
  for (const std::string& agent : {start("tunnelled"), start("direct")}) {
    EXPECT_CONTAINS(prompt(agent, new_session(agent), "x").remaining_lines().back(), "plugin_malformed_json");
    events(agent).line_with("_cancelled");
  }
}

}  // namespace
}  // namespace plugboard::test
