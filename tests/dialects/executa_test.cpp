#include "plugboard/dialects/executa/credentials.hpp"
#include "plugboard/wire/json_writer.hpp"
#include "support/served.hpp"

namespace plugboard::test {
namespace {

namespace fs = std::filesystem;

// "ask" makes the reverse call that its arguments describe, "seen" gives its own request, and "point" answers with a
// file.
const std::string kTools = R"("tools": [
  {"name": "ask", "do": [{"call": "${params.method}", "with": "${params.params}"}, {"reply": "${answer}"}]},
  {"name": "seen", "do": [{"log": "${outer.params}"}, {"reply": "${outer.params}"}], "parameters": [
    {"name": "who", "type": "string", "description": "W"},
    {"name": "times", "type": "integer", "description": "T", "default": 2},
    {"name": "tags", "type": "array", "description": "L", "required": false, "items_type": "number"}]},
  {"name": "slow", "timeout": 0.05, "do": "hang"},
  {"name": "point", "do": [{"send": {"jsonrpc": "2.0", "id": "${root.id}", "__file_transport": "${params.path}"}}, "hang"]}])";

class Executa : public Served {
 protected:
  std::string start_mock(const std::string& more_script = "", const std::string& more_toml = "",
                         const std::string& id = "p") {
    data.add_mock(id, "{" + kTools + more_script + "}", {}, "executa", more_toml);
    return start(id);
  }

  std::string ask(const std::string& plugin, const std::string& method, const std::string& params) {
    return at(call(plugin, "ask", R"({"method":")" + method + R"(","params":)" + params + "}").body, "result.data");
  }

  Answer point(const std::string& plugin, const std::string& path) {
    return call(plugin, "point", wire::ObjectWriter().string("path", path).finish());
  }
};

TEST_F(Executa, ListsParametersAsASchemaAndFillsInDefaults) {
  const std::string plugin = start_mock();
  EXPECT_EQ(at(get(plugin + "/tools").body, "tools.4.inputSchema"),
            R"({"type":"object","properties":{"who":{"type":"string","description":"W"},)"
            R"("times":{"type":"integer","description":"T","default":2},)"
            R"("tags":{"type":"array","description":"L","items":{"type":"number"}}},"required":["who"]})");
  EXPECT_EQ(at(call(plugin, "seen", R"({"who":1e999})").body, "result.data.arguments"), R"({"who":1e999,"times":2})");
  EXPECT_EQ(at(call(plugin, "seen", R"({"times":5})").body, "result.data.arguments"), R"({"times":5})");
  EXPECT_EQ(summary(call(plugin, "sen")), "404 plugin_tool_unavailable not_started");
}

TEST_F(Executa, FallsBackToV1WhereReverseCallsAreNotServed) {
  const std::string refusing =
      start_mock(R"(, "on": [{"method": ["initialize", "health"], "fail": {"code": -32601, "message": "no"}}])");
  EXPECT_EQ(at(ask(refusing, "sampling/createMessage", "{}"), "error.code"), "-32008");
  EXPECT_EQ(at(ask(refusing, "storage/get", R"({"key":"k"})"), "error.code"), "-32021");
  EXPECT_EQ(text_at(invoke(refusing, "health").body, "result.status"), "healthy");
  const std::string silent =
      start_mock(R"(, "on": [{"method": "initialize", "do": "hang"}])", "executa.initialize_timeout = 0.05", "silent");
  EXPECT_EQ(call(silent, "echo").status, 200);
}

TEST_F(Executa, RefusesAManifestThatTheOfficialHostDrops) {
  const std::pair<std::string, std::string> cases[] = {
      {R"({"manifest": {"version": "1.0.0"}})", "nested under"},
      {R"({"version": "1.0.0", "tools": []})", "at least one tool"},
      {R"({"version": "1.0.0", "tools": [{"name": "t", "description": "", "parameters": {"type": "object"}}]})",
       "not a JSON Schema"},
      {R"({"version": "1.0.0", "tools": [{"name": "t", "description": "", "parameters": [{"name": "a", "type": "string"}]}]})",
       "tools[0].parameters[0].description must be a string"}};
  for (const auto& [manifest, cause] : cases) {
    data.add_mock("p", R"({"on": [{"method": "describe", "reply": )" + manifest + "}]}", {}, "executa");
    EXPECT_CONTAINS(try_start("p").body, cause);
  }
}

TEST_F(Executa, CredentialsGoToTheirPluginAndToNoLog) {
  serve({}, {{"PLUGBOARD_CREDENTIAL_MY_TOOL__KEY", "stored-secret"},
             {"PLUGBOARD_CREDENTIAL_MY_TOOL__UNDECLARED", "unused"}});
  const std::string declaring = R"(, "state": {"credentials": [{"name": "KEY"}]})";
  const std::string plugin = start_mock(declaring, "", "my-tool");
  EXPECT_EQ(at(call(plugin, "seen").body, "result.data.context.credentials"), R"({"KEY":"stored-secret"})");
  EXPECT_EQ(
      at(post(plugin + "/call", R"({"tool":"seen","credentials":{"KEY":"own\"secret","MORE":"other-secret"}})").body,
         "result.data.context.credentials"),
      R"({"KEY":"own\"secret","MORE":"other-secret"})");
  EXPECT_EQ(
      invoke(plugin, "invoke", R"({"tool":"seen","arguments":{},"context":{"credentials":{"K":"raw-secret"}}})").status,
      200);
  EXPECT_CONTAINS(logs(plugin), "[redacted]");
  EXPECT_LACKS(logs(plugin), "secret");
  EXPECT_EQ(at(call(start_mock(declaring, "", "my.tool"), "seen").body, "result.data.context.credentials"), "");
  EXPECT_EQ(summary(post(plugin + "/call", R"({"tool":"seen","credentials":{"KEY":1}})")),
            "400 invalid_plugin_request not_started");
}

TEST(ExecutaCredentials, NoTwoPluginsShareAVariable) {
  using dialects::executa::credential_variable;
  EXPECT_EQ(credential_variable("my.Tool-2", "K"), "PLUGBOARD_CREDENTIAL_MYx2Ex54OOL_2__K");
  EXPECT_NE(credential_variable("a--b", "C"), credential_variable("a", "B__C"));
  EXPECT_NE(credential_variable("a-", "C"), credential_variable("a", "_C"));
}

TEST_F(Executa, AToolsOwnTimeoutTerminatesThePluginWhichComesBack) {
  const std::string plugin = start_mock("", "restart = {max = 1, delay = 0.01}");
  for (int i = 0; i < 2; ++i) {
    const Answer late = call(plugin, "slow");
    EXPECT_EQ(summary(late), "504 plugin_timeout outcome_unknown");
    EXPECT_CONTAINS(late.body, "0.05 s (the tool's own timeout)");
  }
  EXPECT_EQ(call(plugin, "echo").status, 200);
  EXPECT_EQ(at(listed(plugin), "restarts"), "2");
}

TEST_F(Executa, ReadsAndDeletesAResponseFile) {
  const std::string plugin = start_mock();
  const std::string large(20'000'000, 'x');
  const std::string result =
      data.write("reply.json", "{\n\"jsonrpc\":\"2.0\",\"id\":2,\"result\":{\"data\":\"" + large + "\"}}\n");
  EXPECT_TRUE(text_at(point(plugin, result).body, "result.data") == large);
  EXPECT_FALSE(fs::exists(result));
  const std::string error =
      data.write("plugins/p/error.json", R"({"jsonrpc":"2.0","id":3,"error":{"code":1,"message":"m"}})");
  EXPECT_EQ(summary(point(plugin, "error.json")), "502 plugin_rpc_error completed");
  EXPECT_FALSE(fs::exists(error));
}

TEST_F(Executa, LeavesAnyOtherFileUntouched) {
  const std::string plugin = start_mock("", "executa.file_folders = ['out']");
  const fs::path out = data.path() / "plugins/p/out";
  int id = 2;
  const auto reply = [&] { return R"({"jsonrpc":"2.0","id":)" + std::to_string(id) + R"(,"result":"private"})"; };
  const auto expect_refused = [&](const fs::path& path, const std::string& cause) {
    const Answer answer = point(plugin, path.string());
    ++id;
    EXPECT_EQ(summary(answer), "502 plugin_file_transport_refused outcome_unknown") << path;
    EXPECT_CONTAINS(answer.body, cause);
    EXPECT_LACKS(answer.body, "private");
    EXPECT_TRUE(fs::exists(path)) << path;
  };
  expect_refused(data.write("plugins/p/out/notes", "private notes"), "does not hold a valid");
  expect_refused(data.write("plugins/p/out/other", R"({"jsonrpc":"2.0","id":99,"result":"private"})"), "another id");
  expect_refused(data.write("plugins/p/outside", reply()), "it is not in");
  data.write("plugins/p/outside", reply());
  expect_refused(out / "../outside", "it is not in");
  fs::create_symlink(data.write("plugins/p/outside", reply()), out / "link");
  expect_refused(out / "link", "is a link");
  fs::create_directory_symlink("..", out / "up");
  data.write("plugins/p/outside", reply());
  expect_refused(out / "up/outside", "it is not in");
  make_fifo(out / "fifo");
  expect_refused(out / "fifo", "not a regular file");
  fs::resize_file(data.write("plugins/p/out/huge", reply()), 64 * 1024 * 1024 + 1);
  expect_refused(out / "huge", "over the limit");
  EXPECT_EQ(point(plugin, data.write("plugins/p/out/good", reply())).status, 200);
  EXPECT_CONTAINS(point(plugin, std::string(5000, '/')).body, "that is no file name");
}

TEST_F(Executa, RunsOneShotAndPrettyPluginsWhenTheManifestAsks) {
  const std::string script = data.write("script.jsonc", R"({
    "damage": {"replace": [",", ",\n  "], "cut": 1},
    "on": [{"method": "*", "do": ["next", {"exit": 0}]}]})");
  const auto install = [&](const std::string& settings) {
    data.write("plugins/p/executa.json", R"({"tool_id": "p", "type": "go", "command": ["plugboard-mock", "executa", )" +
                                             wire::json_string(script) + R"(], "plugboard": )" + settings + "}");
  };
  install(R"({"pretty": true})");
  EXPECT_CONTAINS(try_start("p").body, "set one_shot");
  install(R"({"pretty": true, "one_shot": true})");
  const std::string plugin = start("p");
  for (const char* arguments : {R"({"text":"a"})", R"({"text":"b"})"})
    EXPECT_EQ(at(call(plugin, "echo", arguments).body, "result.data"), arguments);
  EXPECT_EQ(post(plugin + "/stop").status, 200);
}

TEST_F(Executa, StorageOutlivesTheHostAndIsPerPluginAndScope) {
  std::string plugin = start_mock();
  EXPECT_EQ(at(ask(plugin, "storage/get", R"({"key":"../k"})"), "result"),
            R"({"value":null,"exists":false,"etag":null})");
  const std::string etag =
      at(ask(plugin, "storage/set", R"({"key":"../k","scope":"user","value":[1e999]})"), "result.etag");
  stop_server();
  serve();
  plugin = start_mock();
  EXPECT_EQ(at(ask(plugin, "storage/get", R"({"key":"../k","scope":"user"})"), "result"),
            R"({"value":[1e999],"exists":true,"etag":)" + etag + "}");
  EXPECT_EQ(at(ask(plugin, "storage/get", R"({"key":"../k","scope":"tool"})"), "result.exists"), "false");
  EXPECT_EQ(at(ask(start_mock("", "", "other"), "storage/get", R"({"key":"../k","scope":"user"})"), "result.exists"),
            "false");

  const std::string conditional = R"({"key":"../k","scope":"user","value":2,"if_match":)" + etag + "}";
  EXPECT_EQ(at(ask(plugin, "storage/set", conditional), "result.size_bytes"), "1");
  EXPECT_EQ(at(ask(plugin, "storage/set", conditional), "error.code"), "-32023");
  EXPECT_EQ(at(ask(plugin, "storage/delete", R"({"key":"../k","scope":"user"})"), "result.deleted"), "true");
}

TEST_F(Executa, StorageListsInPagesExpiresAndRefusesWhatIsInvalid) {
  const std::string plugin = start_mock();
  // A record of format version 1, which every later release must read, and one that has expired.
  data.write("plugin-data/p/storage/app/ca978112ca1bbdcafac231b39a23dc4da786eff8147c4e72b9807785afee48bb",
             R"({"version":1,"key":"a","etag":"e","generation":1,"value":"kept"})");
  data.write("plugin-data/p/storage/app/3e23e8160039594a33894f6564e1b1348bbd7a0088d42c4acb73eeaed59c009d",
             R"({"version":1,"key":"b","etag":"e","generation":1,"expires_at":1,"value":"gone"})");
  EXPECT_EQ(text_at(ask(plugin, "storage/get", R"({"key":"a"})"), "result.value"), "kept");
  EXPECT_EQ(at(ask(plugin, "storage/get", R"({"key":"b"})"), "result.exists"), "false");

  for (const std::string key : {"n/2", "n/1", "n/3"})
    ask(plugin, "storage/set", R"({"value":0,"ttl_seconds":3600,"key":")" + key + "\"}");
  const std::string first = at(ask(plugin, "storage/list", R"({"prefix":"n/","limit":2})"), "result");
  EXPECT_EQ((Words{text_at(first, "items.0.key"), text_at(first, "items.1.key"), at(first, "items.2")}),
            (Words{"n/1", "n/2", ""}));
  const std::string second =
      at(ask(plugin, "storage/list", R"({"prefix":"n/","cursor":)" + at(first, "next_cursor") + "}"), "result");
  EXPECT_EQ(text_at(second, "items.0.key") + " " + at(second, "next_cursor"), "n/3 null");

  EXPECT_EQ(at(ask(plugin, "storage/set", R"({"key":"k","value":")" + std::string(65535, 'x') + "\"}"), "error.code"),
            "-32025");
  for (const char* params : {R"({"key":"k","value":1,"scope":"../x"})", R"({"key":"","value":1})", R"({"key":"k"})"}) {
    EXPECT_EQ(at(ask(plugin, "storage/set", params), "error.code"), "-32028") << params;
  }
}

TEST_F(Executa, AReverseCallThatNobodyServesGetsItsDocumentedRefusal) {
  const std::string plugin = start_mock();
  const std::pair<std::string, std::string> cases[] = {
      {"sampling/createMessage", "-32001"}, {"files/upload_begin", "-32021"},
      {"agent/session.run", "-32041"},      {"image/edit", "-32101"},
      {"host/uploadFile", "-32201"},        {"embeddings/create", "-32501"},
      {"storage/kv_get", "-32601"},         {"other", "-32601"}};
  for (const auto& [method, code] : cases) EXPECT_EQ(at(ask(plugin, method, "{}"), "error.code"), code) << method;
}

}  // namespace
}  // namespace plugboard::test
