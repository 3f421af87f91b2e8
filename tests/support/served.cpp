#include "support/served.hpp"

#include <algorithm>
#include <csignal>

#include "plugboard/wire/json_writer.hpp"
#include "support/described.hpp"

namespace plugboard::test {
namespace {

std::size_t sum_of_samples(const std::string& metrics, const std::string& name) {
  std::size_t sum = 0;
  for (const std::string& line : lines_of(metrics)) {
    if (line.substr(0, line.find_first_of("{ ")) == name) sum += std::stoull(line.substr(line.rfind(' ')));
  }
  return sum;
}

}  // namespace

using wire::ObjectWriter;

void Served::serve(const Words& options, const process::Environment& environment) {
  Words argv = concat(launcher, {program("plugboard"), "serve", "--data-dir", data.path().string(), "--port", "0"});
  if (std::ranges::count(options, "--log-level") == 0) argv.emplace_back("--log-level=warning");
  launch(concat(argv, options), environment);
}

void Served::launch(const Words& argv, const process::Environment& environment) {
  server.emplace(argv, environment);
  server->wait_for_output("\n");
  port = static_cast<std::uint16_t>(std::stoi(server->out.substr(server->out.rfind(':') + 1)));
}

void Served::stop_server() {
  if (!server) return;
  server->signal(SIGTERM);
  EXPECT_EQ(server->wait().code, 0) << server->err;
}

void Served::TearDown() { stop_server(); }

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

Answer Served::try_start(const std::string& plugin_id) {
  return post("", ObjectWriter().string("id", plugin_id).finish());
}

Answer Served::reload(const std::string& plugin_id) {
  return post("/reload", ObjectWriter().string("id", plugin_id).finish());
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
  const auto deadline = Clock::now() + kPatience;
  while (!holds()) {
    if (Clock::now() > deadline) throw std::runtime_error("waited in vain");
    get("/none");  // A round trip paces the loop, with no sleep.
  }
}

void Served::wait_for_metric(const std::string& name, const std::function<bool(std::size_t)>& holds) {
  HttpClient client = connect();
  const auto deadline = Clock::now() + kPatience;
  while (true) {
    client.send("GET", "/metrics");
    const std::size_t sum = sum_of_samples(client.receive().body, "plugboard_" + name);
    if (holds(sum)) return;
    if (Clock::now() > deadline) throw std::runtime_error(name + " stays at " + std::to_string(sum));
  }
}

void Served::wait_for_metric(const std::string& name, std::size_t expected) {
  wait_for_metric(name, [expected](std::size_t sum) { return sum == expected; });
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

Answer Served::cancel_turn(const std::string& instance, const std::string& session) {
  return post(instance + "/cancel", ObjectWriter().string("agentSessionId", session).finish());
}

Answer Served::answer_permission(const std::string& instance, const std::string& session,
                                 const std::string& permission_id, const std::string& option_id) {
  const std::string outcome = ObjectWriter().string("outcome", "selected").string("optionId", option_id).finish();
  ObjectWriter body;
  body.string("agentSessionId", session).string("permissionId", permission_id).json("outcome", outcome);
  return post(instance + "/permission", body.finish());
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
