#include "plugboard/wire/encodings.hpp"
#include "plugboard/wire/json_writer.hpp"
#include "support/served.hpp"

namespace plugboard::test {
namespace {

namespace fs = std::filesystem;

// "ask" makes the request that its params describe. What the host's children print gathers in the state.
const std::string kAsking = R"({"state": {"stdout": "", "exits": []}, "on": [
  {"method": "ask", "do": [{"call": "${params.method}", "with": "${params.params}"}, {"reply": "${answer}"}]},
  {"method": "die", "exit": 0},
  {"method": "ora/childprocess/stdout", "set": {"stdout": "${state.stdout}${params.bytesBase64|unbase64}"}},
  {"method": "ora/childprocess/exit", "append": {"exits": "${params}"}},
  {"method": "ended", "do": [{"wait": {"state.exits": {"$has": "${params}"}}},
                             {"reply": {"stdout": "${state.stdout}", "exits": "${state.exits}"}}]}]})";

class Ora : public Served {
 protected:
  std::string start_mock(const std::string& script, const std::string& more_toml = "") {
    data.add_mock("p", script, {}, "ora", more_toml);
    return start("p");
  }

  std::string start_error(const std::string& script, const std::string& more_toml = "") {
    data.add_mock("p", script, {}, "ora", more_toml);
    return text_at(try_start("p").body, "error.message");
  }

  // The result, or "code kind".
  std::string ask(const std::string& plugin, const std::string& method, const std::string& params) {
    const std::string answer =
        at(invoke(plugin, "ask", R"({"method":"ora/)" + method + R"(","params":)" + params + "}").body, "result");
    return at(answer, "error").empty() ? at(answer, "result")
                                       : at(answer, "error.code") + " " + text_at(answer, "error.data.kind");
  }
};

std::string registering(const std::string& params, const std::string& more = "") {
  return R"({"damage": {"only": {"method": "ora/register"}, "set": {"params": )" + params + "}}" + more + "}";
}

TEST_F(Ora, CallsOnlyWhatIsRegisteredAndPublishesDeclaredEmits) {
  const std::string plugin =
      start_mock(R"({"on": [{"method": "tick", "do": [{"notify": "ticked", "with": [1]}, {"reply": "${id}"}]}]})");
  EXPECT_EQ(at(invoke(plugin, "echo", "[1]").body, "result"), "[1]");
  EXPECT_EQ(summary(invoke(plugin, "other")), "400 invalid_plugin_request not_started");
  EXPECT_EQ(summary(invoke(plugin, "agent/stop")), "400 invalid_plugin_request not_started");
  EXPECT_EQ(at(invoke(plugin, "tick").body, "result"), "3");
  EXPECT_EQ(events(plugin).line_with("ticked"), R"({"type":"notification","method":"ticked","params":[1]})");
  EXPECT_EQ(summary(get(plugin + "/tools")), "400 unsupported_by_dialect not_started");
}

TEST_F(Ora, RefusesABadRegistrationOrContract) {
  EXPECT_CONTAINS(start_error(R"({"start": {"notify": "early"}})"), "\"early\" before ora/register");
  EXPECT_CONTAINS(start_error(R"({"damage": {"set": {"id": 1}}})"), "has an id");
  EXPECT_CONTAINS(start_error(R"({"damage": {"copies": 2}})"), "a second time");
  EXPECT_CONTAINS(start_error(R"({"damage": {"copies": 0}})", "timeouts.start = 0.05"), "did not send ora/register");
  EXPECT_CONTAINS(start_error(registering(R"({"methods": ["a", "a"]})")), "different, non-empty strings");
  EXPECT_CONTAINS(start_error(registering(R"({"methods": [], "emits": null})")), "\"emits\"");
  EXPECT_CONTAINS(start_error(registering(R"({"methods": ["echo"]})"), "kind = 'agent'"), "must register agent/start");
  EXPECT_CONTAINS(start_error("{}", "kind = 'workbench'"), "a workbench must have no \"emits\"");
  EXPECT_CONTAINS(start_error(R"({"on": [{"method": "agent/start", "reply": {"protocol": "acp", "acpVersion": 2}}]})"),
                  "acpVersion");
  const std::string old_sdk =
      registering(R"({"methods": ["agent/start", "agent/stop", "agent/listModels"], "emits": ["agent/acp"]})");
  EXPECT_CONTAINS(start_error(old_sdk), "no longer takes agent/listModels");
  EXPECT_EQ(start_error(old_sdk, "ora.old_names = true"), "");
}

TEST_F(Ora, AFatalMessageFailsTheOpenCalls) {
  for (const std::string steps :
       {R"({"send": {"jsonrpc": "2.0", "method": "undeclared"}})", R"({"damage": {"set": {"id": "3"}}})",
        R"({"damage": {"set": {"id": 99}}})", R"({"damage": {"set": {"id": 1}}})",
        R"({"notify": "agent/acp", "with": {"jsonrpc": "2.0", "id": 7, "result": 1}})",
        R"({"notify": "agent/acp", "with": {"jsonrpc": "2.0", "method": "session/update"}})"}) {
    const Answer answer = invoke(start_mock(R"({"on": [{"method": "m", "do": [)" + steps + "]}]}"), "m");
    EXPECT_EQ(answer.status, 502) << steps;
    EXPECT_EQ(text_at(answer.body, "error.outcome"), "outcome_unknown") << steps;
  }
}

TEST_F(Ora, ASlowCallFailsAloneAndItsLateReplyIsDropped) {
  const std::string plugin = start_mock(
      R"({"on": [{"method": "slow", "do": [{"wait": {"state.go": true}}, {"reply": 1}, {"set": {"sent": true}}]},
                                                   {"method": "go", "do": [{"set": {"go": true}}, {"wait": {"state.sent": true}}]}]})",
      "timeouts.call = 1");
  EXPECT_EQ(invoke(plugin, "slow").status, 504);
  EXPECT_EQ(invoke(plugin, "go").status, 200);
  EXPECT_EQ(at(listed(plugin), "restarts"), "0");
}

TEST_F(Ora, StopsWithAgentStopAndShutdownWhileStdinStaysOpen) {
  const std::string script =
      data.write("script.jsonc",
                 R"({"eof": {"log": "eof"}, "on": [{"method": ["agent/stop", "ora/shutdown"], "log": "${method}"}]})");
  data.add("p", "ora", {"sh", "-c", R"(exec "$0" ora "$1" 2>stages)", program("plugboard-mock"), script},
           "timeouts.stop = 0.5");
  EXPECT_EQ(post(start("p") + "/stop").status, 200);
  EXPECT_EQ(read_file(data.path() / "plugins/p/stages"), "agent/stop\nora/shutdown\n");
}

TEST_F(Ora, StorageWritesReadsListsAndRemoves) {
  const std::string plugin = start_mock(kAsking);
  EXPECT_EQ(ask(plugin, "storage/write", R"({"path":"a\\.//b/é.bin","bytes_base64":"AP8="})"), "{}");
  EXPECT_EQ(read_file(data.path() / "plugin-data/p/a/b/é.bin"), std::string("\0\xff", 2));
  EXPECT_EQ(ask(plugin, "storage/read", R"({"path":"a/b/é.bin"})"), R"({"bytes_base64":"AP8="})");
  EXPECT_EQ(ask(plugin, "storage/list", R"({"path":"a/b"})"),
            R"({"entries":[{"name":"é.bin","kind":"file","size_bytes":2}]})");
  EXPECT_EQ(ask(plugin, "storage/read", R"({"path":"a"})"), "-32602 invalid_path");
  EXPECT_EQ(ask(plugin, "storage/remove", R"({"path":"a"})"), "{}");
  EXPECT_EQ(ask(plugin, "storage/list", R"({"path":""})"),
            R"({"entries":[{"name":"downloads","kind":"directory","size_bytes":0}]})");
  EXPECT_EQ(ask(plugin, "storage/read", R"({"path":"a/b"})"), "-32004 not_found");
  for (const std::string encoded : {"AP8", "AP8=\\n", "A=8=", "*"}) {
    EXPECT_EQ(ask(plugin, "storage/write", R"({"path":"x","bytes_base64":")" + encoded + "\"}"),
              "-32602 invalid_params")
        << encoded;
  }
  const std::string too_large(8 * 1024 * 1024 + 1, 'x');
  EXPECT_EQ(ask(plugin, "storage/write", R"({"path":"x","bytes_base64":")" + wire::to_base64(too_large) + "\"}"),
            "-32005 too_large");
  data.write("plugin-data/p/x", too_large);
  EXPECT_EQ(ask(plugin, "storage/read", R"({"path":"x"})"), "-32005 too_large");
}

TEST_F(Ora, StorageReachesNothingOutsideItsFolder) {
  const std::string plugin = start_mock(kAsking);
  const fs::path outside = data.write("outside/file", "untouched");
  const fs::path storage = data.path() / "plugin-data/p";
  fs::create_symlink(outside, storage / "downloads/to-file");
  fs::create_directory_symlink(outside.parent_path(), storage / "downloads/to-folder");
  for (const std::string& path :
       Words{"../../outside/file", outside.string(), "a/../../x", "C:x", "\\x", "Nul.txt", "web-profile/x",
             std::string("a\0b", 3), "downloads/to-file", "downloads/to-folder/file", "downloads/to-folder/new"}) {
    for (const std::string method : {"read", "write", "remove", "list"}) {
      EXPECT_EQ(ask(plugin, "storage/" + method,
                    wire::ObjectWriter().string("path", path).string("bytes_base64", "").finish()),
                "-32602 invalid_path")
          << method << " " << path;
    }
  }
  EXPECT_EQ(ask(plugin, "storage/remove", R"({"path":"."})"), "-32602 invalid_path");
  EXPECT_EQ(ask(plugin, "storage/list", R"({"path":"downloads"})"), R"({"entries":[]})");
  EXPECT_EQ(ask(plugin, "storage/remove", R"({"path":"downloads"})"), "{}");
  EXPECT_EQ(read_file(outside), "untouched");
}

TEST_F(Ora, RunsAChildProcessForAnAgent) {
  data.write_program("plugins/p/bin/tool", "#!/bin/sh\necho \"$1 $MODE $PWD\"; cat; exit 3\n");
  const std::string plugin = start_mock(kAsking);
  EXPECT_EQ(text_at(ask(plugin, "childprocess/spawn",
                        R"({"packageCommand":"bin/tool","args":["x"],"cwd":"/","env":{"MODE":"m"}})"),
                    "processId"),
            "1");
  EXPECT_EQ(ask(plugin, "childprocess/write", R"({"processId":"1","bytesBase64":"aGk="})"), "{}");
  EXPECT_EQ(ask(plugin, "childprocess/close_stdin", R"({"processId":"1"})"), "{}");
  EXPECT_EQ(at(invoke(plugin, "ended", R"({"processId":"1"})").body, "result"),
            R"({"stdout":"x m /\nhi","exits":[{"processId":"1","code":3,"signal":null}]})");
  EXPECT_EQ(ask(plugin, "childprocess/kill", R"({"processId":"1"})"), "-32004 not_found");

  ask(plugin, "childprocess/spawn", R"({"command":"sleep","args":["600"]})");
  ask(plugin, "childprocess/kill", R"({"processId":"2"})");
  EXPECT_EQ(at(invoke(plugin, "ended", R"({"processId":"2"})").body, "result.exits.1.signal"), "9");

  const int left = std::stoi(at(ask(plugin, "childprocess/spawn", R"({"command":"sleep","args":["600"]})"), "pid"));
  invoke(plugin, "die");
  EXPECT_TRUE(ends(left));
}

TEST_F(Ora, RefusesABadSpawnWithItsKind) {
  const std::string plugin = start_mock(kAsking);
  fs::create_symlink("/bin/sh", data.path() / "plugins/p/link");
  const std::pair<std::string, std::string> cases[] = {
      {"{}", "-32602 invalid_params"},
      {R"({"command":"a","packageCommand":"b"})", "-32602 invalid_params"},
      {R"({"command":"true","env":{"ora_mcp_x":""}})", "-32602 invalid_params"},
      {R"({"command":"true","cwd":"/no/such/folder"})", "-32000 io"},
      {R"({"command":" "})", "-32602 invalid_command"},
      {R"({"command":"no-such-program"})", "-32000 program_not_found"},
      {R"({"packageCommand":"gone"})", "-32602 package_command_missing"},
      {R"({"packageCommand":"../p/script.jsonc"})", "-32602 invalid_package_command"},
      {R"({"packageCommand":"link"})", "-32602 invalid_package_command"}};
  for (const auto& [params, error] : cases) EXPECT_EQ(ask(plugin, "childprocess/spawn", params), error) << params;
  EXPECT_EQ(ask(plugin, "childprocess/closeStdin", "{}"), "-32601 ");
}

TEST_F(Ora, AWorkbenchGetsNoChildrenAndIsStartedAgainByItsNextUse) {
  const std::string script =
      R"({"damage": {"only": {"method": "ora/register"}, "set": {"params": {"methods": ["ask", "die", "echo"]}}},)" +
      kAsking.substr(1);
  data.write("plugins/p/main.js", script);
  data.write(
      "plugins/p/orax.toml",
      "identifier = 'p'\nkind = 'workbench'\nversion = '1.0.0'\ndescription = 'D'\nworkbench.methods = ['ask', 'die']");
  serve({}, {{"ORA_DENO_PATH",
              data.write_program("deno", "#!/bin/sh\nexec " + program("plugboard-mock") + " ora \"$3\"\n")}});
  const std::string plugin = start("p");
  EXPECT_CONTAINS(invoke(plugin, "echo").body, "[workbench] methods");
  EXPECT_EQ(summary(post(plugin + "/connect")), "400 unsupported_by_dialect not_started");
  EXPECT_EQ(summary(invoke(plugin, "die")), "502 plugin_eof outcome_unknown");
  EXPECT_EQ(text_at(listed(plugin), "status"), "idle");
  EXPECT_EQ(ask(plugin, "childprocess/spawn", R"({"command":"true"})"), "-32601 ");
}

TEST_F(Ora, AMissingAgentIsRetriedWithoutCountingAndABrokenOneNever) {
  const auto with_start_error = [](int code) {
    return R"({"on": [{"method": "agent/start", "fail": {"code": )" + std::to_string(code) + R"(, "message": "m"}}]})";
  };
  const std::string plugin = start_mock(kAsking, "restart = {max = 2, delay = 0.001, max_delay = 0.001}");
  HttpClient watcher = events(plugin);
  const auto replace_script = [&](int code) {
    fs::rename(data.write("next.jsonc", with_start_error(code)), data.path() / "plugins/p/script.jsonc");
  };
  replace_script(-32001);
  invoke(plugin, "die");
  EXPECT_EQ(text_at(watcher.line_with("\"restarts\":6"), "status"), "restarting");
  replace_script(-32002);
  EXPECT_EQ(at(watcher.line_with("\"failed\""), "error.rpc.code"), "-32002");
}

}  // namespace
}  // namespace plugboard::test
