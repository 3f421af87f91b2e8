#include <algorithm>

#include "support/served.hpp"

// Every route of release 70f2ad3, with the members of its reply.
namespace plugboard::test {
namespace {

using wire::JsonView;

// An object may have more members than its pattern, and an array more elements. "*" is any string, and -1 any number.
bool fits(JsonView value, JsonView pattern) {
  if (value.kind() != pattern.kind()) return false;
  if (pattern.is_object()) {
    return std::ranges::all_of(pattern.members(), [&](const wire::JsonMember& member) {
      return fits(value[member.key.string()], member.value);
    });
  }
  if (pattern.is_array()) {
    const auto elements = value.elements();
    const auto wanted = pattern.elements();
    return elements.size() >= wanted.size() &&
           std::equal(wanted.begin(), wanted.end(), elements.begin(),
                      [](JsonView one_wanted, JsonView element) { return fits(element, one_wanted); });
  }
  return pattern.equals("*") || pattern.raw() == "-1" || wire::same_value(value, pattern);
}

void expect_shape(const std::string& json, const std::string& pattern) {
  // `at` throws for what is not JSON.
  EXPECT_TRUE(fits(JsonView(at(json, "")), JsonView(at(pattern, "")))) << json << "\ndoes not fit\n" << pattern;
}

void expect_reply(const Answer& answer, const std::string& pattern, int status = 200) {
  EXPECT_EQ(answer.status, status) << answer.body;
  expect_shape(answer.body, pattern);
}

void expect_result(const Answer& answer, const std::string& pattern) {
  expect_reply(answer, R"({"instanceId":"*","requestId":"*","result":)" + pattern + "}");
}

class ReleasedRoutes : public Served {
 protected:
  Answer get_at_root(const std::string& path) {
    HttpClient client = connect();
    client.send("GET", path);
    return client.receive();
  }
};

TEST_F(ReleasedRoutes, Plugins) {
  data.add_mock("agent", "", {}, "acp", "description = 'Talks'");
  data.add_mock("bench");
  data.write("plugins/broken/plugboard.toml", "id =");
  const std::string plugins = R"([
    {"id":"agent","displayName":"agent","kind":"agent","version":"0.0.0",
     "metadata":{"type":"agent","cli":"plugboard-mock","displayName":"agent","description":"Talks"}},
    {"id":"bench","displayName":"bench","kind":"workbench","version":"0.0.0","metadata":{"type":"workbench"}}])";
  expect_reply(get("/scan"), R"({"problems":[{"path":"*","message":"*"}],"plugins":)" + plugins + "}");
  expect_reply(get(""), R"({"running":[],"available":)" + plugins + "}");
}

TEST_F(ReleasedRoutes, Instances) {
  data.add_mock("bench", R"({"start":{"log":"awake"}})");
  const Answer started = post("", R"({"id":"bench","lazy":true})");
  expect_reply(started, R"({"instanceId":"*","sessionId":"*","pluginId":"bench","status":"initialized"})");
  const std::string bench = "/" + text_at(started.body, "instanceId");
  expect_reply(post(bench + "/activate"), R"({"instanceId":"*","status":"running"})");
  expect_reply(get(""), R"({"running":[
    {"instanceId":"*","status":"running","pluginId":"bench","dialect":"ora-ipc","restarts":0,"pid":-1}]})");

  HttpClient stream = events(bench);
  expect_shape(stream.line_with("running"), R"({"type":"state","status":"running"})");
  expect_result(invoke(bench, "ping"), R"({"pong":true})");
  expect_shape(stream.line_with("$/hello"), R"({"type":"notification","method":"$/hello","params":{"message":"*"}})");
  expect_reply(get(bench + "/logs"), R"({"lines":["awake"]})");

  expect_reply(post("/reload", R"({"id":"bench"})"),
               R"({"instanceId":"*","instanceIds":["*"],"pluginId":"bench","status":"reloaded"})");
  expect_shape(stream.line_with("reloaded"), R"({"type":"state","status":"reloaded"})");
  expect_reply(post(bench + "/stop"), R"({"status":"stopped"})");
  expect_reply(post("", R"({"id":"bench"})"), R"({"status":"started"})");
}

TEST_F(ReleasedRoutes, Tools) {
  data.add_mock("tools", "", {}, "executa");
  const std::string catalogue = R"("tools":[{"name":"echo","description":"*","inputSchema":{"type":"object"}}])";
  expect_reply(post("/check", R"({"id":"tools"})"),
               R"({"pluginId":"tools","ready":true,"phase":"ready",)" + catalogue + "}");
  const std::string tools = start("tools");
  expect_reply(get(tools + "/tools"), "{" + catalogue + "}");
  expect_result(post(tools + "/call", R"({"tool":"echo","arguments":{"text":"hi"},"credentials":{"KEY":"opens"}})"),
                R"({"success":true,"data":{"text":"hi"}})");
}

TEST_F(ReleasedRoutes, Agents) {
  data.add_mock("agent", R"({"on":[{"method":"initialize","do":[
    {"damage":{"set":{"result.authMethods":[{"id":"login","name":"Log in"}]}}}, "next"]}]})",
                {}, "acp");
  const std::string agent = start("agent");
  expect_result(post(agent + "/connect"),
                R"({"status":"connected","agentInfo":{},"agentCapabilities":{},"authMethods":[{}]})");
  const std::string session = new_session(agent);
  const std::string in_session = R"({"agentSessionId":")" + session + "\",";

  HttpClient asking = prompt(agent, session, "/permission");
  const std::string request = asking.line_with("permission_request");
  expect_shape(request, R"({"type":"data","data":{"type":"permission_request","permissionId":"*","permission":{}}})");
  expect_result(post(agent + "/permission", in_session + R"("outcome":{"outcome":"selected","optionId":"allow"},
                                               "permissionId":)" +
                                                at(request, "data.permissionId") + "}"),
                "{}");
  expect_shape(asking.line_with("session_update"), R"({"type":"data","data":{"type":"session_update","update":{}}})");
  expect_shape(asking.line_with("stopReason"),
               R"({"type":"data","data":{"type":"completed","stopReason":"end_turn"}})");
  expect_shape(asking.remaining_lines().at(0), R"({"type":"end"})");

  HttpClient waiting = begin_post(agent + "/prompt", in_session + R"("prompt":[{"type":"text","text":"/wait"}]})");
  waiting.receive_head();
  waiting.line_with("waiting");
  expect_result(post(agent + "/cancel", R"({"agentSessionId":")" + session + "\"}"), R"({"cancelled":true})");
  expect_shape(waiting.line_with("stopReason"), R"({"data":{"stopReason":"cancelled"}})");

  expect_shape(prompt(agent, session, "/fail").remaining_lines().back(), R"({"type":"error",
    "error":{"code":-1,"message":"*","reason":"plugin_rpc_error","outcome":"completed","rpc":{}}})");
}

TEST_F(ReleasedRoutes, AForwardedTurn) {
  data.add_mock("agent", "", {}, "acp");
  serve({"--permissions", "allow"});
  const std::string agent = start("agent");
  HttpClient stream = events(agent);
  const std::string session = '"' + new_session(agent) + '"';
  expect_result(post(agent + "/forward", R"({"agentSessionId":)" + session + R"(,"message":{"method":"session/prompt",
                  "params":{"prompt":[{"type":"text","text":"/permission"}],"sessionId":)" +
                                             session + "}}}"),
                R"({"agentSessionId":"*","response":{"stopReason":"end_turn"}})");
  expect_shape(stream.line_with("permission_decided"), R"({"type":"permission_decided","agentSessionId":"*",
    "permissionId":"*","reason":"policy","outcome":{"outcome":"selected"},"permission":{}})");
  expect_shape(stream.line_with("stopReason"), R"({"type":"turn","agentSessionId":"*","event":{"type":"completed"}})");
}

TEST_F(ReleasedRoutes, Failures) {
  data.add_mock("frail", R"({"on":[{"method":"die","exit":1}]})", {}, "ora-ipc", "[restart]\nmax = 1\ndelay = 0.001");
  data.add_mock("refused", R"({"tools":[{"name":"not a name","reply":1}]})", {}, "webcodex");
  const std::string frail = start("frail");
  expect_reply(invoke(frail, "nothing"), R"({"error":
    {"code":"plugin_rpc_error","message":"*","outcome":"completed","rpc":{"code":-32601}}})",
               502);

  HttpClient stream = events(frail);
  expect_reply(invoke(frail, "die"), R"({"error":{"code":"plugin_eof","outcome":"outcome_unknown"}})", 502);
  invoke(frail, "die");
  expect_shape(stream.line_with(R"("status":"failed")"),
               R"({"type":"state","restarts":1,"error":{"code":"*","message":"*"}})");
  expect_shape(listed(frail), R"({"status":"failed","restarts":1,"error":{"code":"*","message":"*"}})");

  for (const std::string route : {"/check", "/reload"}) {
    expect_reply(post(route, R"({"id":"refused"})"), R"({"error":{"code":"*","message":"*","details":{}},"ready":false,
      "code":"plugin_tools_list_invalid","phase":"*","diagnostic":{"code":"*"}})",
                 502);
  }
  expect_reply(post("", R"({"id":"nobody"})"), R"({"error":{"code":"plugin_not_found","message":"*"}})", 404);
}

TEST_F(ReleasedRoutes, Operation) {
  data.add_mock("bench");
  invoke(start("bench"), "nothing");
  expect_reply(get_at_root("/healthz"), R"({"status":"ok"})");
  expect_reply(get_at_root("/openapi.json"), R"({"openapi":"*","paths":{"/api/plugins":{}}})");
  const std::string metrics = get_at_root("/metrics").body;
  for (const std::string metric :
       {"calls_total counter", "call_errors_total counter", "call_duration_seconds histogram", "restarts_total counter",
        "instances gauge", "calls_in_flight gauge", "calls_waiting gauge", "queued_bytes gauge", "connections gauge"})
    EXPECT_CONTAINS(metrics, "# TYPE plugboard_" + metric);
}

}  // namespace
}  // namespace plugboard::test
