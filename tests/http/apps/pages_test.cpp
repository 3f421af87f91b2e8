#include "plugboard/http/origins.hpp"
#include "plugboard/http/tickets.hpp"
#include "support/served.hpp"

namespace plugboard::test {
namespace {

const std::string kPage = "http://localhost:5173";
const Headers kWithToken{{"Authorization", "Bearer sesame"}};

class Pages : public Served {
 protected:
  void serve_pages() {
    serve({"--token", "sesame", "--allow-origin", kPage, "--allow-origin", "https://App.example:443/"});
  }
  Answer preflight(const std::string& origin, const std::string& body = "") {
    return exchange("OPTIONS", "/api/plugins", body,
                    {{"Origin", origin},
                     {"Access-Control-Request-Method", "POST"},
                     {"Access-Control-Request-Headers", "authorization,content-type"}});
  }
  std::string ticket_for(const std::string& path) {
    return text_at(exchange("POST", "/api/tickets", R"({"path":"/api/plugins)" + path + "\"}", kWithToken).body,
                   "ticket");
  }
};

TEST_F(Pages, APreflightNeedsNoToken) {
  serve_pages();
  const Answer answer = preflight(kPage);
  EXPECT_EQ(answer.status, 204);
  EXPECT_EQ(answer.headers.at("Access-Control-Allow-Origin"), kPage);
  EXPECT_EQ(answer.headers.at("Access-Control-Allow-Methods"), "POST");
  EXPECT_EQ(answer.headers.at("Access-Control-Allow-Headers"), "authorization,content-type");
  EXPECT_EQ(answer.headers.at("Vary"), "Origin");
  EXPECT_EQ(preflight("https://app.example").status, 204);
  EXPECT_EQ(preflight(kPage, "a body").status, 401);
}

TEST_F(Pages, AnAllowedOriginCanReadEveryAnswerAndStillNeedsTheToken) {
  serve_pages();
  const Headers both{{"Origin", kPage}, *kWithToken.begin()};
  const std::vector<std::pair<Answer, int>> answers{{get("", both), 200},
                                                    {get("/none/logs", both), 404},
                                                    {post("", "[", both), 400},
                                                    {get("", {{"Origin", kPage}}), 401}};
  for (const auto& [answer, status] : answers) {
    EXPECT_EQ(answer.status, status);
    EXPECT_EQ(answer.headers.at("Access-Control-Allow-Origin"), kPage);
  }

  HttpClient client = connect();
  client.send("GET", "/api/plugins", "", both);
  client.receive();
  client.send("GET", "/api/plugins", "", kWithToken);
  EXPECT_FALSE(client.receive().headers.contains("Access-Control-Allow-Origin"));
}

TEST_F(Pages, AnyOtherOriginIsRefused) {
  serve_pages();
  for (const std::string origin :
       {"http://localhost:5174", "https://localhost:5173", "http://127.0.0.1:5173", "http://localhost:51730",
        "http://app.example", "https://app.example.evil.example", "https://sub.app.example", "null"}) {
    for (const Answer& answer : {preflight(origin), get("", {{"Origin", origin}, *kWithToken.begin()})}) {
      EXPECT_EQ(summary(answer), "403 foreign_origin not_started") << origin;
      EXPECT_FALSE(answer.headers.contains("Access-Control-Allow-Origin")) << origin;
    }
  }
  EXPECT_EQ(summary(get("", {{"Origin", kPage}, {"Host", "evil.example"}})), "403 foreign_host not_started");
}

TEST_F(Pages, AnotherSiteCannotSubscribeWithAnImage) {
  EXPECT_EQ(summary(get("", {{"Sec-Fetch-Site", "cross-site"}, {"Sec-Fetch-Dest", "image"}})),
            "403 foreign_origin not_started");
  EXPECT_EQ(get("", {{"Sec-Fetch-Site", "cross-site"}, {"Sec-Fetch-Dest", "document"}}).status, 200);
  EXPECT_EQ(get("", {{"Sec-Fetch-Site", "same-origin"}, {"Sec-Fetch-Dest", "empty"}}).status, 200);
}

TEST_F(Pages, WhatIsNoOriginStopsTheStart) {
  const std::pair<std::string, std::string> mistakes[] = {
      {"*", "name each one"},
      {"https://*.example", "name each one"},
      {"null", "serve yours over HTTP"},
      {"file:///index.html", "serve yours over HTTP"},
      {"localhost:5173", "SCHEME://HOST"},
      {"http://localhost:99999", "SCHEME://HOST"},
      {"", "SCHEME://HOST"},
      {"http://localhost:5173/chat", "write http://localhost:5173"}};
  for (const auto& [origin, advice] : mistakes) {
    const Finished refused = run(
        {program("plugboard"), "serve", "--port", "0", "--data-dir", data.path().string(), "--allow-origin", origin});
    EXPECT_EQ(refused.status, 2) << origin;
    EXPECT_CONTAINS(refused.err, advice);
  }
  EXPECT_EQ(*http::read_origin("tauri://localhost"), "tauri://localhost");
  EXPECT_EQ(*http::read_origin("http://[::1]:80"), "http://[::1]");
}

TEST_F(Pages, ATicketOpensOnePathForReading) {
  data.add_mock("p");
  serve_pages();
  post("", R"({"id":"p"})", kWithToken);
  const std::string ticket = ticket_for("/p/events");
  for (int reconnects = 0; reconnects < 2; ++reconnects)
    EXPECT_CONTAINS(*begin_get("/p/events?after=0&ticket=" + ticket, {{"Origin", kPage}}).next_line(), "running");

  std::string prolonged = ticket;
  prolonged.insert(0, "1");
  for (const Answer& refused :
       {get("/p/logs?ticket=" + ticket), get("/p/events?ticket=" + prolonged), get("/p/events?ticket="),
        get("/p/events?ticket=sesame"), post("/p/stop?ticket=" + ticket_for("/p/stop")),
        exchange("POST", "/api/tickets", R"({"path":"/metrics"})"),
        get("/p/logs", {{"Authorization", "Bearer " + ticket}})})
    EXPECT_EQ(summary(refused), "401 unauthorized not_started");
  EXPECT_EQ(get("/p/events?ticket=" + ticket, {{"Origin", "http://evil.example"}}).status, 403);
  EXPECT_CONTAINS(exchange("POST", "/api/tickets", R"({"path":"events"})", kWithToken).body, "must be a URL's path");
}

TEST(Ticket, ExpiresAndBelongsToItsToken) {
  const Clock::time_point now = Clock::now();
  const std::string ticket = *http::make_ticket("one", "/a%20b", now);
  EXPECT_EQ(http::check_ticket(ticket, "one", "/a%20b/?x", now + 60s), std::nullopt);
  EXPECT_CONTAINS(*http::check_ticket(ticket, "one", "/a%20b", now + 62s), "has expired");
  EXPECT_NE(http::check_ticket(ticket, "other", "/a%20b", now), std::nullopt);
}

TEST_F(Pages, TheExampleChatOutlivesAReloadInABrowser) {
  data.add_mock("agent", R"({"on": [
    {"method": "initialize", "do": [{"damage": {"set": {"result.authMethods": [{"id": "web", "name": "With a browser"}]}}}, "next"]},
    {"method": "authenticate", "do": [{"set": {"in": true}}, {"reply": {}}]},
    {"method": "session/new", "when": {"state.in": {"$type": "absent"}}, "fail": {"code": -32000, "message": "No"}},
    {"method": "go_on", "set": {"go": true}},
    {"method": "session/prompt", "when": {"text": {"$glob": "Tell *"}}, "do": [
      {"say": "First, "}, {"wait": {"state.go": true}}, {"say": "then ${text|rest}"},
      {"ask": "Change a file"}, {"set": {"told": "${answer.result.outcome.optionId}"}},
      {"deliver": "@finish", "with": "${answer.result.outcome}"}, {"say": "I was told: ${state.told}"}]}]})",
                {}, "acp");
  const std::filesystem::path page =
      std::filesystem::path(program("plugboard")).parent_path() / "../share/plugboard/chat-page";
  const Finished driven = run(typescript_command(
      "tests/pages/chat.ts", {page.string(), program("plugboard"), "serve", "--data-dir", data.path().string()}));
  EXPECT_EQ(driven.status, 0) << driven.err;
}

}  // namespace
}  // namespace plugboard::test
