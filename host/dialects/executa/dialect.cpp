#include "plugboard/dialects/executa/dialect.hpp"

#include "plugboard/dialects/executa/protocol.hpp"
#include "plugboard/dialects/executa/storage.hpp"
#include "plugboard/dialects/executa/tool_driver.hpp"

namespace plugboard::dialects::executa {
namespace {

using namespace std::chrono_literals;

// One long-lived process, as under the official host.
class ExecutaDriver final : public ToolDriver {
 public:
  using ToolDriver::ToolDriver;

  [[nodiscard]] RestartPolicy restart_policy() const override {
    return {.max_restarts = 3, .window = 10min, .first_delay = 1s};
  }
  // A slow call is no crash.
  [[nodiscard]] Retry retry_after(const Failure& /*failure*/) const override {
    return terminated_ ? Retry::uncounted : Retry::counted;
  }

 private:
  rpc::Connection::Handlers handlers() override {
    rpc::Connection::Handlers all = ToolDriver::handlers();
    all.on_request = while_alive(std::weak_ptr(shared(this)), &ExecutaDriver::on_request);
    return all;
  }

  // Whatever goes wrong with `initialize`, the plugin may still be a sound one of v1, which has no such method.
  // Silence may be that, or a slow start. So it only sets off `describe`, whose deadline then ends the wait for both.
  void shake_hands(DoneHandler done) override {
    on_described_ = std::move(done);
    initialize_call_ = connection().call(
        kInitialize, initialize_params(context().reverse_handlers->contains("sampling/createMessage")), std::nullopt,
        [self = shared(this)](const Result<Reply>& reply) {
          self->is_v2_ = reply && wire::JsonView(reply->result)["protocolVersion"].equals(kProtocolVersion);
          self->answered_initialize_ = reply || reply.failure().outcome == Outcome::completed;
          self->describe_once();
        });
    silence_timer_.start(settings().initialize_timeout,
                         while_alive(std::weak_ptr(shared(this)), &ExecutaDriver::on_silence));
  }

  void on_silence() {
    // There is no room for a second call.
    if (initialize_call_ && context().process.limits.max_calls == 1) connection().abandon(*initialize_call_, {});
    describe_once();
  }

  void describe_once() {
    if (!on_described_) return;
    silence_timer_.cancel();
    describe([self = shared(this), done = std::exchange(on_described_, nullptr)](std::optional<Failure> failure) {
      // A plugin that serves requests on threads may answer the two in either order.
      if (self->initialize_call_) self->connection().limit(*self->initialize_call_, {1s, "initialize_timeout"});
      if (failure && failure->exit && failure->exit->code == 0 && self->answered_initialize_) {
        failure->message += ". If it serves one request in each process, set one_shot in its manifest";
      }
      done(std::move(failure));
    });
  }

  void send(std::string_view method, std::string_view params, rpc::Deadline deadline, ReplyHandler on_reply) override {
    send_with({deadline}, method, params, std::move(on_reply));
  }

  void send_with(const rpc::CallOptions& options, std::string_view method, std::string_view params,
                 ReplyHandler on_reply) override {
    connection().call_with(
        options, method, params,
        [self = shared(this), is_tool = method == kInvoke, on_reply = std::move(on_reply)](Result<Reply> reply) {
          if (is_tool && !reply && reply.failure().kind == FailureKind::deadline)
            self->terminate_after(reply.failure());
          on_reply(std::move(reply));
        });
  }

  // The dialect has no other way to stop a tool that has run out of time.
  void terminate_after(const Failure& timeout) {
    terminated_ = true;
    // The other calls get this, and must not take it for their own timeout.
    const std::string why =
        context().process.name + " was terminated, since one of its calls had run out of time; " + timeout.message;
    peer().terminate({FailureKind::plugin, std::string(failure_codes::kEnded), why, timeout.outcome},
                     context().stop_patience);
  }

  void on_request(const wire::Envelope& request) {
    const std::string method = request.method.string();
    if (is_v2_ && is_storage_method(method)) {
      return disk_.serve(shared_peer(), request, [folder = context().storage, method](wire::JsonView params) {
        return serve_storage(folder, method, params);
      });
    }
    if (is_v2_ && pass_to_embedder(request)) return;
    const ReverseResponder respond = responder_for(shared_peer(), request);
    respond(refusal_of(method, is_v2_));
  }

  DiskQueue disk_{context().loop, context().on_warning};
  DoneHandler on_described_;  // Until `describe` is sent.
  std::optional<rpc::Connection::CallId> initialize_call_;
  process::Timer silence_timer_{context().loop};
  bool answered_initialize_ = false;
  bool is_v2_ = false;
  bool terminated_ = false;
};

std::shared_ptr<Driver> make_executa_driver(DriverContext context) {
  if (context.manifest->settings_as<Settings>().one_shot) return make_one_shot_driver(std::move(context));
  return make_driver<ExecutaDriver>(std::move(context));
}

}  // namespace

const Dialect& dialect() {
  static const Dialect executa{.name = "executa",
                               .protocol = protocol(),
                               .default_kind = "tools",
                               .timeouts = {.start = 5s, .call = 60s, .stop = 5s},
                               .make_driver = make_executa_driver,
                               .manifest_file = "executa.json",
                               .read_manifest = read_executa_json,
                               .read_settings = read_settings,
                               .prepare_environment = prepare_environment,
                               .read_bare_folder = read_bare_folder,
                               .tool_call = ToolCallForm{kInvoke, "tool"},
                               .needs_storage_at_start = false};
  return executa;
}

}  // namespace plugboard::dialects::executa
