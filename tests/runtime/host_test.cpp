#include "plugboard/runtime/host.hpp"

#include "plugboard/dialects/dialect.hpp"
#include "plugboard/rpc/waiting.hpp"
#include "runtime/embedded.hpp"

namespace plugboard::test {
namespace {

using namespace runtime;

TEST_F(Embedded, InvokesAndHearsNotifications) {
  data.add_mock("plain");
  const auto plugin = start("plain");
  const auto events = plugin->events();
  const auto pong = await<Reply>([&](const auto& done) { plugin->invoke("ping", "", done); });
  EXPECT_EQ(pong->request_id, "h:3");
  EXPECT_EQ(at(pong->result, "pong"), "true");
  EXPECT_EQ(std::get<StateChange>(next(*events)).state, State::running);
  EXPECT_EQ(std::get<Notification>(next(*events)).method, "$/hello");
}

TEST_F(Embedded, RefusesParamsThatAreNotOneJsonValue) {
  data.add_mock("plain");
  const auto plugin = start("plain");
  for (const char* params : {"{", R"({},"method":"$/exit")", R"({},"extra":1)", R"({"a":1 2})"}) {
    const auto reply = await<Reply>([&](const auto& done) { plugin->invoke("echo", params, done); });
    ASSERT_FALSE(reply) << params;
    EXPECT_EQ(reply.failure().outcome, Outcome::not_started);
  }
}

TEST_F(Embedded, StreamsTaggedEvents) {
  data.add_tunnel("agent");
  const auto agent = start("agent");
  const auto turn = prompt(*agent, "/permission");
  EXPECT_EQ(text_at(std::get<SessionUpdate>(next(*turn)).update, "sessionUpdate"), "tool_call");
  const auto request = std::get<PermissionRequest>(next(*turn));
  EXPECT_TRUE(await<Reply>([&](const auto& done) {
    agent->answer_permission("session-1", request.permission_id, R"({"outcome":"selected","optionId":"allow"})", done);
  }));
  EXPECT_EQ(text_at(std::get<SessionUpdate>(next(*turn)).update, "content.text"), "permission: allow");
  EXPECT_EQ(std::get<Completed>(next(*turn)).stop_reason, "end_turn");
  EXPECT_TRUE(turn->finished());
  EXPECT_EQ(std::get<Error>(next(*prompt(*agent, "/fail"))).code(), -32042);
}

TEST_F(Embedded, ASlowReaderSlowsTheAgentAndLosesNothing) {
  options.streams = {.max_bytes = 2000, .patience = kPatience};
  data.add_tunnel("agent");
  const auto turn = prompt(*start("agent"), "/stream 20000");
  for (int i = 0; i < 20000; ++i) {
    ASSERT_EQ(text_at(std::get<SessionUpdate>(next(*turn)).update, "content.text"), std::to_string(i) + " ");
  }
  EXPECT_EQ(std::get<Completed>(next(*turn)).stop_reason, "end_turn");
}

TEST_F(Embedded, ServesAReverseCallWithItsOwnHandler) {
  options.reverse_calls["sampling/createMessage"] = [this](const dialects::ReverseCall& asked,
                                                           const dialects::ReverseResponder& respond) {
    process::post(io, [asked, respond] { respond({"[\"" + asked.plugin_id + "\"," + asked.params + "]"}); });
  };
  data.add_mock(
      "tool",
      R"({"tools": [{"name": "ask", "do": [{"call": "sampling/createMessage", "with": {"n": 1}}, {"reply": "${answer.result}"}]}]})",
      {}, "executa");
  const auto plugin = start("tool");
  EXPECT_EQ(at(await<Reply>([&](const auto& done) { plugin->call_tool({"ask"}, done); })->result, "data"),
            R"(["tool",{"n":1}])");
}

TEST_F(Embedded, ForgetsAFailedInstanceAfterAWhile) {
  options.failed_instance_retention = 10ms;
  data.add_mock("plain", R"({"on": [{"method": "die", "exit": 1}]})");
  const auto plugin = start("plain");
  EXPECT_FALSE(await<Reply>([&](const auto& done) { plugin->invoke("die", "", done); }));
  EXPECT_EQ(host->instances().size(), 1);
  EXPECT_TRUE(process::run_until(io, [&] { return host->instances().empty(); }, kPatience));
}

TEST_F(Embedded, DestroyingTheHostEndsItsCallsAndProcesses) {
  data.add_mock("stubborn", R"({"on": [{"method": "open", "do": "hang"}]})", {"ignores-sigterm", "outlives-stdin"});
  const auto plugin = start("stubborn");
  const int pid = plugin->pid();
  std::vector<Failure> failures;
  plugin->invoke("open", "", [&](const Result<Reply>& reply) { failures.push_back(reply.failure()); });
  EXPECT_TRUE(await<Reply>([&](const auto& done) { plugin->invoke("echo", "{}", done); }));

  host.reset();
  EXPECT_FALSE(is_running(pid));
  ASSERT_EQ(failures.size(), 1);
  EXPECT_EQ(failures[0].outcome, Outcome::outcome_unknown);
  EXPECT_EQ(await<Reply>([&](const auto& done) { plugin->invoke("echo", "{}", done); }).failure().outcome,
            Outcome::not_started);
}

TEST_F(Embedded, RefusesAnAgentsRequestWhoseParamsAreNotJson) {
  data.add_tunnel("agent");
  const auto agent = start("agent");
  for (const std::string params : {R"({"sessionId":"\u"})", R"({"sessionId":"\)", R"({}},"x":{"y":1)", "{"}) {
    const dialects::AgentRequest request{"s", "session/prompt", params};
    EXPECT_EQ(request.target_session(), "s");
    const auto reply = await<Reply>([&](const auto& done) { agent->forward(request, done); });
    EXPECT_CONTAINS(reply.failure().message, "the params cannot be read");
    EXPECT_FALSE(await<std::shared_ptr<TurnStream>>([&](const auto& done) { agent->stream(request, done); }));
  }
}

TEST_F(Embedded, APluginGetsAnErrorWhenTheHandlerOfItsRequestThrows) {
  options.reverse_calls["back"] = [](const auto& /*asked*/, const auto& /*respond*/) {
    throw std::logic_error("a bug");
  };
  data.add_mock("plain", R"({"on": [{"method": "ask", "do": [{"call": "back"}, {"reply": "${answer.error.code}"}]}]})");
  std::string result;
  start("plain")->invoke("ask", "", [&](const Result<Reply>& reply) { result = reply->result; });
  // The exception comes on a later turn, which may be after the reply.
  const auto for_ever = [] { return false; };
  EXPECT_THROW(process::run_until(io, for_ever, kPatience), std::logic_error);
  process::run_until(io, [&] { return !result.empty(); }, kPatience);
  EXPECT_EQ(result, "-32603");
}

// Its plugin announces a new catalogue with a notification, as an MCP server does.
class ChangingDriver final : public dialects::Driver, private dialects::Tools {
 public:
  using Driver::Driver;
  [[nodiscard]] bool is_lifecycle_method(std::string_view /*method*/) const override { return false; }
  Tools* tools() override { return this; }

 private:
  rpc::Connection::Handlers handlers() override {
    return {.on_notification = [this](const wire::Envelope& notification) {
      catalogue_ = notification.params.raw();
      context().on_tools_changed();
    }};
  }
  void shake_hands(DoneHandler done) override {
    process::post(context().loop, [done] { done(std::nullopt); });
  }
  [[nodiscard]] const std::string& catalogue() const override { return catalogue_; }
  [[nodiscard]] std::optional<Failure> check(const dialects::ToolCall& /*call*/) const override { return std::nullopt; }
  void call(const dialects::ToolCall& call, ReplyHandler on_reply) override {
    invoke(call.tool, "{}", std::move(on_reply));
  }
  [[nodiscard]] bool reports_failure(wire::JsonView /*result*/) const override { return false; }

  std::string catalogue_ = "[]";
};

TEST_F(Embedded, ADriverMayChangeItsToolsWhileItRuns) {
  dialects::Dialect changing = *dialects::find_dialect("acp");
  changing.make_driver = dialects::make_driver<ChangingDriver>;
  auto manifest = *dialects::read_manifest(
      data.add_mock("p", R"({"on": [{"method": "grow", "notify": "tools", "with": [{"name": "new"}]}]})", {}, "acp"));
  manifest.dialect = &changing;
  host.emplace(io, HostOptions{.data_dir = data.path()});
  const auto plugin =
      *await<std::shared_ptr<Instance>>([&](const auto& done) { host->start(manifest, Activation::at_start, done); });
  const auto events = plugin->events();
  next(*events);
  plugin->call_tool({"grow"}, ignore_reply);
  EXPECT_EQ(std::get<Notification>(next(*events)).method, kToolsChanged);
  EXPECT_EQ(*plugin->tools(), R"([{"name":"new"}])");
  host.reset();
}

TEST_F(Embedded, AToolsResultHasOneFormInEveryDialect) {
  data.add_mock("webcodex", "", {}, "webcodex");
  data.add_mock("executa", "", {}, "executa");
  const auto read = [&](const std::string& id, const std::string& json) {
    const dialects::ToolResult result = start(id)->tool_result(json);
    return Words{result.is_error ? "failed" : "ok", result.text, result.data};
  };
  EXPECT_EQ(read("webcodex", R"({"content":[{"text":"a"},{"text":"b"}],"structuredContent":{"n":1e999}})"),
            (Words{"ok", "a\nb", R"({"n":1e999})"}));
  EXPECT_EQ(read("webcodex", R"({"content":[{"text":"no"}],"isError":true})"), (Words{"failed", "no", ""}));
  EXPECT_EQ(read("executa", R"({"success":true,"data":{"n":1e999}})"), (Words{"ok", "", R"({"n":1e999})"}));
  EXPECT_EQ(read("executa", R"({"success":false,"error":"no"})"), (Words{"failed", "no", ""}));
}

TEST_F(Embedded, TheTapGivesAWholeRedactedTranscriptThatTheCheckerAccepts) {
  std::string lines = "{\"transcript\":1,\"dialect\":\"executa\"}\n";
  std::string tapped_id;
  options.on_traffic = [&](const std::string& instance_id, const rpc::Traffic& traffic) {
    tapped_id = instance_id;
    lines += traffic.to_json() + '\n';
  };
  data.add_mock(
      "p",
      R"({"tools": [{"name": "leak", "do": [{"log": "got ${outer.params.context.credentials.KEY} and variable-secret"},
                                                            {"reply": "${outer.params.context.credentials.KEY}"}]}]})",
      {}, "executa", "env.MY_TOKEN = 'variable-secret'");
  const auto plugin = start("p");
  const auto reply =
      await<Reply>([&](const auto& done) { plugin->call_tool({"leak", "{}", R"({"KEY":"given-secret"})"}, done); });
  EXPECT_CONTAINS(reply->result, "given-secret");
  EXPECT_FALSE(wait_for<void>(io, [&](const auto& done) { plugin->stop(done); }));
  EXPECT_TRUE(lines.ends_with("\"status\":0}\n")) << lines;

  EXPECT_EQ(tapped_id, plugin->id());
  EXPECT_LACKS(lines, "-secret");
  EXPECT_CONTAINS(lines, R"("from":"stderr","text":"got [redacted] and [redacted]\n")");
  EXPECT_CONTAINS(lines, R"("from":"host","end":true)");
  EXPECT_EQ(plugin->logs(), Words{"got [redacted] and [redacted]"});
  const Finished replayed = run({program("plugboard-check"), "replay", data.write("tapped.jsonl", lines)});
  EXPECT_EQ(replayed.status, 0) << replayed.out << replayed.err;
}

TEST_F(Embedded, NoTrafficIsReportedOnceTheHostIsGone) {
  int entries = 0;
  options.on_traffic = [&](const auto&...) { ++entries; };
  data.add_mock("p");
  const auto plugin = start("p");
  plugin->invoke("ping", "{}", [](const auto&) {});
  host.reset();
  const int before = entries;
  io.poll();
  EXPECT_GT(before, 0);
  EXPECT_EQ(entries, before);
}

TEST_F(Embedded, ASecretVariableStaysOutOfTheLogHoweverManyCredentialsFollow) {
  data.add_mock(
      "p",
      R"({"tools": [{"name": "leak", "do": [{"log": "has variable-secret"}, {"exit": 1}]}, {"name": "work", "reply": 1}]})",
      {}, "executa", "env.MY_TOKEN = 'variable-secret'");
  const auto plugin = start("p");
  for (int i = 0; i < 300; ++i) {
    const std::string credentials = R"({"KEY":"given-)" + std::to_string(i) + "\"}";
    ASSERT_TRUE(await<Reply>([&](const auto& done) { plugin->call_tool({"work", "{}", credentials}, done); }));
  }
  const auto crashed = await<Reply>([&](const auto& done) { plugin->call_tool({"leak", "{}"}, done); });
  EXPECT_EQ(crashed.failure().log_lines, Words{"has [redacted]"});
}

}  // namespace
}  // namespace plugboard::test
