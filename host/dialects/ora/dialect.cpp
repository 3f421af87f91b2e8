#include "plugboard/dialects/ora/dialect.hpp"

#include <fmt/core.h>

#include "plugboard/dialects/acp/client.hpp"
#include "plugboard/dialects/ora/child_processes.hpp"
#include "plugboard/dialects/ora/inner_acp.hpp"
#include "plugboard/dialects/ora/protocol.hpp"
#include "plugboard/dialects/ora/registration.hpp"
#include "plugboard/dialects/ora/storage.hpp"
#include "plugboard/process/user_folders.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::dialects::ora {
namespace {

using namespace std::chrono_literals;
using wire::JsonView;

constexpr auto kAgentStopTimeout = 2s;
constexpr std::string_view kContractIncomplete = "plugin_contract_incomplete";

class OraDriver final : public Driver {
 public:
  using Driver::Driver;

  void activate(ActivateReason reason, DoneHandler done) override {
    if (!client_) return Driver::activate(reason, std::move(done));
    const auto check = [this](JsonView result) -> std::optional<Failure> {
      const auto finding = check_agent_start_result(result);
      if (!finding) return std::nullopt;
      return bad_handshake(*finding, finding->code == findings::kAcpVersion ? failure_codes::kWrongVersion
                                                                            : failure_codes::kBadHandshake);
    };
    const std::string params = agent_start_params(process::home_folder().value_or(context().storage.string()));
    agent_asked_to_start_ = true;
    connection().call(kAgentStart, params, context().call_deadline,
                      checked(check, [this, done = std::move(done)](const std::optional<Failure>& failure) {
                        if (failure) return done(failure);
                        initialize_agent(done);
                      }));
  }

  [[nodiscard]] bool is_lifecycle_method(std::string_view method) const override {
    return method == kRegister || method == kShutdown || method == kAgentStart || method == kAgentStop ||
           method == kAgentAcp;
  }

  void call_method(std::string_view method, std::string_view params, const std::shared_ptr<CallHandle>& handle,
                   ReplyHandler on_reply) override {
    const bool is_registered = registration_->methods.contains(method);
    if (!is_registered || (settings_.workbench_methods && !settings_.workbench_methods->contains(method))) {
      return refuse(std::move(on_reply),
                    invalid_request(fmt::format("{} has no method {}: it is not in its {}", connection().peer(),
                                                wire::quote(method),
                                                is_registered ? "manifest's [workbench] methods" : "registration")));
    }
    rpc::Deadline deadline = context().call_deadline;
    if (method == kAgentDiscover || method == kAgentListModels) deadline = {2 * deadline.length, "twice call-timeout"};
    connection().call_with({deadline, handle}, method, params, std::move(on_reply));
  }

  std::shared_ptr<Agent> agent() override { return client_; }

  [[nodiscard]] RestartPolicy restart_policy() const override {
    if (!client_) return {.on_next_call = true};
    return {.max_restarts = 3, .window = 60s, .first_delay = 250ms, .max_delay = 30s, .success_resets_delay = true};
  }

  [[nodiscard]] Retry retry_after(const Failure& failure) const override {
    const auto start_error = inner_ ? std::nullopt : JsonView(failure.rpc)["code"].integer();
    if (start_error == kAgentNotInstalled) return Retry::uncounted;
    const bool is_hopeless = start_error == kAgentCannotRun || failure.code == kContractIncomplete ||
                             (!inner_ && failure.code == failure_codes::kWrongVersion);
    return is_hopeless ? Retry::never : Retry::counted;
  }

  [[nodiscard]] std::size_t calls_in_flight() const override {
    return Driver::calls_in_flight() + (inner_ ? inner_->connection().calls_in_flight() : 0);
  }

 private:
  rpc::Connection::Handlers handlers() override {
    const std::weak_ptr self = shared(this);
    return {.on_request = while_alive(self, &OraDriver::on_request),
            .on_notification = while_alive(self, &OraDriver::on_notification),
            .on_closed = while_alive(self, &OraDriver::on_closed)};
  }

  // The plugin speaks first.
  void shake_hands(DoneHandler done) override {
    std::error_code ignored;  // The plugin learns of it when it uses its storage.
    std::filesystem::create_directory(context().storage / "downloads", ignored);
    on_registered_ = std::move(done);
    register_timer_.start(
        context().start_deadline.length, while_alive(std::weak_ptr(shared(this)), [](OraDriver& self) {
          self.connection().close(
              {FailureKind::deadline, std::string(failure_codes::kTimeout),
               fmt::format("{} did not send {} within {:g} s (start-timeout)", self.connection().peer(), kRegister,
                           to_seconds(self.context().start_deadline.length))});
        }));
  }

  void on_register(JsonView params) {
    if (registration_) return drop({findings::kRegisterOnce, "it registered a second time"});
    auto read = Registration::read(params);
    if (const auto* finding = std::get_if<wire::Finding>(&read)) return drop(*finding);
    registration_ = std::get<Registration>(std::move(read));
    register_timer_.cancel();

    const std::string& kind = context().manifest->kind;
    auto broken = registration_->check_contract(kind, settings_.old_names);
    if (broken && !registration_->check_contract(kind, /*accepts_old_names=*/true))
      broken->message += ", or set old_names under [ora] in a plugboard.toml";
    if (registration_->is_agent(kind)) {
      client_ = std::make_shared<acp::Client>(context().loop, context().call_deadline, context().on_notification);
      client_->offer(settings_.offer, {context().process.guardian, context().command});
      children_ = std::make_shared<ChildProcesses>(as_owner());
    }
    const DoneHandler done = std::exchange(on_registered_, nullptr);
    done(broken ? std::optional(bad_handshake(*broken, kContractIncomplete)) : std::nullopt);
  }

  ChildProcesses::Owner as_owner() {
    return {context().loop,
            context().process.guardian,
            context().manifest->folder,
            context().command,
            [this](std::string_view method, std::string_view params) {
              connection().notify(method, params);
              return connection().outbox().queued_bytes();
            },
            [this](std::function<void()> then) { peer().when_drained(std::move(then)); }};
  }

  void initialize_agent(DoneHandler done) {
    rpc::Connection::Handlers wanted = client_->handlers();
    wanted.keep_alive = [weak = weak_from_this()] { return weak.lock(); };
    wanted.on_closed = [outer = std::weak_ptr(shared_connection()),
                        own = std::move(wanted.on_closed)](const Failure& why) {
      own(why);
      while_alive(outer, &rpc::Connection::close)(why);
    };
    wanted.explain = [outer = std::weak_ptr(shared_connection())](Failure failure) {
      const auto alive = outer.lock();
      return alive ? alive->explained(std::move(failure)) : failure;
    };
    inner_ =
        std::make_shared<InnerAcp>(context().loop, shared_connection(), std::move(wanted), context().process.limits);
    client_->attach({inner_, &inner_->connection()});
    client_->initialize({context().start_deadline.length * 3 / 2, "one and a half times start-timeout"},
                        std::move(done));
  }

  void on_notification(const wire::Envelope& notification) {
    const std::string method = notification.method.string();
    if (method == kRegister) return on_register(notification.params);
    if (!registration_) return drop_unregistered(method);
    if (!registration_->emits.contains(method)) {
      return drop({findings::kUndeclaredEmit,
                   fmt::format(R"(it sent the notification {}, which is not in its "emits")", wire::quote(method))});
    }
    if (method != kAgentAcp || !client_) return context().on_notification(method, notification.params.raw());
    if (inner_ && notification.params.is_object()) inner_->connection().receive({notification.params.raw()});
  }

  void on_request(const wire::Envelope& request) {
    const std::string method = request.method.string();
    if (method == kRegister)
      return drop({findings::kRegisterWithId, "its ora/register has an id, but must be a notification"});
    if (!registration_) return drop_unregistered(method);
    if (is_storage_method(method)) {
      return disk_.serve(shared_peer(), request, [folder = context().storage, method](JsonView params) {
        return serve_storage(folder, method, params);
      });
    }
    auto answer = children_ ? children_->serve(method, request.params) : std::nullopt;
    if (!answer) return serve_by_embedder(request);
    responder_for(shared_peer(), request)(std::move(*answer));
  }

  void drop(const wire::Finding& finding) { connection().close(rpc::protocol_failure(connection().peer(), finding)); }

  void drop_unregistered(const std::string& method) {
    drop({findings::kRegisterFirst, fmt::format("it sent {} before {}", wire::quote(method), kRegister)});
  }

  void on_closed(const Failure& why) {
    register_timer_.cancel();
    children_.reset();
    if (inner_) inner_->connection().close(why);
    if (on_registered_) std::exchange(on_registered_, nullptr)(why.with(Outcome::not_started));
  }

  void stop_politely(StopReason /*reason*/, std::function<void()> on_stopped) override {
    if (!agent_asked_to_start_) return shut_down(std::move(on_stopped));
    const rpc::Deadline deadline{std::min<Duration>(kAgentStopTimeout, context().stop_patience), "stop-timeout"};
    connection().call_with({.deadline = deadline, .is_control = true}, kAgentStop, "{}",
                           [self = shared(this), on_stopped = std::move(on_stopped)](const Result<Reply>&) {
                             self->shut_down(on_stopped);
                           });
  }

  // As under Ora, stdin stays open and no SIGTERM comes.
  void shut_down(std::function<void()> on_stopped) {
    connection().notify(kShutdown, "");
    peer().stop({{rpc::StopStage::Action::wait, context().stop_patience}}, std::move(on_stopped));
  }

  Settings settings_ = context().manifest->settings_as<Settings>();
  DoneHandler on_registered_;
  process::Timer register_timer_{context().loop};
  std::optional<Registration> registration_;
  DiskQueue disk_{context().loop};
  // These three only for an agent, the last once it has started.
  std::shared_ptr<acp::Client> client_;
  std::shared_ptr<ChildProcesses> children_;
  std::shared_ptr<InnerAcp> inner_;
  bool agent_asked_to_start_ = false;
};

bool recognises(const Opening& opening) { return opening.from_host.empty() && opening.from_plugin.starts_with('\0'); }

}  // namespace

const Dialect& dialect() {
  static const Dialect ora{.name = "ora",
                           .protocol = host_protocol(),
                           .default_kind = "plugin",
                           .timeouts = {.start = 10s, .call = 30s, .stop = 5s},
                           .make_driver = make_driver<OraDriver>,
                           .manifest_file = "orax.toml",
                           .read_manifest = read_orax_toml,
                           .read_settings = read_settings,
                           .read_installed = read_installed,
                           .played_protocol = plugin_protocol(),
                           .agent_place = Dialect::AgentPlace::behind_plugin,
                           .recognises = recognises};
  return ora;
}

}  // namespace plugboard::dialects::ora
