#include "plugboard/dialects/ora_ipc/dialect.hpp"

#include "plugboard/dialects/driver.hpp"
#include "plugboard/dialects/ora_ipc/agent_proxy.hpp"
#include "plugboard/dialects/ora_ipc/lifecycle.hpp"
#include "plugboard/dialects/ora_ipc/protocol.hpp"
#include "plugboard/dialects/ora_ipc/tunnel_messages.hpp"

namespace plugboard::dialects::ora_ipc {
namespace {

using namespace std::chrono_literals;
using wire::JsonView;

class OraIpcDriver final : public Driver {
 public:
  using Driver::Driver;

  void activate(ActivateReason reason, DoneHandler done) override {
    activated_ = true;
    const auto check = [this](JsonView result) -> std::optional<Failure> {
      if (const auto finding = check_activate_result(result)) return bad_handshake(*finding);
      return std::nullopt;
    };
    connection().call(
        kActivate,
        reason_params(reason == ActivateReason::manual_start ? reasons::kManualStart : reasons::kLazyInvocation),
        context().start_deadline, checked(check, std::move(done)));
  }

  [[nodiscard]] bool is_lifecycle_method(std::string_view method) const override {
    return method == kInitialize || method == kActivate || method == kDeactivate || method == kExit;
  }

  // Whether a plugin has an agent shows only in its answers: a manifest's kind is not reliable.
  std::shared_ptr<Agent> agent() override { return agent_; }

  [[nodiscard]] bool opens_turn(std::string_view method, std::string_view params) const override {
    if (method != kForward) return false;
    const auto request = AgentRequest::from_json(wire::view_if_valid(params));
    return request && request->opens_turn();
  }

  // The agent's methods go through the owner of its turns, however they are called.
  void call_method(std::string_view method, std::string_view params, const std::shared_ptr<CallHandle>& handle,
                   ReplyHandler on_reply) override {
    if (method == kForward) {
      auto request = AgentRequest::from_json(wire::view_if_valid(params));
      if (!request) return refuse(std::move(on_reply), request.failure());
      agent_->submit(
          std::move(*request),
          {.on_reply = std::move(on_reply), .handle = handle, .publishes_events = true, .keeps_notifications = true});
      return;
    }
    if (method == kCancel) {
      const JsonView session = wire::view_if_valid(params)["agentSessionId"];
      if (session.is_string()) return agent_->cancel(session.string(), std::move(on_reply));
    }
    if (method == kPermission) {
      const auto [session, id, outcome] = wire::view_if_valid(params).pick("agentSessionId", "permissionId", "outcome");
      const auto own_id = agent_->find_permission(session.string(), id.string());
      if (own_id) return agent_->answer_permission(session.string(), *own_id, outcome.raw(), std::move(on_reply));
    }
    connection().call_with({.deadline = context().call_deadline, .handle = handle, .is_control = method == kPermission},
                           method, params, std::move(on_reply));
  }

 private:
  rpc::Connection::Handlers handlers() override {
    rpc::Connection::Handlers all = Driver::handlers();
    all.on_notification = while_alive(std::weak_ptr(shared(this)), &OraIpcDriver::on_notification);
    return all;
  }

  void shake_hands(DoneHandler done) override {
    agent_ = std::make_shared<AgentProxy>(shared_connection(), context().call_deadline);
    agent_->expect_introduction();
    const std::string params = initialize_params(*context().manifest, context().session_id, context().storage);
    const auto check = [this, params](JsonView result) -> std::optional<Failure> {
      const auto wrong = check_initialize_result(result, JsonView(params));
      if (wrong.empty()) return std::nullopt;
      return bad_handshake(wrong.front(), wrong.front().code == findings::kWireVersion ? failure_codes::kWrongVersion
                                                                                       : failure_codes::kBadHandshake);
    };
    connection().call(kInitialize, params, context().start_deadline, checked(check, std::move(done)));
  }

  void on_notification(const wire::Envelope& notification) {
    if (agent_->deliver(notification)) return;
    if (notification.method.equals(kAgentNotification)) {
      const auto [method, params] = notification.params.pick("method", "params");
      if (method.is_string()) return context().on_notification(method.string(), params.raw());
    }
    context().on_notification(notification.method.string(), notification.params.raw());
  }

  void stop_politely(StopReason reason, std::function<void()> on_stopped) override {
    if (!activated_) return ask_to_exit(std::move(on_stopped));
    connection().call_with({.deadline = rpc::Deadline{context().stop_patience, "stop-timeout"}, .is_control = true},
                           kDeactivate,
                           reason_params(reason == StopReason::shutdown ? reasons::kShutdown : reasons::kManualStop),
                           [self = shared(this), on_stopped = std::move(on_stopped)](const Result<Reply>&) {
                             self->ask_to_exit(on_stopped);
                           });
  }

  void ask_to_exit(std::function<void()> on_stopped) {
    using Action = rpc::StopStage::Action;
    const Duration patience = context().stop_patience;
    connection().notify(kExit, "");
    // Plugins on Ora's SDK ignore $/exit until they have been activated, so waiting for those would be in vain.
    peer().stop({{Action::wait, activated_ ? patience : Duration::zero()},
                 {Action::close_stdin, patience},
                 {Action::terminate, patience}},
                std::move(on_stopped));
  }

  std::shared_ptr<AgentProxy> agent_;
  bool activated_ = false;
};

bool recognises(const Opening& opening) { return opening.from_host.starts_with('\0'); }

}  // namespace

const Dialect& dialect() {
  static const Dialect ora_ipc{.name = "ora-ipc",
                               .protocol = host_protocol(),
                               .default_kind = "workbench",
                               .timeouts = {.start = 10s, .call = 30s, .stop = 1500ms},
                               .make_driver = make_driver<OraIpcDriver>,
                               .manifest_file = "package.json",
                               .read_manifest = read_package_json,
                               .played_protocol = plugin_protocol(),
                               .agent_place = Dialect::AgentPlace::behind_plugin,
                               .recognises = recognises};
  return ora_ipc;
}

}  // namespace plugboard::dialects::ora_ipc
