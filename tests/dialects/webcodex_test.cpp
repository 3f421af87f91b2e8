#include <csignal>

#include "support/served.hpp"

// Each row of the outcome table in docs/webcodex.md has a test here.
namespace plugboard::test {
namespace {

class WebCodex : public Served {
 protected:
  // `steps` is what the plugin does when the tool "act" is called.
  std::string start_acting(const std::string& steps, const std::string& more_toml = "") {
    const std::string id = "p" + std::to_string(++plugins_);
    data.add_mock(id,
                  R"({
      "tools": [{"name": "act", "reply": 1},
                {"name": "typed", "reply": "${params}", "outputSchema": {"type": "object", "required": ["n"]},
                 "inputSchema": {"type": "object", "properties": {"n": {"type": "integer"}}}}],
      "on": [{"method": "tools/call", "params": {"name": "act"}, "do": [)" +
                      steps + "]}]}",
                  {}, "webcodex", more_toml);
    return start(id);
  }

  std::string state_of(const std::string& plugin) { return text_at(listed(plugin), "status"); }

  std::string start_hanging() { return start_acting(R"({"log": "called"}, "hang")"); }

  // Of a plugin from start_hanging. The tool has been called once this returns, and never answers.
  HttpClient begin_endless_call(const std::string& plugin) {
    HttpClient open = begin_post(plugin + "/call", R"({"tool":"act"})");
    wait_until([&] { return logs(plugin) != "[]"; });
    return open;
  }

 private:
  int plugins_ = 0;
};

TEST_F(WebCodex, ListsItsFrozenCatalogueSortedAndCallsWithRisingIds) {
  const std::string plugin = start_acting(R"("next")");
  const std::string tools = get(plugin + "/tools").body;
  EXPECT_EQ(at(tools, "tools.0"), R"({"name":"act","description":"","inputSchema":{"type":"object"}})");
  EXPECT_EQ(text_at(tools, "tools.2.name"), "typed");
  const Answer answer = call(plugin, "typed", R"({"n":9007199254740993})");
  EXPECT_EQ(text_at(answer.body, "requestId"), "3");
  EXPECT_EQ(at(answer.body, "result.structuredContent"), R"({"n":9007199254740993})");
}

TEST_F(WebCodex, ABadRequestIsNotStartedAndRetiresNothing) {
  const std::string plugin = start_acting(R"({"exit": 1})");
  EXPECT_EQ(summary(call(plugin, "bad name")), "400 invalid_plugin_request not_started");
  for (const char* arguments : {"[]", R"({"a":1e999})", R"({"a\u0001":1})", R"({"n":"x","n":1})"}) {
    EXPECT_EQ(summary(call(plugin, "act", arguments)), "400 invalid_plugin_request not_started") << arguments;
  }
  EXPECT_EQ(summary(call(plugin, "act", R"({"a":")" + std::string(65536, 'x') + "\"}")),
            "413 invalid_plugin_request not_started");
  EXPECT_EQ(summary(call(plugin, "acts")), "404 plugin_tool_unavailable not_started");
  const Answer mistyped = call(plugin, "typed", R"({"n":1.0})");
  EXPECT_EQ(summary(mistyped), "400 plugin_arguments_schema_invalid not_started");
  EXPECT_CONTAINS(mistyped.body, "arguments.n must be of type integer");
  EXPECT_EQ(summary(invoke(plugin, "tools/call", R"({"name":"typed","arguments":{"n":""}})")), summary(mistyped));
  EXPECT_EQ(summary(post(plugin + "/call", R"({"tool":"act","credentials":{"KEY":"k"}})")),
            "400 unsupported_by_dialect not_started");
  EXPECT_EQ(text_at(call(plugin, "echo").body, "requestId"), "3");
}

TEST_F(WebCodex, ASecondCallIsBusyAndAStopLeavesTheFirstUnknown) {
  const std::string plugin = start_hanging();
  HttpClient open = begin_endless_call(plugin);
  EXPECT_EQ(summary(call(plugin, "echo")), "429 plugin_provider_busy not_started");
  EXPECT_EQ(state_of(plugin), "running");
  post(plugin + "/stop");
  EXPECT_EQ(summary(open.receive()), "502 plugin_manager_stopping outcome_unknown");
  EXPECT_EQ(summary(call(plugin, "echo")), "404 instance_not_found not_started");
}

TEST_F(WebCodex, AHostThatIsStoppingStartsNothing) {
  data.add_mock("lingers", "", {"ignores-exit", "outlives-stdin"}, "ora-ipc", "timeouts.stop = 60");
  const std::string lingering = start("lingers");
  const std::string plugin = start_hanging();
  HttpClient open = begin_endless_call(plugin);
  server->signal(SIGTERM);
  EXPECT_EQ(summary(open.receive()), "502 plugin_manager_stopping outcome_unknown");
  EXPECT_EQ(summary(try_start("p1")), "409 plugin_manager_stopping not_started");
  EXPECT_EQ(summary(invoke(lingering, "echo")), "409 plugin_manager_stopping not_started");
}

TEST_F(WebCodex, WhatHappensWhileItIsIdleAnswersTheNextCall) {
  const std::pair<std::string, std::string> cases[] = {{R"({"exit": 0})", "plugin_eof"},
                                                       {R"({"notify": "hello"})", "plugin_unexpected_message"},
                                                       {R"({"raw": "done\n"})", "plugin_malformed_json"},
                                                       {R"({"raw": {"repeat": 1048578}})", "plugin_message_too_large"}};
  for (const auto& [step, code] : cases) {
    const std::string plugin = start_acting(R"("next", )" + step);
    HttpClient watcher = events(plugin);
    EXPECT_EQ(call(plugin, "act").status, 200);
    watcher.line_with("failed");
    EXPECT_EQ(summary(call(plugin, "echo")), "502 " + code + " not_started");
    EXPECT_EQ(summary(call(plugin, "echo")), "409 plugin_provider_unavailable not_started");
    EXPECT_EQ(summary(call(plugin, "bad name")), "400 invalid_plugin_request not_started");
  }
}

TEST_F(WebCodex, AClosedStdinIsFoundBeforeAnythingIsSent) {
  const std::string plugin = start_acting(R"("close-stdin", "next")");
  EXPECT_EQ(call(plugin, "act").status, 200);
  EXPECT_EQ(summary(call(plugin, "echo")), "502 plugin_stdin_failed not_started");
  EXPECT_EQ(state_of(plugin), "failed");
}

TEST_F(WebCodex, ATimeoutBeforeAnyByteIsSentRetiresNothing) {
  // This plugin answers what it has not read, so its first call leaves the pipe full for the second.
  const std::string script = data.write_program("plugins/p/run", R"(#!/bin/sh
read -r _; echo '{"jsonrpc":"2.0","id":1,"result":{"protocolVersion":"webcodex-plugin-v1"}}'
read -r _; echo '{"jsonrpc":"2.0","id":2,"result":{"tools":[{"name":"t","inputSchema":{"type":"object"}}]}}'
dd bs=1 count=1 >/dev/null 2>&1; echo '{"jsonrpc":"2.0","id":3,"result":{"content":[]}}'
exec sleep 600)");
  data.add("p", "webcodex", {script}, "timeouts = {call = 1, start = 60}");
  const std::string plugin = start("p");
  EXPECT_EQ(call(plugin, "t", R"({"a":")" + std::string(65520, 'x') + "\"}").status, 200);
  EXPECT_EQ(summary(call(plugin, "t")), "504 plugin_timeout not_started");
  EXPECT_EQ(state_of(plugin), "running");
}

TEST_F(WebCodex, AnyFaultAfterSendingLeavesTheOutcomeUnknownAndRetires) {
  const auto damaged = [](const std::string& damage) { return R"({"damage": )" + damage + R"(}, "next")"; };
  const std::pair<std::string, std::string> cases[] = {
      {R"({"exit": 1})", "plugin_eof"},
      {R"("close-stdout", "freeze")", "plugin_eof"},
      {R"({"raw": "\n"}, "next")", "plugin_malformed_json"},
      {R"({"raw": "{}"}, {"exit": 0})", "plugin_malformed_json"},
      {damaged(R"({"prefix": {"hex": "efbbbf"}})"), "plugin_malformed_json"},
      {damaged(R"({"replace": ["false", "1e999"]})"), "plugin_malformed_json"},
      {damaged(R"({"replace": ["\"1\"", "\"\\ud83d\""]})"), "plugin_malformed_json"},
      {damaged(R"({"pad": 1048577})"), "plugin_message_too_large"},
      {damaged(R"({"prefix": "[", "suffix": "]"})"), "plugin_protocol_error"},
      {R"({"notify": "progress"}, "next")", "plugin_protocol_error"},
      {damaged(R"({"set": {"error": null}})"), "plugin_protocol_error"},
      {R"({"fail": {"code": 1, "message": ""}})", "plugin_protocol_error"},
      {damaged(R"({"set": {"id": "3"}})"), "plugin_response_id_invalid"},
      {damaged(R"({"set": {"id": 3.0}})"), "plugin_response_id_invalid"},
      {damaged(R"({"set": {"id": 2}})"), "plugin_duplicate_response_id"},
      {damaged(R"({"set": {"id": 4}})"), "plugin_unknown_response_id"}};
  for (const auto& [steps, code] : cases) {
    const std::string plugin = start_acting(steps);
    EXPECT_EQ(summary(call(plugin, "act")), "502 " + code + " outcome_unknown") << steps;
    EXPECT_EQ(summary(call(plugin, "echo")), "409 plugin_provider_unavailable not_started") << steps;
  }
}

TEST_F(WebCodex, ATimeoutRetires) {
  const std::string plugin = start_acting(R"("hang")", "timeouts.call = 0.05");
  const int pid = pid_of(plugin);
  EXPECT_EQ(summary(call(plugin, "act")), "504 plugin_timeout outcome_unknown");
  EXPECT_EQ(state_of(plugin), "failed");
  EXPECT_TRUE(ends(pid));
}

TEST_F(WebCodex, AnErrorOrAValidResultCompletesAndRetiresNothing) {
  const std::string failing = start_acting(R"({"fail": "no"})");
  EXPECT_EQ(summary(call(failing, "act")), "502 plugin_rpc_error completed");
  EXPECT_EQ(state_of(failing), "running");
  const std::string lax =
      start_acting(R"({"damage": {"pad": 1048576}}, {"reply": {"content": 1, "content": [], "isError": true}})");
  EXPECT_EQ(at(call(lax, "act").body, "result.isError"), "true");
  EXPECT_EQ(state_of(lax), "running");
}

TEST_F(WebCodex, AnInvalidResultCompletesAndRetires) {
  const std::string coloured = start_acting(R"({"reply": {"content": [{"type": "text", "text": "\u001b[31m"}]}})");
  EXPECT_EQ(summary(call(coloured, "act")), "502 plugin_result_invalid completed");
  EXPECT_EQ(summary(call(coloured, "echo")), "409 plugin_provider_unavailable not_started");
  const std::string untyped = start_acting(R"("next")");
  EXPECT_EQ(summary(call(untyped, "typed")), "502 plugin_output_schema_violation completed");
  EXPECT_EQ(state_of(untyped), "failed");
}

TEST_F(WebCodex, ACheckNamesThePhaseAndTheDiagnostic) {
  data.add_mock("good", "", {}, "webcodex");
  data.add_mock("keyword",
                R"({"tools": [{"name": "t", "inputSchema": {"type": "object", "$schema": ""}, "reply": 1}]})", {},
                "webcodex");
  data.add_mock("version", R"({"on": [{"method": "initialize", "reply": {"protocolVersion": "v2"}}]})", {}, "webcodex");
  data.add_mock("list", R"({"on": [{"method": "tools/list", "fail": "no"}]})", {}, "webcodex");
  data.add("missing", "webcodex", {"no-such-program"});
  const auto verdict = [&](const std::string& id) {
    const std::string report = post("/check", R"({"id":")" + id + "\"}").body;
    return at(report, "ready") + " " + text_at(report, "phase") + " " + text_at(report, "code") +
           at(report, "diagnostic");
  };
  EXPECT_EQ(verdict("good"), "true ready ");
  EXPECT_EQ(
      verdict("keyword"),
      R"(false validation plugin_tools_list_invalid{"code":"schema_keyword_unsupported","tool":"t","field":"inputSchema"})");
  EXPECT_EQ(verdict("version"), "false initialize plugin_protocol_version_mismatch");
  EXPECT_EQ(verdict("list"), "false tools_list plugin_rpc_error");
  EXPECT_EQ(verdict("missing"), "false executable plugin_executable_unavailable");
  EXPECT_EQ(at(get("").body, "running"), "[]");
}

TEST_F(WebCodex, TakesProvidersAndTheirEnvironmentFromRunnerToml) {
  data.write_program("tools/provider", "#!/bin/sh\nenv >&2; pwd >&2; exec " + program("plugboard-mock") + " \"$@\"\n");
  const std::string file =
      data.write("runner.toml", "\xef\xbb\xbfserver_url = 'ignored'\r\n[shell]\r\npath_prepend = ['" +
                                    data.path().string() + R"(/tools']
env = {FROM_SHELL = "1", BOTH = "shell"}
[shell.profiles.dev]
env = {BOTH = "profile"}
init_script = "echo noise; cd /usr; export FROM_SCRIPT=$BOTH WEBCODEX_PAT=leaked"
[shell.profiles.broken]
init_script = "false"
[[plugins.providers]]
id = "good"
name = "Good"
command = "provider"
args = ["webcodex"]
cwd = "/"
profile = "dev"
unknown = true
[[plugins.providers]]
id = "slow"
name = "Slow"
command = "x"
timeout_secs = 121
[[plugins.providers]]
id = "unprepared"
name = "Unprepared"
command = "provider"
profile = "broken"
)");
  serve({"--runner-toml", file}, {{"WEBCODEX_TOKEN", "leaked"}, {"INHERITED", "1"}});
  const std::string scan = get("/scan").body;
  EXPECT_EQ(text_at(scan, "plugins.0.displayName"), "Good");
  EXPECT_CONTAINS(text_at(scan, "problems.0.message"),
                  "line 22, column 16: \"plugins.providers[1].timeout_secs\" must be");

  const std::string plugin = start("good");
  EXPECT_EQ(call(plugin, "echo").status, 200);
  const std::string seen = logs(plugin);
  for (const char* line : {"INHERITED=1", "FROM_SHELL=1", "BOTH=profile", "FROM_SCRIPT=profile", "\"/\"]"})
    EXPECT_CONTAINS(seen, line);
  EXPECT_LACKS(seen, "leaked");
  EXPECT_EQ(text_at(post("/check", R"({"id":"unprepared"})").body, "code"), "plugin_environment_prepare_failed");
}

}  // namespace
}  // namespace plugboard::test
