#include <algorithm>
#include <csignal>
#include <set>

#include <fmt/core.h>

#include "plugboard/http/api.hpp"
#include "plugboard/wire/scanner.hpp"
#include "support/served.hpp"

namespace plugboard::test {
namespace {

class Operation : public Served {
 protected:
  Answer fetch(const std::string& path, const Headers& headers = {}) {
    HttpClient client = connect();
    client.send("GET", path, "", headers);
    return client.receive();
  }
  // With ' for ", and without "plugboard_".
  std::string sample(std::string name) {
    std::ranges::replace(name, '\'', '"');
    const std::string text = fetch("/metrics").body;
    const std::size_t start = text.find("\nplugboard_" + name + " ");
    if (start == std::string::npos) return "none in " + text;
    const std::size_t value = text.find(' ', start) + 1;
    return text.substr(value, text.find('\n', value) - value);
  }
};

TEST_F(Operation, HealthNeedsNoTokenAndTellsOfAShutdown) {
  data.add_mock("slow", R"({"on": [{"method": "$/deactivate", "do": [{"notify": "leaving"}, "hang"]}]})");
  serve({"--token", "secret", "--stop-timeout", "60"});
  const Headers token{{"Authorization", "Bearer secret"}};
  EXPECT_EQ(fetch("/healthz").body, R"({"status":"ok"})");
  EXPECT_EQ(fetch("/healthz", {{"Host", "elsewhere.example"}}).status, 403);
  EXPECT_EQ(fetch("/metrics").status, 401);
  EXPECT_EQ(fetch("/healthz/../metrics").status, 401);

  const std::string id = text_at(post("", R"({"id":"slow"})", token).body, "instanceId");
  HttpClient stream = begin_get("/" + id + "/events", token);
  server->signal(SIGTERM);
  stream.line_with("leaving");
  EXPECT_EQ(fetch("/healthz").status, 503);
}

TEST_F(Operation, MetricsCountEachCallOnceByItsOutcome) {
  data.add_mock("p", R"({"on": [{"method": "refuse", "fail": "no"}, {"method": "die", "exit": 1},
                               {"method": "hold", "do": [{"notify": "held"}, "stop-reading", "hang"]}]})",
                {}, "ora-ipc", "restart = {max = 1, delay = 0.01}");
  const std::string p = start("p");
  invoke(p, "echo");
  invoke(p, "refuse");
  invoke(p, "$/exit");
  prompt(p, new_session(p), "hello").remaining_lines();
  invoke(p, "die");
  invoke(p, "echo");
  EXPECT_EQ(sample("calls_total{plugin='p',kind='call',outcome='completed'}"), "4");
  EXPECT_EQ(sample("calls_total{plugin='p',kind='call',outcome='not_started'}"), "1");
  EXPECT_EQ(sample("calls_total{plugin='p',kind='call',outcome='outcome_unknown'}"), "1");
  EXPECT_EQ(sample("calls_total{plugin='p',kind='turn',outcome='completed'}"), "1");
  EXPECT_EQ(sample("call_errors_total{plugin='p',kind='call',code='plugin_rpc_error'}"), "1");
  EXPECT_EQ(sample("call_duration_seconds_bucket{plugin='p',kind='call',le='+Inf'}"), "6");
  EXPECT_EQ(sample("call_duration_seconds_bucket{plugin='p',kind='turn',le='300'}"), "1");
  EXPECT_EQ(sample("restarts_total{plugin='p'}"), "1");
  EXPECT_EQ(sample("instances{plugin='p',status='running'}"), "1");

  const HttpClient held = begin_post(p + "/invoke", R"({"method":"hold"})");
  events(p).line_with("held");
  EXPECT_EQ(sample("calls_in_flight{plugin='p'}"), "1");
  const HttpClient stuck =
      begin_post(p + "/invoke", R"({"method":"echo","params":{"text":")" + std::string(4'000'000, 'x') + "\"}}");
  wait_until([&] { return sample("calls_in_flight{plugin='p'}") != "1"; });
  EXPECT_GT(std::stoi(sample("queued_bytes{plugin='p'}")), 2'000'000);
  send_signal(pid_of(p), process::signals::kKill);
}

TEST_F(Operation, TheJsonLogHasAnObjectOnEachLineAndNoSecret) {
  data.add_mock(
      "p", R"({"tools": [{"name": "leak", "do": [{"log": "\u001b\"${outer.params.context|json}"}, {"exit": 1}]}]})", {},
      "executa", "restart = {max = 0}");
  serve({"--log-level", "debug", "--log-format", "json"}, {{"PLUGBOARD_TOKEN", "token-secret"}});
  const Headers token{{"Authorization", "Bearer token-secret"}};
  const std::string id = text_at(post("", R"({"id":"p"})", token).body, "instanceId");
  post("/" + id + "/call", R"({"tool":"leak","arguments":{"a":"argument-secret"},"credentials":{"K":"key-secret"}})",
       token);
  server->wait_for_error_output("\"failed\"");
  std::set<std::string> entries;
  for (const std::string& line : lines_of(server->err)) {
    ASSERT_TRUE(wire::is_valid_json(line)) << line;
    entries.insert(
        fmt::format("{} {} {}", text_at(line, "level"), text_at(line, "event"), text_at(line, "instanceId")));
  }
  for (const std::string& entry :
       {std::string("info scanned "), "info started " + id, "debug running " + id, "error failed " + id})
    EXPECT_TRUE(entries.contains(entry)) << entry << " in " << server->err;
  EXPECT_CONTAINS(server->err, "credentials");
  EXPECT_LACKS(server->err, "-secret");
}

TEST_F(Operation, TheOpenApiDescriptionHasExactlyTheRoutes) {
  const std::string api = fetch("/openapi.json").body;
  std::set<std::string> described;
  for (const auto& [path, methods] : wire::JsonView(api)["paths"].members()) {
    for (const auto& [method, operation] : methods.members())
      described.insert((method.equals("get") ? "GET " : "POST ") + path.string());
  }
  const auto loop = process::make_event_loop();
  runtime::Host host(*loop, {});
  http::Router router;
  http::mount_api(router, host);
  const Words routes = router.routes();
  EXPECT_EQ(described, std::set(routes.begin(), routes.end()));
}

}  // namespace
}  // namespace plugboard::test
