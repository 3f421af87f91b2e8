#include "support/served.hpp"

#include <algorithm>
#include <csignal>
#include <sstream>

#include "plugboard/wire/json_writer.hpp"
#include "support/described.hpp"

namespace plugboard::test {

using wire::ObjectWriter;

void Served::serve(const Words& options, const process::Environment& environment) {
  Words argv{program("plugboard"), "serve", "--data-dir", data.path(), "--port", "0"};
  if (std::ranges::count(options, "--log-level") == 0) argv.emplace_back("--log-level=warning");
  argv.insert(argv.end(), options.begin(), options.end());
  argv.insert(argv.begin(), launcher.begin(), launcher.end());
  launch(argv, environment);
}

void Served::launch(const Words& argv, const process::Environment& environment) {
  server.emplace(argv, environment);
  server->wait_for_output("\n");
  port = static_cast<std::uint16_t>(std::stoi(server->out.substr(server->out.rfind(':') + 1)));
}

void Served::TearDown() {
  if (!server) return;
  server->signal(SIGTERM);
  EXPECT_EQ(server->wait().code, 0) << server->err;
}

HttpClient Served::connect() {
  if (!server) serve();
  return HttpClient(port);
}

Answer Served::exchange(const std::string& method, const std::string& target, const std::string& body,
                        const Headers& headers) {
  HttpClient client = connect();
  client.send(method, target, body, headers);
  Answer answer = client.receive();
  expect_as_described(method, target, answer);
  return answer;
}

Answer Served::get(const std::string& path, const Headers& headers) {
  return exchange("GET", "/api/plugins" + path, "", headers);
}

Answer Served::post(const std::string& path, const std::string& body, const Headers& headers) {
  return exchange("POST", "/api/plugins" + path, body, headers);
}

HttpClient Served::begin_get(const std::string& path, const Headers& headers) {
  HttpClient client = connect();
  client.send("GET", "/api/plugins" + path, "", headers);
  EXPECT_EQ(client.receive_head().status, 200);
  return client;
}

HttpClient Served::begin_post(const std::string& path, const std::string& body) {
  HttpClient client = connect();
  client.send("POST", "/api/plugins" + path, body);
  return client;
}

std::string Served::start(const std::string& plugin_id, bool lazy) {
  const Answer started = post("", ObjectWriter().string("id", plugin_id).boolean("lazy", lazy).finish());
  if (started.status != 200) throw std::runtime_error("cannot start " + plugin_id + ": " + started.body);
  return "/" + text_at(started.body, "instanceId");
}

Answer Served::invoke(const std::string& instance, const std::string& method, const std::string& params) {
  return post(instance + "/invoke", R"({"method":)" + wire::json_string(method) + R"(,"params":)" + params + "}");
}

Answer Served::call(const std::string& instance, const std::string& tool, const std::string& arguments) {
  return post(instance + "/call", R"({"tool":)" + wire::json_string(tool) + R"(,"arguments":)" + arguments + "}");
}

HttpClient Served::events(const std::string& instance) { return begin_get(instance + "/events"); }

std::string Served::listed(const std::string& instance) {
  const std::string running = at(get("").body, "running");
  for (const wire::JsonView entry : wire::JsonView(running).elements()) {
    if (entry["instanceId"].equals(instance.substr(1))) return std::string(entry.raw());
  }
  return "";
}

int Served::pid_of(const std::string& instance) { return std::stoi(at(listed(instance), "pid")); }

std::string Served::logs(const std::string& instance) { return at(get(instance + "/logs").body, "lines"); }

void Served::wait_until(const std::function<bool()>& holds) {
  for (const auto deadline = Clock::now() + kPatience; !holds(); get("/none")) {
    if (Clock::now() > deadline) throw std::runtime_error("waited in vain");
  }
}

void Served::wait_for_metric(const std::string& name, const std::function<bool(std::size_t)>& holds) {
  HttpClient client = connect();
  for (const auto deadline = Clock::now() + kPatience;;) {
    client.send("GET", "/metrics");
    std::istringstream lines(client.receive().body);
    std::size_t sum = 0;
    for (std::string line; std::getline(lines, line);) {
      if (line.substr(0, line.find_first_of("{ ")) == "plugboard_" + name)
        sum += std::stoull(line.substr(line.rfind(' ')));
    }
    if (holds(sum)) return;
    if (Clock::now() > deadline) throw std::runtime_error(name + " stays at " + std::to_string(sum));
  }
}

std::string Served::new_session(const std::string& instance) {
  const Answer created =
      post(instance + "/forward",
           R"({"agentSessionId":"","message":{"method":"session/new","params":{"cwd":"/","mcpServers":[]}}})");
  if (created.status != 200) throw std::runtime_error("cannot open a session: " + created.body);
  return text_at(created.body, "result.response.sessionId");
}

HttpClient Served::prompt(const std::string& instance, const std::string& session, const std::string& text) {
  HttpClient client =
      begin_post(instance + "/prompt", ObjectWriter().string("agentSessionId", session).string("text", text).finish());
  const Answer head = client.receive_head();
  EXPECT_EQ(head.status, 200);
  EXPECT_EQ(head.headers.at("Content-Type"), "application/x-ndjson");
  return client;
}

std::string spoken(const std::vector<std::string>& lines) {
  std::string text;
  for (const std::string& line : lines) text += wire::JsonView(line)["data"]["update"]["content"]["text"].string();
  return text;
}

std::string summary(const Answer& answer) {
  return std::to_string(answer.status) + " " + text_at(answer.body, "error.code") + " " +
         text_at(answer.body, "error.outcome");
}

}  // namespace plugboard::test
