#include "plugboard/runtime/host.hpp"

#include <boost/asio/io_context.hpp>

#include "support/harness.hpp"

namespace plugboard::test {
namespace {

using namespace runtime;

// The host as another program embeds it, on that program's own io_context.
class Embedded : public ::testing::Test {
 protected:
  template <typename Value, typename Begin>
  Result<Value> await(Begin begin) {
    std::optional<Result<Value>> result;
    begin([&](Result<Value> value) { result = std::move(value); });
    EXPECT_FALSE(result) << "a handler ran inside the call that it was given to";
    while (!result) io.run_one();
    return std::move(*result);
  }

  std::shared_ptr<Instance> start(const std::string& id) {
    options.data_dir = data.path();
    if (!host) host.emplace(io, options);
    return *await<std::shared_ptr<Instance>>([&](auto done) { host->start(id, Activation::at_start, done); });
  }

  std::shared_ptr<TurnStream> prompt(Instance& agent, const std::string& text) {
    const auto created = await<Reply>([&](auto done) { agent.forward({"", "session/new", R"({"cwd":"/"})"}, done); });
    return *await<std::shared_ptr<TurnStream>>(
        [&](auto done) { agent.prompt(text_at(created->result, "response.sessionId"), text, done); });
  }

  template <typename Event>
  Event next(Stream<Event>& stream) {
    for (;; io.run_one()) {
      if (auto event = stream.next()) return std::move(*event);
    }
  }

  DataFolder data;
  boost::asio::io_context io;
  HostOptions options;
  std::optional<Host> host;
};

TEST_F(Embedded, InvokesAndHearsNotifications) {
  data.add_mock("plain");
  const auto plugin = start("plain");
  const auto events = plugin->events();
  const auto pong = await<Reply>([&](auto done) { plugin->invoke("ping", "", done); });
  EXPECT_EQ(pong->request_id, "h:3");
  EXPECT_EQ(at(pong->result, "pong"), "true");
  EXPECT_EQ(std::get<StateChange>(next(*events)).state, State::running);
  EXPECT_EQ(std::get<Notification>(next(*events)).method, "$/hello");
}

TEST_F(Embedded, RefusesParamsThatAreNotOneJsonValue) {
  data.add_mock("plain");
  const auto plugin = start("plain");
  for (const char* params : {"{", R"({},"method":"$/exit")", R"({},"extra":1)", R"({"a":1 2})"}) {
    const auto reply = await<Reply>([&](auto done) { plugin->invoke("echo", params, done); });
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
  EXPECT_TRUE(await<Reply>([&](auto done) {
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

TEST_F(Embedded, ForgetsAFailedInstanceAfterAWhile) {
  options.failed_instance_retention = 10ms;
  data.add_mock("plain", R"({"on": [{"method": "die", "exit": 1}]})");
  const auto plugin = start("plain");
  EXPECT_FALSE(await<Reply>([&](auto done) { plugin->invoke("die", "", done); }));
  EXPECT_EQ(host->instances().size(), 1);
  EXPECT_TRUE(process::run_until(io, [&] { return host->instances().empty(); }, kPatience));
}

TEST_F(Embedded, DestroyingTheHostEndsItsCallsAndProcesses) {
  data.add_mock("stubborn", R"({"on": [{"method": "open", "do": "hang"}]})", {"ignores-sigterm", "outlives-stdin"});
  const auto plugin = start("stubborn");
  const int pid = plugin->pid();
  std::vector<Failure> failures;
  plugin->invoke("open", "", [&](const Result<Reply>& reply) { failures.push_back(reply.failure()); });
  EXPECT_TRUE(await<Reply>([&](auto done) { plugin->invoke("echo", "{}", done); }));

  host.reset();
  EXPECT_FALSE(is_running(pid));
  ASSERT_EQ(failures.size(), 1);
  EXPECT_EQ(failures[0].outcome, Outcome::outcome_unknown);
  EXPECT_EQ(await<Reply>([&](auto done) { plugin->invoke("echo", "{}", done); }).failure().outcome,
            Outcome::not_started);
}

}  // namespace
}  // namespace plugboard::test
