#include <set>

#include "support/served.hpp"

namespace plugboard::test {
namespace {

using Plugins = Served;

TEST_F(Plugins, ScanGivesTypedMetadataAndProblems) {
  data.write("plugins/a/package.json",
             R"({"version":"1.2.3","ora":{"id":"a","kind":"agent","displayName":"A","agent":{"cli":"c"}}})");
  data.add_mock("b");
  const std::string broken = data.write("plugins/c/package.json", "{");
  const std::string plugins =
      R"([{"id":"a","displayName":"A","kind":"agent","version":"1.2.3","metadata":{"type":"agent","cli":"c","displayName":"A","description":null}},)"
      R"({"id":"b","displayName":"b","kind":"workbench","version":"0.0.0","metadata":{"type":"workbench"}}])";
  const Answer scan = get("/scan");
  EXPECT_EQ(at(scan.body, "plugins"), plugins);
  EXPECT_EQ(text_at(scan.body, "problems.0.path"), broken);
  EXPECT_EQ(get("").body, R"({"running":[],"available":)" + plugins + "}");
  EXPECT_CONTAINS(try_start("c").body, "line 1, column 2");
}

TEST_F(Plugins, StartInvokeAndStop) {
  data.add_mock("p");
  const Answer started = try_start("p");
  const std::string id = text_at(started.body, "instanceId");
  EXPECT_EQ(started.body, R"({"instanceId":")" + id + R"(","sessionId":)" + at(started.body, "sessionId") +
                              R"(,"pluginId":"p","status":"started"})");
  EXPECT_EQ(text_at(listed("/" + id), "status"), "running");
  EXPECT_EQ(invoke("/" + id.substr(0, 8), "echo", R"({"a": 1})").body,
            R"({"instanceId":")" + id + R"(","requestId":"h:3","result":{"a":1}})");

  const int pid = pid_of("/" + id);
  EXPECT_EQ(post("/" + id + "/stop").body, R"({"status":"stopped"})");
  EXPECT_FALSE(is_running(pid));
  EXPECT_EQ(summary(invoke("/" + id, "echo")), "404 instance_not_found not_started");
}

TEST_F(Plugins, AreToldTheirRealIdAndAStorageFolderThatExists) {
  data.add_mock("p", R"({"on": [{"method": "$/initialize", "do": [{"set": {"told": "${params}"}}, "next"]},
                                {"method": "told", "reply": "${state.told}"}]})");
  const Answer started = try_start("p");
  const std::string told = at(invoke("/" + text_at(started.body, "instanceId"), "told").body, "result");
  EXPECT_EQ(at(told, "sessionId"), at(started.body, "sessionId"));
  EXPECT_EQ(at(told, "plugin"), R"({"id":"p","version":"0.0.0"})");
  EXPECT_EQ(text_at(told, "paths.extensionPath"), data.path() / "plugins/p");
  EXPECT_EQ(text_at(told, "paths.storagePath"), data.path() / "plugin-data/p");
  EXPECT_TRUE(is_directory(data.path() / "plugin-data/p"));
}

TEST_F(Plugins, ALazyOneIsActivatedOnceByItsFirstCallOrOnRequest) {
  data.add_mock("p", R"({"on": [{"method": "$/activate", "do": [{"append": {"reasons": "${params.reason}"}}, "next"]},
                                {"method": "reasons", "reply": "${state.reasons}"}]})");
  const std::string by_call = start_lazily("p");
  const std::string by_request = start_lazily("p");
  EXPECT_EQ(text_at(listed(by_call), "status"), "initialized");

  HttpClient first = begin_post(by_call + "/invoke", R"({"method":"reasons"})");
  EXPECT_EQ(at(invoke(by_call, "reasons").body, "result"), R"(["lazyInvocation"])");
  EXPECT_EQ(at(first.receive().body, "result"), R"(["lazyInvocation"])");

  EXPECT_EQ(text_at(post(by_request + "/activate").body, "status"), "running");
  EXPECT_EQ(post(by_request + "/activate").status, 200);
  EXPECT_EQ(at(invoke(by_request, "reasons").body, "result"), R"(["manualStart"])");
}

TEST_F(Plugins, ACallWhoseLazyActivationFailsIsNotStarted) {
  data.add_mock("p", "", {"activate-fails"});
  const std::string plugin = start_lazily("p");
  EXPECT_EQ(summary(invoke(plugin, "echo")), "502 plugin_rpc_error not_started");
  EXPECT_EQ(text_at(listed(plugin), "status"), "failed");
}

TEST_F(Plugins, PayloadsPassByteForByteLessTheSpaceBetweenTokens) {
  data.add_mock(
      "p",
      R"({"on": [{"method": "spaced", "payload": "{ \"id\": ${id|json},\n \"result\": [ \"a b\",\r\n 1.10 ], \"jsonrpc\": \"2.0\" }"}]})",
      {"split-output"});
  const std::string plugin = start("p");
  const std::string exotic =
      R"({"big":9007199254740993,"huge":1e999,"zero":-0.0,"cut":"\ud83d","nul":"\u0000","raw":"é😀)"
      "\u2028\"}";
  EXPECT_EQ(at(invoke(plugin, "echo", exotic).body, "result"), exotic);
  EXPECT_EQ(at(invoke(plugin, "spaced").body, "result"), R"(["a b",1.10])");
}

TEST_F(Plugins, ARequestThatTheDialectForbidsNeverReachesThePlugin) {
  data.add_mock("p");
  const std::string plugin = start("p");
  const std::string deep = R"({"a":)" + std::string(63, '[') + std::string(63, ']') + "}";
  for (const std::string& params : Words{"[1]", "7", R"({"a":1,"a":2})", deep}) {
    EXPECT_EQ(summary(invoke(plugin, "echo", params)), "400 invalid_plugin_request not_started") << params;
  }
  for (const std::string& method :
       Words{"", std::string(257, 'm'), "$/initialize", "$/activate", "$/deactivate", "$/exit"}) {
    EXPECT_EQ(summary(invoke(plugin, method)), "400 invalid_plugin_request not_started") << method;
  }
  EXPECT_EQ(summary(invoke(plugin, "echo", R"({"a":")" + std::string(8 * 1024 * 1024, 'x') + "\"}")),
            "413 plugin_request_too_large not_started");
  EXPECT_EQ(text_at(invoke(plugin, "echo", "null").body, "requestId"), "h:3");
}

TEST_F(Plugins, ABadBodyIsNamed) {
  data.add_mock("p");
  const std::string plugin = start("p");
  EXPECT_CONTAINS(post(plugin + "/invoke", "{method:1}").body, "at byte offset 1");
  EXPECT_EQ(summary(post(plugin + "/invoke", "[]")), "400 invalid_body not_started");
  EXPECT_EQ(text_at(post(plugin + "/invoke", "{}").body, "error.message"),
            R"("method" must be a string, but is absent)");
  EXPECT_EQ(post(plugin + "/invoke", "\xef\xbb\xbf{\r\n\"method\": \"echo\"}\r\n").status, 200);
  EXPECT_EQ(post("", R"({"id":"p","lazy":"yes"})").status, 400);
  EXPECT_EQ(summary(try_start("q")), "404 plugin_not_found not_started");
}

TEST_F(Plugins, ThePluginsOwnErrorIsPassedOn) {
  data.add_mock("p", R"({"on": [{"method": "m", "fail": {"code": 42, "message": "no", "data": [1]}}]})");
  const Answer answer = invoke(start("p"), "m");
  EXPECT_EQ(summary(answer), "502 plugin_rpc_error completed");
  EXPECT_EQ(at(answer.body, "error.rpc"), R"({"code":42,"message":"no","data":[1]})");
}

TEST_F(Plugins, ASlowCallEndsAtItsDeadlineAndHoldsUpNothing) {
  data.add_mock("p", R"({"on": [{"method": "slow", "do": "hang"}]})", {}, "ora-ipc", "timeouts.call = 0.3");
  data.add_mock("other");
  const std::string plugin = start("p");
  const std::string other = start("other");
  HttpClient slow = begin_post(plugin + "/invoke", R"({"method":"slow"})");
  EXPECT_EQ(invoke(other, "echo").status, 200);
  const Answer late = slow.receive();
  EXPECT_EQ(summary(late), "504 plugin_timeout outcome_unknown");
  EXPECT_CONTAINS(late.body, "0.3 s (call-timeout)");
  EXPECT_EQ(text_at(listed(plugin), "status"), "running");
}

TEST_F(Plugins, ACrashFailsItsCallAndLeavesTheInstanceListedWithItsLog) {
  data.add_mock(
      "p", R"({"on": [{"method": "die", "do": [{"log": ["bad byte ", {"hex": "ff"}, "\n"]}, {"crash": "SIGSEGV"}]}]})");
  const std::string plugin = start("p");
  HttpClient watcher = events(plugin);
  const Answer died = invoke(plugin, "die");
  EXPECT_EQ(summary(died), "502 plugin_eof outcome_unknown");
  EXPECT_CONTAINS(text_at(died.body, "error.message"),
                  process::ExitStatus{.signal = SIGSEGV}.describe() + "; its last stderr lines: bad byte \\xff");
  EXPECT_EQ(text_at(watcher.remaining_lines().back(), "status"), "failed");
  EXPECT_EQ(text_at(listed(plugin), "error.code"), "plugin_eof");
  EXPECT_EQ(logs(plugin), "[\"bad byte \uFFFD\"]");
  EXPECT_EQ(summary(invoke(plugin, "echo")), "409 plugin_provider_unavailable not_started");
  EXPECT_EQ(post(plugin + "/stop").status, 200);
  EXPECT_EQ(listed(plugin), "");
}

TEST_F(Plugins, AFailedStartNamesItsCauseAndHarmsNoOtherPlugin) {
  const std::pair<std::string, std::string> cases[] = {
      {"banner", R"(there is text: "Loading cities...\n")"},
      {"exits-at-start", "exited with status 3; its last stderr lines: fatal: no licence file"},
      {"initialize-fails", "no configuration"},
      {"activate-fails", "no database"},
      {"wrong-wire-version", R"("wireVersion" must be 1, but is 2)"},
      {"own-session-id", "\"sessionId\""},
      {"zero-length", "length is 0"},
      {"oversized", "size limit of 8388608 bytes"},
      {"unknown-frame-type", "type is 9"},
      {"response-as-request", "a frame of type 1 (request)"},
      {"bad-json", "found \"NaN"},
      {"bad-utf8", "invalid UTF-8"},
      {"bom", "byte order mark"},
      {"duplicate-key", "appears twice"},
      {"numeric-id", "\"id\" must be a string"}};
  data.add_mock("sound", "", {"stderr-flood"});
  const std::string sound = start("sound");
  for (const auto& [fault, cause] : cases) {
    data.add_mock(fault, "", {fault});
    const Answer answer = try_start(fault);
    EXPECT_EQ(answer.status, 502) << fault;
    EXPECT_CONTAINS(text_at(answer.body, "error.message"), cause);
  }
  data.add("missing", "ora-ipc", {"no-such-program"});
  EXPECT_EQ(summary(try_start("missing")), "502 plugin_executable_unavailable not_started");
  data.add_mock("silent", "", {"silent"}, "ora-ipc", "timeouts.start = 0.05");
  EXPECT_EQ(summary(try_start("silent")), "504 plugin_timeout outcome_unknown");
  EXPECT_EQ(at(get("").body, "running.1"), "");
  EXPECT_EQ(invoke(sound, "echo").status, 200);
}

TEST_F(Plugins, NotificationsReachEverySubscriberAndWaitForTheFirst) {
  data.add_mock("p", R"({"on": [{"method": "$/activate", "do": [{"notify": "early"}, "next"]}]})");
  const std::string plugin = start("p");
  HttpClient first = events(plugin);
  EXPECT_EQ(first.next_line(), R"({"type":"state","status":"running"})");
  EXPECT_EQ(first.next_line(), R"({"type":"notification","method":"early"})");
  HttpClient second = events(plugin);
  invoke(plugin, "ping");
  EXPECT_EQ(text_at(first.line_with("$/hello"), "params.message"), "Hello from the mock");
  post(plugin + "/stop");
  const Words lines = second.remaining_lines();
  ASSERT_EQ(lines.size(), 4);
  EXPECT_EQ(text_at(lines[1], "method"), "$/hello");
  EXPECT_EQ(lines[3], R"({"type":"state","status":"stopped"})");
}

TEST_F(Plugins, AnAmbiguousPrefixPicksNoInstanceAndInstancesHaveALimit) {
  serve({"--max-instances", "17"});
  data.add_mock("p");
  // Of seventeen ids, two share their first hex digit.
  std::set<std::string> prefixes;
  std::string shared;
  for (int i = 0; i < 17; ++i) {
    const std::string prefix = start("p").substr(0, 2);
    if (!prefixes.insert(prefix).second) shared = prefix;
  }
  EXPECT_EQ(summary(invoke(shared, "echo")), "409 ambiguous_instance not_started");
  const Answer refused = try_start("p");
  EXPECT_EQ(refused.status, 429);
  EXPECT_CONTAINS(refused.body, "max-instances");
}

TEST_F(Plugins, InheritTheEnvironmentLessTheHostsOwnVariables) {
  const Words command{"sh", "-c", "env >&2; exec \"$0\" ora-ipc", program("plugboard-mock")};
  data.add("p", "ora-ipc", command, "env.OWN = 'yes'");
  serve({}, {{"SHARED", "yes"}, {"PLUGBOARD_SECRET", "hidden"}});
  const std::string seen = logs(start("p"));
  EXPECT_CONTAINS(seen, "SHARED=yes");
  EXPECT_CONTAINS(seen, "OWN=yes");
  EXPECT_LACKS(seen, "hidden");

  stop_server();
  serve({"--inherit-env", "PATH,KEPT"}, {{"SHARED", "yes"}, {"KEPT", "yes"}});
  const std::string cut_down = logs(start("p"));
  EXPECT_CONTAINS(cut_down, "KEPT=yes");
  EXPECT_LACKS(cut_down, "SHARED");
}

TEST_F(Plugins, AScriptMainRunsUnderBun) {
  const std::string bun = typescript_runtime();
  if (bun.empty()) GTEST_SKIP() << "ci/test installs Bun";
  data.write("plugins/p/package.json", R"({"ora":{"id":"p","main":"index.ts"}})");
  data.write("plugins/p/index.ts",
             "const runtime: string = process.versions.bun ? 'under Bun' : 'other';\n"
             "console.error(runtime); process.exit(5);");
  serve({}, {{"ORA_BUN_PATH", bun}, {"DO_NOT_TRACK", "1"}});
  EXPECT_CONTAINS(try_start("p").body, "exited with status 5; its last stderr lines: under Bun");
}

}  // namespace
}  // namespace plugboard::test
