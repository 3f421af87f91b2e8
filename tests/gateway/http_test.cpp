// /mcp as a transport: its guards, headers and sessions.
#include <csignal>

#include "gateway/clients.hpp"

namespace plugboard::test {
namespace {

class GatewayOverHttp : public Served {
 protected:
  // "STATUS CODE", with no code for a result.
  static std::string verdict(HttpClient client) {
    const Answer answer = client.receive();
    return std::to_string(answer.status) + " " + at(answer.body, "error.code");
  }
  static bool is_alive(const WebClient& client) { return client.send("ping").receive().status == 200; }
};

TEST_F(GatewayOverHttp, IsThereOnlyIfAskedFor) {
  serve();
  EXPECT_EQ(WebClient(port).send("server/discover").receive().status, 404);
  const std::pair<Words, std::string> mistakes[] = {{{"--hide=x"}, "--hide requires --mcp"},
                                                    {{"--mcp", "--bare-names"}, "exactly one --mcp-plugin"},
                                                    {{"--mcp", "--mcp-plugin=none"}, "none"}};
  for (auto [argv, complaint] : mistakes) {
    argv.insert(argv.begin(), {program("plugboard"), "serve", "--port=0", "--data-dir", data.path().string()});
    const Finished finished = run(argv);
    EXPECT_EQ(finished.status, 2);
    EXPECT_CONTAINS(finished.err, complaint);
  }
}

TEST_F(GatewayOverHttp, OffersOnlyTheChosenPlugins) {
  for (const std::string id : {"chosen", "other"}) data.add_mock(id, "", {}, "webcodex");
  serve({"--mcp", "--mcp-plugin=chosen"});
  EXPECT_EQ(tool_names(WebClient(port).ask("tools/list")), Words{"chosen__echo"});
  EXPECT_EQ(at(WebClient(port).call("other__echo"), "error.code"), "-32602");
}

TEST_F(GatewayOverHttp, HasTheHostsGuards) {
  serve({"--mcp", "--token=secret"});
  const auto status = [&](Headers headers) {
    headers.emplace("Authorization", "Bearer secret");
    return WebClient(port).send("server/discover", "{}", headers).receive().status;
  };
  EXPECT_EQ(status({}), 200);
  EXPECT_EQ(status({{"Authorization", ""}}), 401);
  EXPECT_EQ(status({{"Origin", "http://example.com"}}), 403);
  EXPECT_EQ(status({{"Host", "example.com"}}), 403);
}

TEST_F(GatewayOverHttp, HoldsAModernRequestToItsHeaders) {
  data.add_mock("p", R"({"tools": [{"name": "t", "reply": 1, "inputSchema": {"type": "object", "properties": {
    "where": {"type": "object", "properties": {"city": {"type": "string", "x-mcp-header": "City"}}}}}}]})",
                {}, "mcp");
  serve({"--mcp"});
  const WebClient client(port);
  const auto call = [&](Headers headers) {
    headers.emplace("Mcp-Param-City", "=?base64?VHJvbXPDuA==?=");
    return verdict(client.send("tools/call", call_params("p__t", R"({"where":{"city":"Tromsø"}})"), headers));
  };
  EXPECT_EQ(call({}), "200 ");
  for (const std::string header : {"MCP-Protocol-Version", "Mcp-Method", "Mcp-Name", "Mcp-Param-City"}) {
    EXPECT_EQ(call({{header, ""}}), "400 -32020") << header;
    EXPECT_EQ(call({{header, "other"}}), "400 -32020") << header;
  }
  EXPECT_EQ(verdict(client.send("ping")), "404 -32601");
  EXPECT_EQ(verdict(client.post(R"({"jsonrpc":"2.0","id":1,"method":"tools/list"})")), "400 -32602");
  EXPECT_EQ(verdict(client.send("tools/list", R"({"_meta":{"io.modelcontextprotocol/protocolVersion":"2099-01-01"}})",
                                {{"MCP-Protocol-Version", "2099-01-01"}})),
            "400 -32022");
}

TEST_F(GatewayOverHttp, RefusesWhatIsNoMessage) {
  serve({"--mcp"});
  const WebClient client(port, {kLegacy});
  EXPECT_EQ(verdict(client.post("{")), "400 -32700");
  EXPECT_EQ(verdict(client.post(R"({"id":1})")), "400 -32600");
  EXPECT_EQ(verdict(client.send("ping", "{}", {{"Content-Type", "text/plain"}})), "415 -32600");
  EXPECT_EQ(verdict(client.send("ping", "{}", {{"Accept", "text/html"}})), "406 -32600");
  EXPECT_EQ(verdict(client.post("\xef\xbb\xbf{\r\n\"jsonrpc\": \"2.0\", \"id\": 1, \"method\": \"ping\"\r\n}\r\n")),
            "200 ");
  EXPECT_CONTAINS(client.send("ping", "{}", {{"Accept", "text/event-stream"}}).receive().body, R"(data: {"jsonrpc")");
  HttpClient browser = connect();
  browser.send("GET", "/mcp");
  EXPECT_EQ(browser.receive().status, 405);
}

TEST_F(GatewayOverHttp, ATypeWithTheWeightZeroIsNotSent) {
  serve({"--mcp"});
  const WebClient client(port, {kLegacy});
  const auto type_for = [&](const std::string& accept) {
    return client.send("ping", "{}", {{"Accept", accept}}).receive().headers.at("Content-Type");
  };
  EXPECT_CONTAINS(type_for("application/json;q=0, text/event-stream"), "text/event-stream");
  EXPECT_CONTAINS(type_for("*/*, Application/JSON ; Q=0.0"), "text/event-stream");
  EXPECT_CONTAINS(type_for("text/*;q=0,application/*;q=0.5"), "application/json");
  EXPECT_EQ(verdict(client.send("ping", "{}", {{"Accept", "*/*;q=0"}})), "406 -32600");
}

TEST_F(GatewayOverHttp, ALegacyClientNeedsItsSession) {
  serve({"--mcp"});
  const WebClient client(port, {kLegacy});
  EXPECT_EQ(verdict(client.send("ping", "{}", {{"MCP-Protocol-Version", ""}})), "200 ");
  EXPECT_EQ(verdict(client.send("ping", "{}", {{"MCP-Protocol-Version", "1999-01-01"}})), "400 -32600");
  EXPECT_EQ(verdict(client.send("ping", "{}", {{"Mcp-Session-Id", ""}})), "400 -32600");
  HttpClient first = client.open_standing_stream();
  HttpClient second = client.open_standing_stream();
  EXPECT_EQ(first.next_line(), std::nullopt);
  EXPECT_EQ(client.end_session(), 200);
  EXPECT_EQ(second.next_line(), std::nullopt);
  EXPECT_EQ(verdict(client.send("ping")), "404 -32600");
}

TEST_F(GatewayOverHttp, AnIdleSessionExpires) {
  serve({"--mcp", "--session-timeout=0.01"});
  const WebClient client(port, {kLegacy});
  wait_for_metric("memory_bytes", 0);
  EXPECT_FALSE(is_alive(client));
}

TEST_F(GatewayOverHttp, ASessionGivesWayOnlyIfItIsIdle) {
  serve({"--mcp", "--max-sessions=2"});
  const WebClient listening(port, {kLegacy});
  const HttpClient stream = listening.open_standing_stream();
  const WebClient idle(port, {kLegacy});
  const WebClient newer(port, {kLegacy});
  EXPECT_FALSE(is_alive(idle));
  const HttpClient other_stream = newer.open_standing_stream();
  const Answer refused = newer.send("initialize", Persona{kLegacy}.handshake()).receive();
  EXPECT_EQ(refused.status, 503);
  EXPECT_CONTAINS(refused.body, "(max-sessions)");
  EXPECT_TRUE(is_alive(listening));
}

TEST_F(GatewayOverHttp, AFloodOfSessionsKeepsToItsShareAndSparesThoseInUse) {
  serve({"--mcp", "--max-memory=1MiB"});
  const WebClient working(port, {kLegacy});
  EXPECT_TRUE(is_alive(working));
  const Persona heavy{kLegacy, R"({"sampling":{"pad":")" + std::string(20'000, 'x') + "\"}}"};
  for (int count = 0; count < 60; ++count) EXPECT_NE(WebClient(port, heavy).session, "");
  wait_for_metric("memory_bytes", [](std::size_t bytes) { return bytes > 200'000 && bytes <= 256 * 1024; });
  EXPECT_TRUE(is_alive(working));
}

TEST_F(GatewayOverHttp, AClientThatDoesNotReadLosesProgressButNotItsAnswer) {
  data.add_mock("p", R"({"tools": [{"name": "flood", "do": [
    {"repeat": 400, "do": {"deliver": "@progress", "with": {"progress": "${index}", "message": "${50000|fill}"}}}, {"reply": "done"}]}]})",
                {}, "mcp");
  serve({"--mcp", "--max-stream-bytes=1000000"});
  HttpClient stream =
      WebClient(port).open("tools/call", call_params("p__flood", "{}", R"(,"_meta":{"progressToken":1})"));
  server->wait_for_error_output("(max-stream-bytes");
  EXPECT_CONTAINS(event_with(stream, "result"), "done");
}

TEST_F(GatewayOverHttp, AShutdownEndsTheStreams) {
  serve({"--mcp"});
  HttpClient listening = WebClient(port).open("subscriptions/listen", R"({"notifications":{}})");
  HttpClient standing = WebClient(port, {kLegacy}).open_standing_stream();
  server->signal(SIGTERM);
  EXPECT_EQ(text_at(event_with(listening, "result"), "result.resultType"), "complete");
  EXPECT_EQ(standing.next_line(), std::nullopt);
  EXPECT_EQ(server->wait().code, 0);
  server.reset();
}

}  // namespace
}  // namespace plugboard::test
