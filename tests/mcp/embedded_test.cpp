#include "plugboard/rpc/waiting.hpp"
#include "plugboard/runtime/host.hpp"
#include "support/harness.hpp"

// What a program that embeds the host gets beyond the REST API. The parameter is the fault that leaves the mock one
// era.
namespace plugboard::test {
namespace {

class McpEmbedded : public ::testing::TestWithParam<std::string> {
 protected:
  void start(const std::string& more_toml = "") {
    data.add_mock("p", "", {GetParam(), "more-tools"}, "mcp", more_toml);
    options.data_dir = data.path();
    host.emplace(*loop, options);
    server = *wait_for<std::shared_ptr<runtime::Instance>>(
        *loop, [&](const auto& done) { host->start("p", runtime::Activation::at_start, done); });
  }

  Result<Reply> call_tool(const std::string& tool) {
    return wait_for<Reply>(*loop, [&](const auto& done) { server->call_tool({.tool = tool, .handle = handle}, done); });
  }

  DataFolder data;
  std::shared_ptr<EventLoop> loop = process::make_event_loop();
  runtime::HostOptions options;
  std::optional<runtime::Host> host;
  std::shared_ptr<runtime::Instance> server;
  std::shared_ptr<CallHandle> handle = std::make_shared<CallHandle>();
};

INSTANTIATE_TEST_SUITE_P(, McpEmbedded, ::testing::Values("legacy-only", "modern-only"), param_as_name);

TEST_P(McpEmbedded, AHandleGetsTheProgressOfItsCall) {
  start();
  Words progress;
  handle->on_progress = [&](std::string_view json) { progress.push_back(at(std::string(json), "progress")); };
  EXPECT_EQ(server->tool_result(call_tool("count")->result).text, "counted");
  EXPECT_EQ(progress, (Words{"0", "1", "2", "3"}));
}

TEST_P(McpEmbedded, AHandlerBecomesACapabilityAndAnswersTheServer) {
  options.reverse_calls["roots/list"] = [this](const auto& /*asked*/, const dialects::ReverseResponder& respond) {
    process::post(*loop, [respond] { respond({R"({"roots":[{"uri":"file:///work"}]})"}); });
  };
  start();
  EXPECT_EQ(server->tool_result(call_tool("roots")->result).data, R"({"roots":[{"uri":"file:///work"}]})");
}

TEST_P(McpEmbedded, ACallWhoseQuestionIsNeverAnsweredStillEnds) {
  std::function<void()> when_asked = [] {};
  options.reverse_calls["roots/list"] = [&](const auto& /*asked*/, const auto& /*respond*/) {
    process::post(*loop, when_asked);
  };
  start("timeouts = {call = 1, start = 60}");
  EXPECT_EQ(call_tool("roots").failure().code, "plugin_timeout");
  when_asked = [this] { handle->cancel(); };
  EXPECT_EQ(call_tool("roots").failure().code, "call_cancelled");
  handle = std::make_shared<CallHandle>();
  when_asked = [this] { host->shut_down([] {}); };
  EXPECT_EQ(call_tool("roots").failure().outcome, Outcome::outcome_unknown);
}

}  // namespace
}  // namespace plugboard::test
