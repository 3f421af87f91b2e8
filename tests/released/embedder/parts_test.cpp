#include "embedder/embedder.hpp"
#include "plugboard/dialects/acp/client.hpp"
#include "plugboard/dialects/ora_ipc/agent_proxy.hpp"
#include "plugboard/dialects/ora_ipc/dialect.hpp"
#include "plugboard/dialects/ora_ipc/lifecycle.hpp"
#include "plugboard/dialects/ora_ipc/protocol.hpp"
#include "plugboard/dialects/ora_ipc/tunnel_messages.hpp"
#include "plugboard/process/child.hpp"
#include "plugboard/runtime/agent_sessions.hpp"
#include "plugboard/runtime/event_hub.hpp"

namespace embedder {
namespace {

namespace acp = dialects::acp;
namespace ora_ipc = dialects::ora_ipc;
using dialects::AgentRequest;

// The layers below the host, put together by hand.
class ReleasedParts : public Embedder {
 protected:
  void TearDown() override {
    if (peer) wait_for([&](auto on_stopped) { peer->stop({{rpc::StopStage::Action::close_stdin, 60s}}, on_stopped); });
  }

  std::shared_ptr<rpc::Connection> start_mock(const std::string& dialect, const rpc::Protocol& protocol,
                                              const rpc::Connection::Handlers& handlers) {
    peer = *rpc::Peer::start(*loop, protocol, {"the mock", {{"plugboard-mock", dialect}}, guardian}, handlers);
    return {peer, &peer->connection()};
  }

  std::shared_ptr<acp::Client> start_client() {
    auto client = std::make_shared<acp::Client>(*loop, kPatience, [](std::string_view, std::string_view) {});
    client->attach(start_mock("acp", acp::protocol(), client->handlers()));
    EXPECT_FALSE(outcome_of<std::optional<Failure>>([&](auto done) { client->initialize(kPatience, done); }));
    return client;
  }

  std::string session_of(dialects::Agent& agent) {
    return new_session([&](const auto& request, auto on_reply) { agent.forward(request, nullptr, on_reply); });
  }

  static AgentRequest saying(const std::string& session, const std::string& text) {
    return AgentRequest::prompt(session, acp::text_content('"' + text + '"'));
  }

  // The events, as JSON, of a turn in which the agent asks for permission and `on_request` sees to the answer.
  std::string permission_turn(dialects::Agent& agent, const std::string& session,
                              const std::function<void(const dialects::PermissionRequest&)>& on_request) {
    std::string events;
    const auto on_event = [&](const dialects::TurnEvent& event) {
      events += dialects::to_json(event);
      if (const auto* request = std::get_if<dialects::PermissionRequest>(&event)) on_request(*request);
    };
    value_of<Reply>([&](auto on_reply) { agent.forward(saying(session, "/permission"), on_event, on_reply); });
    return events;
  }

  void expect_a_whole_turn(dialects::Agent& agent) {
    EXPECT_THAT(reply_to([&](auto on_reply) { agent.connect(on_reply); }), HasSubstr(R"("status":"connected")"));
    const std::string session = session_of(agent);
    const std::string events = permission_turn(agent, session, [&](const auto& request) {
      const std::string outcome = acp::choose_outcome(wire::JsonView(request.permission), acp::Decision::allow);
      agent.answer_permission(session, request.permission_id, outcome, [](const auto&) {});
    });
    EXPECT_THAT(events, HasSubstr("permission: allow"));
    EXPECT_THAT(events, ::testing::EndsWith(R"({"type":"completed","stopReason":"end_turn"})"));
  }

  std::shared_ptr<const process::Guardian> guardian = std::make_shared<process::Guardian>();
  std::shared_ptr<rpc::Peer> peer;
};

TEST_F(ReleasedParts, AnAcpClientRunsOnAPeer) { expect_a_whole_turn(*start_client()); }

TEST_F(ReleasedParts, AnAgentProxyRunsOnAPeer) {
  std::shared_ptr<ora_ipc::AgentProxy> proxy;
  const auto on_notification = [&](const wire::Envelope& sent) {
    EXPECT_TRUE(sent.method.equals(ora_ipc::kEvent) && proxy->deliver_event(sent.params));
  };
  const auto connection = start_mock("ora-ipc", ora_ipc::host_protocol(), {.on_notification = on_notification});
  const auto manifest = dialects::manifest_for_command(ora_ipc::dialect(), {"plugboard-mock"});
  value_of<Reply>([&](auto on_reply) {
    connection->call(ora_ipc::kInitialize, ora_ipc::initialize_params(manifest, "s", "/"), kPatience, on_reply);
  });
  value_of<Reply>([&](auto on_reply) {
    connection->call(ora_ipc::kActivate, ora_ipc::reason_params(ora_ipc::reasons::kManualStart), kPatience, on_reply);
  });
  proxy = std::make_shared<ora_ipc::AgentProxy>(connection, kPatience);
  expect_a_whole_turn(*proxy);
}

TEST_F(ReleasedParts, AgentSessionsStreamTurnsAndPublishForwardedOnes) {
  const auto hold = [this] { return peer->hold(); };
  runtime::EventHub hub(*loop, {}, hold);
  const auto events = hub.subscribe({runtime::State::running});
  const auto sessions =
      std::make_shared<runtime::AgentSessions>(*loop, std::make_shared<runtime::HostOptions>(), start_client(), hold,
                                               [&](runtime::InstanceEvent event) { hub.publish(std::move(event)); });
  const std::string session =
      new_session([&](const auto& request, auto on_reply) { sessions->forward(request, nullptr, on_reply); });

  const auto turn = value_of<std::shared_ptr<runtime::TurnStream>>(
      [&](auto on_stream) { sessions->stream(saying(session, "/permission"), on_stream); });
  const std::string id = next<runtime::PermissionRequest>(*turn).permission_id;
  EXPECT_TRUE(sessions->has_turn(session));
  EXPECT_EQ(reply_to([&](auto on_reply) { sessions->permissions().answer(session, id, kAllow, on_reply); }), "{}");
  EXPECT_EQ(next<runtime::Completed>(*turn).stop_reason, "end_turn");

  const auto interest = std::make_shared<runtime::Interest>();
  const std::string reply = reply_to([&](auto on_reply) {
    sessions->forward(saying(session, "/wait"), interest, on_reply);
    EXPECT_THAT(dialects::to_json(next<runtime::ForwardedTurnEvent>(*events).event), HasSubstr("waiting"));
    interest->withdraw();
  });
  EXPECT_THAT(reply, HasSubstr(R"("stopReason":"cancelled")"));
}

TEST_F(ReleasedParts, PermissionsAnswerByPolicy) {
  const auto client = start_client();
  Words reasons;
  runtime::Permissions permissions(
      *loop,
      std::make_shared<runtime::HostOptions>(runtime::HostOptions{.permissions = runtime::PermissionPolicy::reject}),
      client, [&](const runtime::InstanceEvent& event) {
        reasons.emplace_back(std::get<runtime::PermissionDecided>(event).reason);
      });
  const std::string session = session_of(*client);
  EXPECT_THAT(
      permission_turn(*client, session, [&](const auto& request) { EXPECT_FALSE(permissions.open(session, request)); }),
      HasSubstr("permission: reject"));
  EXPECT_THAT(reasons, ElementsAre("policy"));
}

TEST_F(ReleasedParts, AnEventHubKeepsWhatNobodyHeard) {
  runtime::EventHub hub(*loop, {}, [] { return process::Hold(); });
  hub.publish(runtime::Notification{"early", "{}"});
  const auto events = hub.subscribe({runtime::State::running});
  hub.end();
  EXPECT_EQ(std::get<runtime::StateChange>(next_of(*events)).state, runtime::State::running);
  EXPECT_EQ(std::get<runtime::Notification>(next_of(*events)).method, "early");
  EXPECT_TRUE(events->finished());
}

TEST_F(ReleasedParts, AStreamHoldsItsProducerAndTellsItWhenTheReaderHasGone) {
  const process::Hold hold = std::make_shared<int>();
  bool is_gone = false;
  std::optional<runtime::Stream<std::string>> stream;
  stream.emplace(
      *loop, runtime::StreamLimits{1000, 60s},
      runtime::Stream<std::string>::Producer{[&] { return process::Hold(hold); },
                                             [](const Failure& why) { return why.code; }, [&] { is_gone = true; }});
  stream->push("large", 2000);
  EXPECT_EQ(hold.use_count(), 2);
  EXPECT_EQ(stream->next(), "large");
  EXPECT_EQ(hold.use_count(), 1);
  stream.reset();
  wait_until([&] { return is_gone; });
}

TEST_F(ReleasedParts, AChildIsWrittenToAndRead) {
  std::optional<process::ExitStatus> status;
  auto [child, pipes] = std::get<process::Child::Started>(process::Child::start(
      *loop, {{"plugboard-mock", "executa"}}, guardian, [&](process::ExitStatus ended) { status = ended; }));
  std::string output;
  bool has_ended = false;
  process::Writer writer(*loop, std::move(pipes.input), [] { ADD_FAILURE() << "its stdin broke"; });
  process::Reader reader(
      *loop, std::move(pipes.output), [&](std::string_view bytes) { output += bytes; }, [&] { has_ended = true; });
  writer.push(
      wire::encode_frame(wire::Framing::lines, wire::MessageKind::request, wire::encode_request("1", "health", "")));
  writer.finish();
  wait_until([&] { return status && has_ended; });
  EXPECT_EQ(wire::JsonView(output)["result"].raw(), R"({"status":"ready"})");
  EXPECT_EQ(status->code, 0);
}

}  // namespace
}  // namespace embedder
