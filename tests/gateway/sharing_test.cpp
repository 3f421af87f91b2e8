// Many clients on one process of each plugin, and what happens when that fails.
#include "gateway/clients.hpp"

namespace plugboard::test {
namespace {

const std::string kWorker = R"({"state": {"calls": 0}, "tools": [
  {"name": "pid", "do": [{"add": {"calls": 1}}, {"reply": {"pid": "${pid}", "calls": "${state.calls}"}}]},
  {"name": "crash", "do": [{"log": "of another call"}, {"raw": "{\"id\": 1, \"result\": \"of another call"}, {"exit": 3}]},
  {"name": "hang", "do": "hang"}]})";

const std::string kReporter = R"({"tools": [
  {"name": "work", "do": [{"deliver": "@progress", "with": {"progress": 1, "message": "${params.text}"}}, {"wait": {"state.go": true}},
                          {"deliver": "@log", "with": {"data": "${params.text}"}},
                          {"deliver": "@progress", "with": {"progress": 2, "message": "${params.text}"}}, {"reply": "${params.text}"}]},
  {"name": "log", "do": [{"deliver": "@log", "with": {"level": "debug", "data": "quiet"}},
                         {"deliver": "@log", "with": {"data": "loud"}}, {"reply": 1}]},
  {"name": "go", "do": [{"set": {"go": true}}, {"reply": 1}]},
  {"name": "cancels", "do": [{"wait": {"state.cancel": {}}}, {"reply": "${state.cancel}"}]}],
  "on": [{"method": "notifications/cancelled", "do": [{"set": {"cancel": "${params}"}}, "next"]}]})";

const std::string kWithToken = R"(,"_meta":{"progressToken":7})";
const std::string kWithLogs = R"(,"_meta":{"progressToken":7,"io.modelcontextprotocol/logLevel":"info"})";

class GatewaySharing : public Served {
 protected:
  std::string pid_from(const std::string& response) { return at(response, "result.structuredContent.pid"); }
  Words running() { return each_of(at(get("").body, "running"), "pluginId"); }
  void wait_for_calls(std::size_t count) { wait_for_metric("calls_in_flight", count); }
  std::string rest_of(HttpClient& stream) {
    std::string all;
    for (const std::string& line : stream.remaining_lines()) all += line;
    return all;
  }
};

TEST_F(GatewaySharing, OneProcessServesAllAndStartsWhenItIsNeeded) {
  for (const std::string id : {"used", "unused"}) data.add_mock(id, kWorker, {}, "executa");
  serve({"--mcp"});
  const WebClient modern(port);
  const WebClient legacy(port, {kLegacy});
  EXPECT_EQ(text_at(modern.ask("server/discover"), "result.resultType"), "complete");
  EXPECT_EQ(running(), Words{});
  HttpClient first = modern.send("tools/call", call_params("used__pid"));
  HttpClient second = legacy.send("tools/call", call_params("used__pid"));
  EXPECT_EQ(pid_from(first.receive().body), pid_from(second.receive().body));
  EXPECT_EQ(running(), Words{"used"});
  wait_for_metric("calls_total", 2);
}

TEST_F(GatewaySharing, ACrashFailsItsCallOnceAndTheNextWorks) {
  const Words dialects{"executa", "webcodex", "mcp"};
  for (const std::string& dialect : dialects) data.add_mock(dialect, kWorker, {}, dialect);
  serve({"--mcp"});
  const WebClient client(port);
  for (const std::string& plugin : dialects) {
    const std::string before = pid_from(client.call(plugin + "__pid"));
    const std::string crashed = client.call(plugin + "__crash");
    EXPECT_CONTAINS(failure_in(crashed), " outcome_unknown");
    EXPECT_CONTAINS(text_at(crashed, "result.content.0.text"), "may or may not have taken effect");
    EXPECT_LACKS(crashed, "of another call");
    const std::string after = client.call(plugin + "__pid");
    EXPECT_NE(pid_from(after), before);
    // Had the call been repeated, that would be the third process.
    EXPECT_EQ(at(after, "result.structuredContent.calls"), "1");
  }
  server->wait_for_error_output("of another call");
  EXPECT_EQ(running(), dialects);
  wait_for_metric("restarts_total", 2);
}

TEST_F(GatewaySharing, TheOnlyClientSeesAllOfTheCause) {
  data.add_mock("p", kWorker, {}, "executa");
  EXPECT_CONTAINS(StdioClient(data, {}).call("crash"), "its last stderr lines: of another call");
}

TEST_F(GatewaySharing, APluginThatHasUsedUpItsRestartsStaysDownUntilAReload) {
  data.add_mock("p", kWorker, {}, "mcp", "restart = {max = 1, delay = 0.001}");
  serve({"--mcp"});
  const WebClient client(port);
  for (int crash = 0; crash < 2; ++crash) EXPECT_EQ(failure_in(client.call("p__crash")), "plugin_eof outcome_unknown");
  EXPECT_CONTAINS(client.call("p__pid"), "keeps failing");
  EXPECT_EQ(reload("p").status, 200);
  EXPECT_NE(pid_from(client.call("p__pid")), "");
}

TEST_F(GatewaySharing, AnInstanceThatTheOperatorStopsComesBack) {
  data.add_mock("p", kWorker, {}, "webcodex");
  serve({"--mcp"});
  const WebClient client(port);
  const std::string before = pid_from(client.call("p__pid"));
  post("/" + text_at(get("").body, "running.0.instanceId") + "/stop");
  const std::string after = pid_from(client.call("p__pid"));
  EXPECT_NE(after, "");
  EXPECT_NE(after, before);
}

TEST_F(GatewaySharing, ABrokenOrSlowPluginHidesNoOther) {
  const std::filesystem::path gate = data.path() / "gate";
  make_fifo(gate);
  data.add("slow", "webcodex",
           {"sh", "-c", R"(read -r line <"$0"; exec "$1" webcodex)", gate.string(), program("plugboard-mock")},
           "timeouts.start = 600");
  data.add("broken", "mcp", {"sh", "-c", "echo no such module >&2; exit 1"});
  data.add_mock("sound", "", {}, "webcodex");
  serve({"--mcp", "--list-timeout=0.05"});
  const WebClient client(port);
  EXPECT_EQ(at(client.call("sound__echo"), "result.isError"), "false");
  EXPECT_CONTAINS(failure_in(client.call("broken__echo")), " not_started");
  HttpClient changes = client.open("subscriptions/listen", R"({"notifications":{"toolsListChanged":true}})");

  const std::string listed = client.ask("tools/list");
  EXPECT_EQ(tool_names(listed), Words{"sound__echo"});
  EXPECT_CONTAINS(at(listed, "result._meta.plugboard/missing.broken"), "no such module");
  EXPECT_CONTAINS(at(listed, "result._meta.plugboard/missing.slow"), "(list-timeout)");
  run({"sh", "-c", R"(echo >"$0")", gate.string()});
  event_with(changes, "tools/list_changed");
  EXPECT_EQ(tool_names(client.ask("tools/list")), (Words{"slow__echo", "sound__echo"}));
}

TEST_F(GatewaySharing, TheListFailsWithItsOnlyPlugin) {
  data.add("broken", "mcp", {"sh", "-c", "echo no such module >&2; exit 1"});
  EXPECT_CONTAINS(at(StdioClient(data, {}).ask("tools/list"), "error.message"), "no such module");
}

TEST_F(GatewaySharing, PluginsMayComeAndGo) {
  serve({"--mcp"});
  const WebClient client(port, {kLegacy});
  EXPECT_EQ(at(client.ask("tools/list"), "result.tools"), "[]");
  const std::string folder = data.add_mock("p", kWorker, {}, "executa");
  const int pid = std::stoi(pid_from(client.call("p__pid")));
  // The news has waited for a stream.
  HttpClient changes = client.open_standing_stream();
  event_with(changes, "tools/list_changed");
  std::filesystem::remove_all(folder);
  EXPECT_EQ(at(client.ask("tools/list"), "result.tools"), "[]");
  event_with(changes, "tools/list_changed");
  EXPECT_TRUE(ends(pid));
}

TEST_F(GatewaySharing, CallsOfAWebCodexPluginTakeTurns) {
  data.add_mock("p", kWorker, {}, "webcodex");
  StdioClient client(data, {});
  std::vector<int> ids(5);
  for (int& id : ids) id = client.send("tools/call", call_params("pid"));
  for (const int id : ids) EXPECT_EQ(at(client.response_to(id), "result.structuredContent.calls"), std::to_string(id));
}

TEST_F(GatewaySharing, ACancelCostsAWebCodexPluginNeitherItsProcessNorAQueuedCall) {
  data.add_mock("p", kWorker, {}, "webcodex");
  StdioClient client(data, {});
  client.call("pid");
  const auto request = [&](int id) { return client.persona.request(id, "tools/call", call_params("pid")) + "\n"; };
  const auto cancel = [](int id) {
    return R"({"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":)" + std::to_string(id) +
           "}}\n";
  };
  client.gateway.write(request(10) + request(11) + request(12) + cancel(10) + cancel(11));
  EXPECT_EQ(at(client.response_to(12), "result.structuredContent.calls"), "3");
  EXPECT_EQ(client.gateway.out, "");
}

TEST_F(GatewaySharing, TheQueueOfAWebCodexPluginHasALimit) {
  data.add_mock("p", kWorker, {}, "webcodex", "timeouts.call = 600");
  serve({"--mcp", "--max-calls=1"});
  const HttpClient hanging = WebClient(port).send("tools/call", call_params("p__hang"));
  wait_for_calls(1);
  const WebClient client(port, {kLegacy});
  const HttpClient queued = client.send("tools/call", call_params("p__pid"));
  wait_until([&] { return contains(client.ask("ping"), "(max-calls)"); });
  EXPECT_EQ(failure_in(WebClient(port).call("p__pid")), "plugin_provider_busy not_started");
}

TEST_F(GatewaySharing, EachClientGetsOnlyItsOwnProgressAndAnswer) {
  data.add_mock("p", kReporter, {}, "mcp");
  serve({"--mcp"});
  HttpClient first = WebClient(port).open("tools/call", call_params("p__work", R"({"text":"first"})", kWithToken));
  HttpClient second =
      WebClient(port, {kLegacy}).open("tools/call", call_params("p__work", R"({"text":"second"})", kWithToken));
  EXPECT_CONTAINS(WebClient(port).call("p__go"), "result");
  for (const auto& [stream, own, other] :
       {std::tuple(&first, "first", "second"), std::tuple(&second, "second", "first")}) {
    const std::string events = rest_of(*stream);
    EXPECT_CONTAINS(events, std::string(R"({"progressToken":7,"progress":2,"message":")") + own);
    EXPECT_CONTAINS(events, std::string(R"("text":")") + own);
    EXPECT_LACKS(events, other);
  }
}

TEST_F(GatewaySharing, ALogMessageIsPassedOnOnlyIfItsClientIsCertain) {
  data.add_mock("p", kReporter, {}, "mcp");
  serve({"--mcp"});
  const WebClient client(port);
  HttpClient alone = client.open("tools/call", call_params("p__log", "{}", kWithLogs));
  const std::string heard = rest_of(alone);
  EXPECT_CONTAINS(heard, "loud");
  EXPECT_LACKS(heard, "quiet");

  HttpClient waiting = client.open("tools/call", call_params("p__work", R"({"text":"mine"})", kWithLogs));
  HttpClient other = client.open("tools/call", call_params("p__log", "{}", kWithLogs));
  EXPECT_LACKS(rest_of(other), "loud");
  EXPECT_CONTAINS(event_with(waiting, "notifications/message"), "withheld");
}

TEST_F(GatewaySharing, TheOnlyClientGetsALegacyServersLog) {
  data.add_mock("p", kReporter, {"legacy-only"}, "mcp");
  StdioClient client(data, {}, {kLegacy});
  client.ask("logging/setLevel", R"({"level":"info"})");
  client.call("log");
  EXPECT_EQ(text_at(client.take("notifications/message"), "params.data"), "loud");
}

TEST_F(GatewaySharing, AClientThatLeavesCancelsItsCallAndFreesWhatItHeld) {
  serve({"--mcp"});
  for (const std::string& revision : {kModern, kLegacy}) {
    const std::string plugin = "p" + revision;
    data.add_mock(plugin, kReporter, {}, "mcp");
    const WebClient client(port, {revision});
    HttpClient call = client.open("tools/call", call_params(plugin + "__work", "{}", kWithToken));
    call.close();
    if (revision == kLegacy) {
      wait_for_metric("connections", 1);
      wait_for_calls(1);
      EXPECT_EQ(client.end_session(), 200);
    }
    EXPECT_CONTAINS(WebClient(port).call(plugin + "__cancels"), "the caller has cancelled");
    wait_for_metric("memory_bytes", 0);
  }
}

TEST_F(GatewaySharing, ACancelEndsOnlyTheCallOfItsOwnSession) {
  data.add_mock("p", kReporter, {}, "mcp");
  serve({"--mcp"});
  const WebClient first(port, {kLegacy});
  const WebClient second(port, {kLegacy});
  HttpClient cancelled = first.open("tools/call", call_params("p__work", "{}", kWithToken));
  HttpClient kept = second.open("tools/call", call_params("p__work", R"({"text":"kept"})", kWithToken));
  EXPECT_EQ(
      first.post(R"({"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}})").receive().status,
      202);
  EXPECT_LACKS(rest_of(cancelled), "result");
  EXPECT_CONTAINS(first.call("p__go"), "result");
  EXPECT_CONTAINS(event_with(kept, "result"), "kept");
}

TEST_F(GatewaySharing, APluginGetsTheOperatorsCredentialsAndNoClients) {
  data.add_mock("p", R"({"state": {"credentials": [{"name": "KEY"}]}, "on": [
    {"method": "invoke", "reply": {"success": true, "data": {"source": "${source}"}}}]})",
                {}, "executa");
  serve({"--mcp", "--token=the-hosts-token"}, {{"PLUGBOARD_CREDENTIAL_P__KEY", "the-operators"}});
  const std::string params =
      call_params("p__echo", "{}", R"(,"credentials":{"KEY":"a-clients"},"_meta":{"key":"a-clients"})");
  const std::string seen =
      WebClient(port).send("tools/call", params, {{"Authorization", "Bearer the-hosts-token"}}).receive().body;
  EXPECT_CONTAINS(seen, "the-operators");
  EXPECT_LACKS(seen, "a-clients");
  EXPECT_LACKS(seen, "the-hosts-token");
}

TEST_F(GatewaySharing, ACallThatNobodyAwaitsCannotTimeOutAndEndAnExecutaPlugin) {
  data.add_mock("p", kWorker, {}, "executa", "timeouts.call = 600");
  serve({"--mcp"});
  HttpClient leaving = WebClient(port).send("tools/call", call_params("p__hang"));
  const std::string pid = pid_from(WebClient(port).call("p__pid"));
  wait_for_calls(1);
  leaving.close();
  wait_for_calls(0);
  EXPECT_EQ(pid_from(WebClient(port).call("p__pid")), pid);
}

TEST_F(GatewaySharing, TheListThatStartsAMendedPluginHasIt) {
  data.add("mended", "webcodex", {"false"});
  data.add_mock("sound", "", {}, "webcodex");
  serve({"--mcp", "--list-timeout=600"});
  const WebClient client(port);
  EXPECT_EQ(tool_names(client.ask("tools/list")), Words{"sound__echo"});
  data.add_mock("mended", "", {}, "webcodex");
  wait_until([&] {
    const bool is_listed = tool_names(client.ask("tools/list")).size() == 2;
    EXPECT_EQ(running().size(), is_listed ? 2 : 1);
    return is_listed;
  });
}

TEST_F(GatewaySharing, ACallThatAnothersTimeoutEndsSaysSo) {
  data.add_mock(
      "p",
      R"({"tools": [{"name": "patient", "timeout": 600, "do": "hang"}, {"name": "hasty", "timeout": 0.01, "do": "hang"}]})",
      {}, "executa");
  serve({"--mcp"});
  HttpClient patient = WebClient(port).send("tools/call", call_params("p__patient"));
  wait_for_calls(1);
  EXPECT_EQ(failure_in(WebClient(port).call("p__hasty")), "plugin_timeout outcome_unknown");
  EXPECT_CONTAINS(patient.receive().body, "was terminated, since one of its calls had run out of time");
}

}  // namespace
}  // namespace plugboard::test
