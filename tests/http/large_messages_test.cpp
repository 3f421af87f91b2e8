#include <future>

#include "plugboard/gateway/http_endpoint.hpp"
#include "plugboard/http/api.hpp"
#include "plugboard/process/side_thread.hpp"
#include "plugboard/rpc/waiting.hpp"
#include "support/served.hpp"

namespace plugboard::test {
namespace {

using InstancePtr = std::shared_ptr<runtime::Instance>;

const std::string kLargeText = std::string(2 * process::kLargeMessageBytes, 'x');
const std::string kLargeObject = R"({"text":")" + kLargeText + "\"}";

// Large messages are worked on by the side thread. These tests keep that busy, and so see what goes on without it.
class LargeMessages : public ::testing::Test {
 protected:
  struct Client : http::Responder {
    void respond(http::Response given) override { response = std::move(given); }
    void when_client_gone(std::function<void()> /*on_gone*/) override {}
    std::optional<http::Response> response;
  };

  LargeMessages() { http::mount_api(router, host, ""); }

  InstancePtr start(const std::string& id, const std::string& script = "", const std::string& dialect = "ora-ipc") {
    data.add_mock(id, script, {}, dialect);
    return *wait_for<InstancePtr>(*loop,
                                  [&](const auto& done) { host.start(id, runtime::Activation::at_start, done); });
  }

  // Until the result is dropped.
  std::promise<void> occupy_side_thread() {
    std::promise<void> release;
    const auto block = [released = release.get_future().share()] {
      released.wait();
      return true;
    };
    side.run(block, [](bool) {});
    return release;
  }

  void call(const InstancePtr& plugin, const std::string& method, const std::string& params,
            const std::shared_ptr<CallHandle>& handle = nullptr) {
    plugin->call_method(method, params, handle, [this](const Result<Reply>& reply) {
      if (reply) {
        ended.push_back(reply->result == kLargeObject ? "large" : reply->result);
      } else {
        last_message = reply.failure().message;
        ended.push_back(code_and_outcome(reply.failure()));
      }
    });
  }

  void run_until(const std::function<bool()>& done) { ASSERT_TRUE(process::run_until(*loop, done, kPatience)); }

  const Words& await_calls(std::size_t count) {
    run_until([&] { return ended.size() >= count; });
    return ended;
  }

  DataFolder data;
  std::shared_ptr<EventLoop> loop = process::make_event_loop();
  process::Worker& side = process::side_thread_of(*loop);
  runtime::Host host{*loop, {.data_dir = data.path()}};
  http::Router router;
  Words ended;
  std::string last_message;
};

TEST_F(LargeMessages, ALargeRequestHoldsUpOnlyLaterOnesToItsOwnPlugin) {
  const InstancePtr plugin = start("p");
  const InstancePtr other = start("other");
  auto busy = occupy_side_thread();
  call(plugin, "echo", kLargeObject);
  call(plugin, "echo", R"({"to":"p"})");
  call(other, "echo", R"({"to":"other"})");
  await_calls(1);
  EXPECT_GT(plugin->backlog().queued_bytes, kLargeObject.size());
  busy = {};
  EXPECT_EQ(await_calls(3), (Words{R"({"to":"other"})", "large", R"({"to":"p"})"}));
  EXPECT_LT(process::MemoryBudget::of(*loop)->used(), process::kLargeMessageBytes);
}

TEST_F(LargeMessages, OneThatIsCancelledOrInvalidIsNotStartedAndLetsTheNextOneGo) {
  const InstancePtr plugin = start("p");
  auto busy = occupy_side_thread();
  const auto handle = std::make_shared<CallHandle>();
  call(plugin, "echo", kLargeObject, handle);
  call(plugin, "echo", "{}");
  handle->cancel();
  EXPECT_EQ(await_calls(2), (Words{"call_cancelled not_started", "{}"}));

  ended.clear();
  call(plugin, "echo", R"({"text":")" + kLargeText + R"(","text":2})");
  call(plugin, "echo", kLargeObject + R"(,"result":1)");
  call(plugin, "echo", "{}");
  busy = {};
  await_calls(1);
  EXPECT_CONTAINS(last_message, R"(the key "text" appears twice)");
  EXPECT_EQ(await_calls(3), (Words{"invalid_plugin_request not_started", "invalid_plugin_request not_started", "{}"}));
}

TEST_F(LargeMessages, APromptThatCannotBeCarriedIsRefusedBeforeItsTurnBegins) {
  const InstancePtr agent = start("p", "", "acp");
  const auto open = [&](const auto& done) {
    agent->forward({"", "session/new", R"({"cwd":"/","mcpServers":[]})"}, done);
  };
  ASSERT_TRUE(wait_for<Reply>(*loop, open));
  const std::string too_deep = std::string(200, '[') + kLargeObject + std::string(200, ']');
  const auto turn = wait_for<std::shared_ptr<runtime::TurnStream>>(
      *loop, [&](const auto& done) { agent->stream(dialects::AgentRequest::prompt("session-1", too_deep), done); });
  ASSERT_FALSE(turn);
  EXPECT_CONTAINS(turn.failure().message, "nesting is deeper than the limit");
}

std::string script_with_large_reply(const std::string& then) {
  return R"({"on": [{"method": "large", "do": [{"reply": )" + kLargeObject + "}, " + then + "]}]}";
}

TEST_F(LargeMessages, ALargeReplyKeepsItsPlaceAndCountsAsMemoryWhileItWaits) {
  const InstancePtr plugin = start("p", script_with_large_reply(R"({"log": "sent"})"));
  const InstancePtr other = start("other");
  auto busy = occupy_side_thread();
  call(plugin, "large", "{}");
  run_until([&] { return side.backlog() == 2; });
  EXPECT_GT(process::MemoryBudget::of(*loop)->used(), kLargeObject.size());
  call(plugin, "echo", R"({"to":"p"})");
  call(other, "echo", R"({"to":"other"})");
  await_calls(1);
  busy = {};
  EXPECT_EQ(await_calls(3), (Words{R"({"to":"other"})", "large", R"({"to":"p"})"}));
}

TEST_F(LargeMessages, ALargeReplyIsNotLostIfItsPluginExitsMeanwhile) {
  const InstancePtr plugin = start("p", script_with_large_reply(R"({"exit": 3})"));
  const auto busy = occupy_side_thread();
  call(plugin, "large", "{}");
  EXPECT_EQ(await_calls(1), Words{"large"});
}

TEST_F(LargeMessages, ASecretAtTheEndOfALargeRequestIsHidden) {
  const InstancePtr plugin =
      start("p", R"({"on": [{"method": "leak", "do": [{"log": "got ${params.api_key}"}, {"exit": 1}]}]})");
  call(plugin, "leak", R"({"text":")" + kLargeText + R"(","api_key":"swordfish-1234"})");
  await_calls(1);
  EXPECT_CONTAINS(last_message, "got [redacted]");
}

TEST_F(LargeMessages, ALargeBodyIsReadBesideOtherRequests) {
  const std::string path = "/api/plugins/" + start("p")->id() + "/invoke";
  const auto post = [&](const std::string& body) {
    auto client = std::make_shared<Client>();
    router.handle({"POST", path, {}, body}, client);
    return client;
  };
  auto busy = occupy_side_thread();
  const auto large = post(R"({"method": "echo", "params": )" + kLargeObject + R"(, "parms": 1})");
  const auto broken = post(R"({"method": "echo", "params": )" + kLargeObject);
  const auto small = post(R"({"method": "echo", "params": {}})");
  run_until([&] { return small->response.has_value(); });
  EXPECT_FALSE(large->response || broken->response);
  busy = {};
  run_until([&] { return large->response && broken->response; });
  EXPECT_TRUE(at(large->response->body, "result") == kLargeObject);
  EXPECT_EQ(at(large->response->body, "unknownMembers"), R"(["parms"])");
  EXPECT_EQ(text_at(broken->response->body, "error.code"), "invalid_body");
}

class LargeMessagesInGateway : public LargeMessages {
 protected:
  // Of an MCP server whose tools all do `step`.
  void open_session(const std::string& step, const std::string& revision = "2025-11-25") {
    data.add_mock("p", R"({"on": [{"method": "tools/call", "do": )" + step + "}]}", {}, "mcp");
    const auto greeted =
        post(wire::encode_request("0", "initialize", dialects::mcp::initialize_params(revision, "{}")));
    headers.push_back(response_of(greeted).headers.at(0));
  }
  std::shared_ptr<Client> post(const std::string& body) {
    auto client = std::make_shared<Client>();
    server->router().handle({"POST", "/mcp", headers, body}, client);
    return client;
  }
  std::shared_ptr<Client> call_tool(const std::string& arguments = "{}") {
    return post(wire::encode_request("1", "tools/call", R"({"name":"p__echo","arguments":)" + arguments + "}"));
  }
  void cancel_call() { post(wire::encode_notification("notifications/cancelled", R"({"requestId":1})")); }
  const http::Response& response_of(const std::shared_ptr<Client>& client) {
    run_until([&] { return client->response.has_value(); });
    return client->response.value();
  }
  void expect_no_answer(const http::Response& response) {
    std::string events;
    ASSERT_TRUE(response.stream);
    EXPECT_FALSE(response.stream->read(events));
    EXPECT_EQ(events, "");
  }
  // The side thread first scans the server's reply, and is occupied before it gets the result.
  std::promise<void> hold_result_back() {
    auto before_scan = occupy_side_thread();
    run_until([&] { return side.backlog() == 2; });
    auto after_scan = occupy_side_thread();
    before_scan = {};
    run_until([&] { return side.backlog() == 2 && host.instances().at(0)->backlog().calls_in_flight == 0; });
    return after_scan;
  }

  std::unique_ptr<http::Server> server = std::move(*http::Server::start(host, {.port = 0}));
  std::optional<gateway::Gateway> gateway{std::in_place, host, runtime::HostOptions{.data_dir = data.path()},
                                          gateway::Options{}};
  std::optional<gateway::HttpEndpoint> endpoint{std::in_place, *gateway, *server};
  http::Headers headers{{"Content-Type", "application/json"}};
};

const std::string kLargeResult = R"({"content":[{"type":"text","text":"x"}],"structuredContent":)" + kLargeObject + "}";

TEST_F(LargeMessagesInGateway, ACancelDoesNotOvertakeItsRequest) {
  open_session(R"("hang")");
  auto busy = occupy_side_thread();
  const auto called = call_tool(kLargeObject);
  cancel_call();
  busy = {};
  expect_no_answer(response_of(called));
}

TEST_F(LargeMessagesInGateway, AResultCountsAsMemoryWhileItWaitsAndHoldsUpNoOtherRequest) {
  open_session(R"({"reply": )" + kLargeResult + "}");
  const auto called = call_tool();
  auto busy = hold_result_back();
  EXPECT_GT(process::MemoryBudget::of(*loop)->used(), kLargeResult.size());
  EXPECT_EQ(at(response_of(post(wire::encode_request("2", "ping", ""))).body, "result"), "{}");
  EXPECT_FALSE(called->response);
  busy = {};
  EXPECT_TRUE(response_of(called).body == wire::encode_result("1", kLargeResult));
}

TEST_F(LargeMessagesInGateway, AResultThatWaitsIsDroppedByACancel) {
  open_session(R"({"reply": )" + kLargeResult + "}");
  const auto called = call_tool();
  auto busy = hold_result_back();
  cancel_call();
  expect_no_answer(response_of(called));
  busy = {};
  run_until([&] { return side.backlog() == 0; });
  EXPECT_LT(process::MemoryBudget::of(*loop)->used(), kLargeResult.size());
}

TEST_F(LargeMessagesInGateway, AResultThatWaitsDoesNotKeepItsPluginAlive) {
  open_session(R"({"reply": )" + kLargeResult + "}");
  const auto called = call_tool();
  auto busy = hold_result_back();
  const std::weak_ptr instance = host.instances().at(0);
  const auto owners = instance.use_count();
  endpoint.reset();
  gateway.reset();
  EXPECT_LT(instance.use_count(), owners);
  busy = {};
  run_until([&] { return side.backlog() == 0; });
  expect_no_answer(response_of(called));
}

TEST_F(LargeMessagesInGateway, AResultIsStillChangedForAnOlderClient) {
  open_session(R"({"reply": )" + kLargeResult + "}", "2025-03-26");
  const auto called = call_tool();
  const std::string body = response_of(called).body;
  EXPECT_EQ(at(body, "result.structuredContent"), "");
  EXPECT_TRUE(wire::JsonView(body)["result"]["content"].elements().at(1)["text"].equals(kLargeObject));
}

}  // namespace
}  // namespace plugboard::test
