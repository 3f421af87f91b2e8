#include "embedder/embedder.hpp"
#include "plugboard/dialects/dialect.hpp"
#include "plugboard/dialects/driver.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace embedder {
namespace {

// The driver's own record, which the manifest brings to it.
using Diary = std::shared_ptr<Words>;

// It asks for permission, says what it was answered, and ends the turn.
class PoliteAgent final : public dialects::Agent {
 public:
  explicit PoliteAgent(EventLoop& loop) : loop_(loop) {}

  void connect(ReplyHandler on_reply) override { reply(on_reply, R"({"status":"connected"})"); }

  void forward(const dialects::AgentRequest& request, dialects::TurnHandler on_event, ReplyHandler on_reply) override {
    if (!request.opens_turn()) return reply(on_reply, R"({"response":{"sessionId":"own"}})");
    on_event_ = std::move(on_event);
    on_turn_reply_ = std::move(on_reply);
    process::post(loop_, [this] {
      on_event_(dialects::PermissionRequest{"mine", R"({"options":[{"optionId":"allow","kind":"allow_once"}]})"});
    });
  }

  void cancel(const std::string& /*session_id*/, ReplyHandler on_reply) override {
    reply(on_reply, R"({"cancelled":true})");
    end_turn("cancelled");
  }

  void answer_permission(const std::string& /*session_id*/, const std::string& permission_id, std::string_view outcome,
                         ReplyHandler on_reply) override {
    reply(on_reply, "{}");
    process::post(loop_, [this, update = wire::ObjectWriter().json(permission_id, outcome).finish()] {
      on_event_(dialects::SessionUpdate{update});
    });
    end_turn("end_turn");
  }

 private:
  void reply(const ReplyHandler& on_reply, const std::string& result) {
    process::post(loop_, [on_reply, result] { on_reply(Reply{"0", result}); });
  }

  void end_turn(const std::string& reason) {
    process::post(loop_, [this, reason] {
      std::exchange(on_event_, nullptr)(dialects::Completed{reason});
      std::exchange(on_turn_reply_, nullptr)(Reply{"0", "{}"});
    });
  }

  EventLoop& loop_;
  dialects::TurnHandler on_event_;
  ReplyHandler on_turn_reply_;
};

// For a plugin that answers "hello", and "own/" before each method's name.
class OwnDriver final : public dialects::Driver, private dialects::Tools {
 public:
  using Driver::Driver;

  [[nodiscard]] bool is_lifecycle_method(std::string_view method) const override { return method == "hello"; }
  std::shared_ptr<dialects::Agent> agent() override { return agent_; }
  Tools* tools() override { return this; }

  void invoke(std::string_view method, std::string_view params, ReplyHandler on_reply) override {
    if (method == "secret") return refuse(on_reply, refusal(FailureKind::forbidden, "own_refusal", "not that one"));
    Driver::invoke("own/" + std::string(method), params, std::move(on_reply));
  }

 private:
  void shake_hands(DoneHandler done) override {
    const auto is_greeting = [this](wire::JsonView result) -> std::optional<Failure> {
      if (result.equals("hello")) return std::nullopt;
      return bad_handshake({"own/hello", "it does not greet"});
    };
    connection().call("hello", "{}", context().start_deadline, checked(is_greeting, std::move(done)));
  }

  void take_leave(dialects::StopReason /*reason*/, std::function<void()> on_stopped) override {
    connection().call("goodbye", "{}", context().call_deadline,
                      [self = shared(this), on_stopped](const Result<Reply>& reply) {
                        self->context().manifest->settings_as<Diary>()->push_back(reply ? reply->result : "no reply");
                        self->peer().stop(self->usual_stop_stages(), on_stopped);
                      });
  }

  [[nodiscard]] const std::string& catalogue() const override { return catalogue_; }
  [[nodiscard]] std::optional<Failure> check(const dialects::ToolCall& request) const override {
    return dialects::check_call_shape(request);
  }
  void call(const dialects::ToolCall& request, ReplyHandler on_reply) override {
    connection().call("own/" + request.tool, request.arguments, context().call_deadline, std::move(on_reply));
  }
  [[nodiscard]] bool reports_failure(wire::JsonView result) const override { return result["bad"].is_true(); }

  std::string catalogue_ = R"([{"name":"echo"}])";
  std::shared_ptr<PoliteAgent> agent_ = std::make_shared<PoliteAgent>(context().loop);
};

class ReleasedOwnDialect : public WithHost {
 protected:
  dialects::Manifest manifest(const std::string& greeting = "hello") {
    std::filesystem::create_directories(folder);
    std::ofstream(folder / "own.jsonc") << R"({"on":[{"method":"hello","reply":")" << greeting << R"("},
      {"method":"own/echo","reply":"${params}"}, {"method":"goodbye","reply":"farewell"}]})";
    static const rpc::Protocol protocol{wire::Framing::lines, 1024 * 1024, {}, wire::check_plain_jsonrpc};
    static const dialects::Dialect dialect{"own", protocol, "tools", {60s, 60s, 60s}, dialects::make_driver<OwnDriver>};
    dialects::Manifest own{"own", &dialect, {"plugboard-mock", "executa", folder / "own.jsonc"}};
    own.settings = diary;
    return own;
  }

  Diary diary = std::make_shared<Words>();
};

TEST_F(ReleasedOwnDialect, ItsDriverIsAskedToInvokeAndToTakeLeave) {
  const Running own = start(manifest());
  EXPECT_EQ(invoke(own, "echo", R"({"n":1})"), R"({"n":1})");
  EXPECT_EQ(invoke(own, "secret"), "own_refusal");
  EXPECT_EQ(invoke(own, "hello"), failure_codes::kInvalidRequest);
  wait_for([&](auto on_stopped) { own->stop(on_stopped); });
  EXPECT_THAT(*diary, ElementsAre(R"("farewell")"));
}

TEST_F(ReleasedOwnDialect, ItsHandshakeCanFail) {
  const auto started = outcome_of<Result<Running>>(
      [&](auto on_started) { host.start(manifest("go away"), runtime::Activation::at_start, on_started); });
  ASSERT_FALSE(started);
  EXPECT_EQ(started.failure().code, failure_codes::kBadHandshake);
  EXPECT_THAT(started.failure().message, HasSubstr("it does not greet"));
}

TEST_F(ReleasedOwnDialect, ItsToolsAreCalled) {
  const Running own = start(manifest());
  EXPECT_EQ(*own->tools(), R"([{"name":"echo"}])");
  EXPECT_TRUE(own->is_tool_failure(call(own, {"echo", R"({"bad":true})"})));
  EXPECT_EQ(call(own, {"echo", "[]"}), failure_codes::kInvalidRequest);
}

TEST_F(ReleasedOwnDialect, ItsAgentTakesTurns) {
  const Running own = start(manifest());
  EXPECT_EQ(reply_to([&](auto on_reply) { own->connect(on_reply); }), R"({"status":"connected"})");
  const std::string session = new_session([&](const auto& request, auto on_reply) { own->forward(request, on_reply); });
  EXPECT_EQ(session, "own");

  const auto answered = prompt(own, session, "May I?");
  const std::string id = next<runtime::PermissionRequest>(*answered).permission_id;
  EXPECT_EQ(reply_to([&](auto on_reply) { own->answer_permission(session, id, std::string(kAllow), on_reply); }), "{}");
  EXPECT_EQ(wire::JsonView(next<runtime::SessionUpdate>(*answered).update)["mine"].raw(), kAllow);
  EXPECT_EQ(next<runtime::Completed>(*answered).stop_reason, "end_turn");

  const auto cancelled = prompt(own, session, "May I?");
  next<runtime::PermissionRequest>(*cancelled);
  EXPECT_EQ(reply_to([&](auto on_reply) { own->cancel(session, on_reply); }), R"({"cancelled":true})");
  EXPECT_EQ(next<runtime::Completed>(*cancelled).stop_reason, "cancelled");
}

}  // namespace
}  // namespace embedder
