#include "support/served.hpp"

namespace plugboard::test {
namespace {

using Http = Served;

TEST_F(Http, AnnouncesItsAddressOnItsFirstLine) {
  serve();
  EXPECT_EQ(server->out, "listening on http://127.0.0.1:" + std::to_string(port) + "\n");
}

TEST_F(Http, KeepsAConnectionAliveAcrossErrorsStreamsAndPipelining) {
  data.add_mock("p");
  const std::string plugin = start("p");
  const std::string session = new_session(plugin);
  HttpClient client = connect();
  client.send("GET", "/nowhere");
  client.send("POST", "/api/plugins" + plugin + "/prompt", R"({"agentSessionId":")" + session + R"(","text":"hi"})");
  client.send("DELETE", "/api/plugins/");
  client.send("GET", "/api/plugins/scan?x=1");
  EXPECT_EQ(text_at(client.receive().body, "error.code"), "route_not_found");
  EXPECT_TRUE(client.receive().body.ends_with("{\"type\":\"end\"}\n"));
  const Answer wrong_method = client.receive();
  EXPECT_EQ(wrong_method.status, 405);
  EXPECT_EQ(wrong_method.headers.at("Allow"), "GET, POST");
  EXPECT_EQ(client.receive().status, 200);
}

TEST_F(Http, SaysContinueBeforeTheBodyIsSent) {
  HttpClient client = connect();
  client.send("POST", "/api/plugins", "", {{"Expect", "100-continue"}, {"Content-Length", "10"}});
  EXPECT_EQ(client.receive().status, 100);
  client.send_raw(R"({"id":"p"})");
  EXPECT_EQ(text_at(client.receive().body, "error.code"), "plugin_not_found");
}

TEST_F(Http, ReadsAChunkedBody) {
  HttpClient client = connect();
  client.send("POST", "/api/plugins", "", {{"Transfer-Encoding", "chunked"}});
  client.send_raw("6\r\n{\"id\":\r\n4\r\n\"p\"}\r\n0\r\n\r\n");
  EXPECT_EQ(text_at(client.receive().body, "error.code"), "plugin_not_found");
}

TEST_F(Http, AClientStillSendingAnOversizedBodyGetsItsAnswer) {
  serve({"--max-body-bytes", "1000"});
  const Answer answer = post("", std::string(30'000'000, ' '));
  EXPECT_EQ(summary(answer), "413 body_too_large not_started");
  EXPECT_CONTAINS(answer.body, "max-body-bytes");
  EXPECT_EQ(post("", "", {{"Expect", "100-continue"}, {"Content-Length", "1001"}}).status, 413);
}

TEST_F(Http, MalformedHttpGetsAnError) {
  HttpClient client = connect();
  client.send_raw("\x16\x03\x01 not http\r\n\r\n");
  EXPECT_EQ(summary(client.receive()), "400 invalid_http not_started");
  EXPECT_EQ(get("", {{"Cookie", std::string(20'000, 'c')}}).status, 413);
}

TEST_F(Http, StreamsToAnHttp10ClientWithoutChunks) {
  data.add_mock("p");
  const std::string plugin = start("p");
  const std::string body = R"({"agentSessionId":")" + new_session(plugin) + R"(","text":"hi"})";
  HttpClient client = connect();
  client.send_raw("POST /api/plugins" + plugin + "/prompt HTTP/1.0\r\nContent-Length: " + std::to_string(body.size()) +
                  "\r\n\r\n" + body);
  const std::string response = client.read_to_end();
  EXPECT_CONTAINS(response, "\r\n\r\n{\"type\":\"data\"");
  EXPECT_TRUE(response.ends_with("{\"type\":\"end\"}\n"));
}

TEST_F(Http, DropsAClientThatSendsHalfARequest) {
  serve({"--client-timeout", "0.1"});
  HttpClient client = connect();
  client.send_raw("POST /api/plugins HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n{");
  EXPECT_EQ(client.read_to_end(), "");
}

TEST_F(Http, TurnsAwayConnectionsPastTheLimit) {
  serve({"--max-connections", "1"});
  HttpClient first = connect();
  first.send("GET", "/api/plugins");
  EXPECT_EQ(first.receive().status, 200);
  EXPECT_EQ(summary(get("")), "429 too_many_connections not_started");
}

TEST_F(Http, RefusesAForeignHostOrOrigin) {
  serve({"--allow-host", "plugboard.test"});
  const std::string own = ":" + std::to_string(port);
  for (const std::string& host :
       Words{"localhost" + own, "LOCALHOST", "[::1]" + own, "127.0.0.1:80", "plugboard.test" + own}) {
    EXPECT_EQ(get("", {{"Host", host}}).status, 200) << host;
  }
  for (const std::string& host :
       Words{"evil.test" + own, "localhost.evil.test", "127.0.0.1.evil.test", "a@localhost", "192.0.2.1"}) {
    EXPECT_EQ(summary(get("", {{"Host", host}})), "403 foreign_host not_started") << host;
  }
  EXPECT_EQ(get("", {{"Origin", "http://localhost" + own}}).status, 200);
  for (const std::string& origin :
       Words{"http://evil.test" + own, "null", "http://localhost:1", "http://127.0.0.1" + own + ".evil.test"}) {
    EXPECT_EQ(summary(post("", "{}", {{"Origin", origin}})), "403 foreign_origin not_started") << origin;
  }
}

TEST_F(Http, ATokenIsNeededOnceOneIsSet) {
  serve({}, {{"PLUGBOARD_TOKEN", "s3cret"}});
  const Answer refused = get("/scan");
  EXPECT_EQ(refused.status, 401);
  EXPECT_EQ(refused.headers.at("WWW-Authenticate"), "Bearer");
  for (const char* wrong : {"Bearer s3cre", "Bearer s3creT", "Bearer s3crets", "s3cret"}) {
    EXPECT_EQ(get("/scan", {{"Authorization", wrong}}).status, 401) << wrong;
  }
  EXPECT_EQ(get("/scan", {{"Authorization", "bearer s3cret"}}).status, 200);
}

TEST_F(Http, WillNotListenBeyondLoopbackWithoutAToken) {
  const Finished refused = run({program("plugboard"), "serve", "--port", "0"}, "", {{"ORA_HOST", "0.0.0.0"}});
  EXPECT_EQ(refused.status, 2);
  EXPECT_CONTAINS(refused.err, "a token is needed");
}

TEST_F(Http, NamesAPortThatIsTaken) {
  serve();
  const Finished refused = run({program("plugboard"), "serve"}, "", {{"ORA_PORT", std::to_string(port)}});
  EXPECT_EQ(refused.status, 2);
  EXPECT_CONTAINS(refused.err, std::to_string(port) + ": Address already in use");
}

TEST_F(Http, AClientThatShutsItsSendingSideStillGetsItsWholeTurn) {
  data.add_mock(
      "p", R"({"on": [{"method": "session/prompt", "do": [{"say": "first "}, {"delay": 0.05}, {"say": "last"}]}]})", {},
      "acp");
  const std::string agent = start("p");
  HttpClient streamed = begin_post(agent + "/prompt", R"({"agentSessionId":"s","text":"x"})");
  streamed.stop_sending();
  streamed.receive_head();
  const Words lines = streamed.remaining_lines();
  EXPECT_EQ(spoken(lines), "first last");
  EXPECT_EQ(lines.back(), R"({"type":"end"})");

  HttpClient forwarded =
      begin_post(agent + "/forward", R"({"message":{"method":"session/prompt","params":{"sessionId":"s"}}})");
  forwarded.stop_sending();
  EXPECT_EQ(text_at(forwarded.receive().body, "result.response.stopReason"), "end_turn");
}

}  // namespace
}  // namespace plugboard::test
