#include "plugboard/sdk/agent_bootstrap.hpp"

#include <map>

#include <fmt/core.h>

#include "plugboard/dialects/acp/client.hpp"
#include "plugboard/dialects/acp/protocol.hpp"
#include "plugboard/dialects/ora_ipc/tunnel_messages.hpp"
#include "plugboard/process/output.hpp"
#include "plugboard/rpc/peer.hpp"
#include "plugboard/sdk/ora_ipc_server.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::sdk {
namespace {

namespace acp = dialects::acp;
namespace ora_ipc = dialects::ora_ipc;
using wire::JsonView;

// Both stages together fit into the time that a host gives $/deactivate.
constexpr auto kAgentStopPatience = std::chrono::milliseconds(500);

// The failure code of a turn that the host has given up on. The host gets no last event for it.
constexpr std::string_view kGivenUp = "turn_given_up";

void report_decision(const dialects::PermissionDecided& decided) {
  process::print_aside(fmt::format("[plugboard] answered a permission request of session {} as cancelled\n",
                                   wire::quote(decided.session_id)));
}

acp::Offer offer_in(const AgentOptions& options) {
  acp::Offer offer{.terminals = options.has_terminals, .terminal_timeout = options.terminal_timeout};
  if (options.reads_files) offer.files = acp::Offer::Files::read;
  if (options.writes_files) offer.files = acp::Offer::Files::read_and_write;
  return offer;
}

class Tunnel final : public OraIpcServer {
 public:
  Tunnel(EventLoop& loop, const AgentOptions& options)
      : OraIpcServer(loop, process::take_protocol_streams()),
        loop_(loop),
        client_(std::make_shared<acp::Client>(
            loop, rpc::Deadline{options.call_timeout, "the tunnel's --call-timeout"},
            [this](std::string_view method, std::string_view params) { pass_notification_on(method, params); })) {
    client_->configure({.on_decided = report_decision});
    // Each terminal leads a process group, which the host's guardian knows nothing of.
    const auto guardian = options.has_terminals ? std::make_shared<process::Guardian>() : nullptr;
    client_->offer(offer_in(options), {guardian, [] { return process::Command{{}, {}, process::own_environment()}; }});
    start_agent(options);
  }

  int run_until_exit() {
    return run({.clean_up = [this](std::function<void()> done) { stop_agent(std::move(done)); }});
  }

 private:
  using Method = void (Tunnel::*)(const std::string& id, JsonView params);

  void start_agent(const AgentOptions& options) {
    rpc::Peer::Options process{.name = "agent " + wire::quote(options.command.front()),
                               .command = {options.command, {}, process::own_environment()},
                               .guardian = nullptr,
                               .on_log = process::print_aside};
    rpc::Connection::Handlers handlers = client_->handlers();
    handlers.on_closed = [this, own = std::move(handlers.on_closed)](const Failure& why) {
      own(why);
      on_agent_ended(why);
    };
    auto started = rpc::Peer::start(loop_, acp::protocol(), std::move(process), std::move(handlers));
    if (!started) return on_agent_ready(started.failure());
    agent_ = *started;
    client_->attach({agent_, &agent_->connection()});
    client_->initialize({options.start_timeout, "the tunnel's --start-timeout"},
                        [this](const std::optional<Failure>& failure) { on_agent_ready(failure); });
  }

  void on_agent_ready(const std::optional<Failure>& failure) {
    starting_ = false;
    if (failure) {
      start_failure_ = failure->with(Outcome::not_started);
      if (!stopping_) process::print_aside(fmt::format("{}\n", failure->message));
      on_agent_ended(*failure);
    }
    for (const auto& proceed : std::exchange(waiting_, {})) proceed();
  }

  void on_agent_ended(Failure why) {
    if (ended_params_ || stopping_) return;
    why.rpc.clear();
    ended_params_ = wire::ObjectWriter().json("error", ora_ipc::to_tunnel_error(why)).finish();
    if (is_subscribed_) notify(ora_ipc::kEnded, *ended_params_);
  }

  void activate(std::function<void(std::string_view error)> done) override {
    done({});
    notify(ora_ipc::kTunnel, "{}");
  }

  void subscribe(const std::string& id) {
    is_subscribed_ = true;
    const auto pass_on = [this](const std::string& session, const std::string& /*turn_id*/,
                                const dialects::TurnEvent& event) {
      const auto unsent = notify(ora_ipc::kOutsideEvent, ora_ipc::event_params(session, "", event));
      if (!unsent) return;
      client_->withdraw_permissions(session);
      process::print_aside(
          fmt::format("[plugboard] a permission request of session {} cannot pass the tunnel\n", wire::quote(session)));
    };
    client_->configure({.publish = pass_on, .on_decided = report_decision});
    respond(id, "{}");
    if (ended_params_) notify(ora_ipc::kEnded, *ended_params_);
  }

  void stop_agent(std::function<void()> done) {
    using Action = rpc::StopStage::Action;
    stopping_ = true;
    if (!agent_) return done();
    agent_->stop({{Action::close_stdin, starting_ ? Duration::zero() : kAgentStopPatience},
                  {Action::terminate, kAgentStopPatience}},
                 std::move(done));
  }

  // The host's handshake never waits for the agent's, so requests may come before that is over. They keep their order.
  void serve(const wire::Envelope& request) override {
    static const std::map<std::string_view, Method> methods{{ora_ipc::kConnect, &Tunnel::connect},
                                                            {ora_ipc::kForward, &Tunnel::forward},
                                                            {ora_ipc::kCancel, &Tunnel::cancel},
                                                            {ora_ipc::kPermission, &Tunnel::permission}};
    const std::string id(request.id.raw());
    if (request.method.equals(ora_ipc::kSubscribe)) return subscribe(id);
    const auto found = methods.find(request.method.string());
    if (found == methods.end()) return respond_error(id, wire::method_not_found(request.method.string()));
    if (!starting_) return dispatch(found->second, id, request.params);
    if (waiting_.size() >= rpc::ConnectionLimits().max_calls) {
      return reply(id, refusal(FailureKind::busy, failure_codes::kBusy, "too many calls wait for the agent to start"));
    }
    waiting_.emplace_back([this, method = found->second, id, kept = std::string(request.params.raw())] {
      dispatch(method, id, JsonView(kept));
    });
  }

  void dispatch(Method method, const std::string& id, JsonView params) {
    // `forward` reports a failed start itself, since a turn must also get its last event.
    if (!start_failure_ || method == &Tunnel::forward) return (this->*method)(id, params);
    reply(id, *start_failure_);
  }

  void connect(const std::string& id, JsonView /*params*/) { client_->connect(reply_to(id)); }

  void forward(const std::string& id, JsonView params) {
    const auto request = dialects::AgentRequest::from_json(params);
    if (!request) return reply(id, request.failure());
    const auto on_event = [this, id, named = request->session_id,
                           session = request->target_session()](const dialects::TurnEvent& event) {
      const auto* const error = std::get_if<dialects::Error>(&event);
      if (error && error->failure.code == kGivenUp) return;
      if (error) advise_on_login(error->failure);
      const auto unsent = notify(ora_ipc::kEvent, ora_ipc::event_params(named, id, event));
      if (!unsent) return;
      // ACP allows larger and deeper messages than ora-ipc does.
      const Failure why{FailureKind::plugin, std::string(failure_codes::kInvalidResult),
                        "an event of the agent's cannot pass the tunnel: " + unsent->message, Outcome::outcome_unknown};
      if (!dialects::ends_turn(event)) return client_->abort_turn(session, why);
      notify(ora_ipc::kEvent, ora_ipc::event_params(named, id, dialects::Error{why}));
    };
    if (!start_failure_) return client_->forward(*request, on_event, reply_to(id));
    if (request->opens_turn()) on_event(dialects::Error{*start_failure_});
    reply(id, *start_failure_);
  }

  void cancel(const std::string& id, JsonView params) {
    const JsonView session = params["agentSessionId"];
    if (!session.is_string()) return reply(id, invalid_request(R"("agentSessionId" must be a string)"));
    if (!params["giveUp"].is_true()) return client_->cancel(session.string(), reply_to(id));
    client_->abort_turn(session.string(),
                        {.code = std::string(kGivenUp), .message = "the host has given up on the turn"});
    respond(id, R"({"cancelled":true})");
  }

  void permission(const std::string& id, JsonView params) {
    const auto [session, permission_id, outcome] = params.pick("agentSessionId", "permissionId", "outcome");
    if (!outcome.is_object()) return reply(id, invalid_request(R"("outcome" must be an object)"));
    client_->answer_permission(session.string(), permission_id.string(), outcome.raw(), reply_to(id));
  }

  void pass_notification_on(std::string_view method, std::string_view params) {
    const std::string wrapped = wire::ObjectWriter().string("method", method).json("params", params).finish();
    if (const auto unsent = notify(ora_ipc::kAgentNotification, wrapped)) {
      process::print_aside(
          fmt::format("[plugboard] skipped the agent's notification {}: {}\n", wire::quote(method), unsent->message));
    }
  }

  // Gives the failure if it was not sent. While the host is behind, the agent is not read, so that it slows down and
  // our queue does not grow.
  std::optional<Failure> notify(std::string_view method, std::string_view params) {
    auto unsent = connection().notify(method, params);
    if (agent_ && !hold_ && is_far_ahead()) {
      hold_ = agent_->hold();
      when_drained([this] { hold_ = nullptr; });
    }
    return unsent;
  }

  ReplyHandler reply_to(const std::string& id) {
    return [this, id](const Result<Reply>& answer) { reply(id, answer); };
  }

  void reply(std::string_view id, const Result<Reply>& answer) {
    if (answer) return respond(id, answer->result);
    advise_on_login(answer.failure());
    respond_error(id, ora_ipc::to_tunnel_error(answer.failure()));
  }

  // The agent's error passes unchanged, and a host quotes our stderr with it. One that subscribes has its own advice.
  void advise_on_login(const Failure& failure) const {
    if (is_subscribed_) return;
    if (const auto advice = client_->login_advice(failure)) process::print_aside("[plugboard] " + *advice + '\n');
  }

  EventLoop& loop_;
  std::shared_ptr<acp::Client> client_;
  std::shared_ptr<rpc::Peer> agent_;
  std::vector<std::function<void()>> waiting_;
  std::optional<Failure> start_failure_;
  std::optional<std::string> ended_params_;  // The params of acp/ended, once the agent has ended.
  process::Hold hold_;
  bool is_subscribed_ = false;
  bool starting_ = true;
  bool stopping_ = false;
};

}  // namespace

int run_agent_bootstrap(const AgentOptions& options) {
  const auto loop = process::make_event_loop();
  return Tunnel(*loop, options).run_until_exit();
}

}  // namespace plugboard::sdk
