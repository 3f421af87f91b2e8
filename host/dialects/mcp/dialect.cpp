#include "plugboard/dialects/mcp/dialect.hpp"

#include <fmt/core.h>

#include "plugboard/dialects/driver.hpp"
#include "plugboard/dialects/mcp/server_tools.hpp"
#include "plugboard/dialects/mcp/subscription.hpp"

namespace plugboard::dialects::mcp {
namespace {

using namespace std::chrono_literals;
using wire::JsonView;

class McpDriver final : public Driver {
 public:
  using Driver::Driver;

  [[nodiscard]] bool is_lifecycle_method(std::string_view method) const override {
    return method == kInitialize || method == kInitialized;
  }

  void call_method(std::string_view method, std::string_view params, const std::shared_ptr<CallHandle>& handle,
                   ReplyHandler on_reply) override {
    if (const auto finding = params.empty() ? std::nullopt : wire::scan(params))
      return refuse(std::move(on_reply), invalid_request("params: " + finding->message));
    const JsonView given(params);
    if (given.has_value() && !given.is_object())
      return refuse(std::move(on_reply), invalid_request(must_be("params", "an object", given)));
    const wire::JsonMembers members(given.is_object() ? given : JsonView());
    if (method == kCallTool && !settings_.allows(members["name"].string()))
      return refuse(std::move(on_reply), tools_->unavailable(members["name"].string()));
    requests_->send(method, members, {context().call_deadline, handle}, std::move(on_reply));
  }

  Tools* tools() override { return tools_.get(); }

  [[nodiscard]] std::string agreed_terms() const override {
    if (!requests_) return "";
    const Agreement& agreed = requests_->agreement();
    return wire::ObjectWriter()
        .string("protocolVersion", agreed.revision)
        .json("capabilities", agreed.server_capabilities)
        .finish();
  }

  [[nodiscard]] RestartPolicy restart_policy() const override {
    return {.max_restarts = 5, .window = 1min, .first_delay = 100ms, .success_resets_delay = true};
  }
  [[nodiscard]] std::size_t calls_in_flight() const override {
    const std::size_t all = Driver::calls_in_flight();
    // The subscription is an open request on the connection, but no caller's.
    const bool is_listening = subscription_ && subscription_->is_open();
    return all > 0 && is_listening ? all - 1 : all;
  }

  void stop(StopReason reason, std::function<void()> on_stopped) override {
    is_ending_ = true;
    if (subscription_) subscription_->close();
    Driver::stop(reason, std::move(on_stopped));
  }
  void kill(std::function<void()> on_stopped) override {
    is_ending_ = true;
    Driver::kill(std::move(on_stopped));
  }
  void kill_now() override {
    is_ending_ = true;
    Driver::kill_now();
  }

 private:
  [[nodiscard]] std::weak_ptr<McpDriver> weak() { return shared(this); }

  [[nodiscard]] bool may_start_again() const override {
    return !is_ending_ && negotiation_ && negotiation_->suspects_probe();
  }

  rpc::Connection::Handlers handlers() override {
    return {.on_request = while_alive(weak(), &McpDriver::on_request),
            .on_notification = while_alive(weak(), &McpDriver::on_notification),
            .on_closed = while_alive(weak(), [](McpDriver& self, const Failure& why) {
              if (!self.requests_) return;
              self.requests_->on_closed(why);
              self.list_->on_closed();
            })};
  }

  void shake_hands(DoneHandler done) override {
    const std::string offer =
        settings_.on_question ? settings_.offered_capabilities : client_capabilities(*context().reverse_handlers);
    Negotiation::Options options{offer, settings_.revision, settings_.probe_timeout, context().start_deadline};
    negotiation_ =
        std::make_shared<Negotiation>(shared_connection(), std::move(options),
                                      [self = shared(this), done = std::move(done)](Result<Agreement> agreement) {
                                        if (agreement) return self->open(std::move(*agreement), done);
                                        self->on_negotiation_failed(agreement.failure(), done);
                                      });
    negotiation_->start();
  }

  // Some legacy servers exit on a request that comes before `initialize`, or refuse all that follows it.
  void on_negotiation_failed(Failure failure, const DoneHandler& done) {
    const bool was_silent = failure.kind == FailureKind::deadline && failure.log_lines.empty();
    if (may_start_again() && was_silent && !context().manifest->is_listed) {
      failure.message += fmt::format(R"(; if it hangs on {}, set revision = "{}" under [mcp] in its plugboard.toml)",
                                     kDiscover, revisions::kLastLegacy);
    }
    if (!may_start_again() || (!connection().closed() && failure.rpc.empty())) {
      negotiation_.reset();
      return done(std::move(failure));
    }
    Driver::kill([self = shared(this), failure, done] {
      self->negotiation_.reset();
      if (self->is_ending_) return done(failure);
      self->context().process.log->note(fmt::format("[plugboard] starting it again, without {}", kDiscover));
      self->settings_.revision = revisions::kLastLegacy;
      self->start(done);
    });
  }

  void open(Agreement agreement, const DoneHandler& done) {
    negotiation_.reset();
    const bool has_tools = agreement.offers("tools").is_object();
    requests_ = std::make_shared<Requests>(shared_connection(), std::move(agreement), context().manifest->id,
                                           context().reverse_handlers);
    list_ = std::make_shared<ToolList>(requests_, settings_, context().start_deadline,
                                       ToolList::Owner{context().on_tools_changed, warn_});
    tools_->attach(requests_, list_);
    subscription_ = std::make_shared<Subscription>(
        requests_, Subscription::Owner{while_alive(weak(), &McpDriver::on_tools_changed), warn_});
    subscription_->open();
    if (!has_tools) return done(std::nullopt);
    list_->read_first(done);
  }

  void on_tools_changed() {
    if (requests_ && requests_->agreement().offers("tools").is_object()) list_->mark_stale();
  }

  void on_notification(const wire::Envelope& notification) {
    const std::string method = notification.method.string();
    if (method == kToolsChanged && subscription_ && !subscription_->is_of_another(notification.params))
      on_tools_changed();
    if (method == kCancelled && subscription_) subscription_->on_cancelled(notification.params);
    if (method != kAcknowledged) context().on_notification(method, notification.params.raw());
    if (method == kProgress && requests_) requests_->on_progress(notification.params);
  }

  void on_request(const wire::Envelope& request) {
    if (requests_ && requests_->agreement().is_modern()) {
      return context().process.log->note(fmt::format("[plugboard] skipped the request {}: in {} a server sends none",
                                                     describe(request.method), revisions::kModern));
    }
    if (request.method.equals(kPing)) return connection().respond(request.id.raw(), "{}");
    if (!settings_.on_question) return serve_by_embedder(request);
    settings_.on_question({context().manifest->id, request.method.string(), std::string(request.params.raw())},
                          responder_for(shared_peer(), request));
  }

  Settings settings_ = context().manifest->settings_as<Settings>();
  std::function<void(const std::string&)> warn_ =
      context().on_warning ? context().on_warning : [](const std::string& /*warning*/) {};
  std::shared_ptr<Negotiation> negotiation_;  // Until it is over.
  std::shared_ptr<Requests> requests_;
  std::shared_ptr<ToolList> list_;
  std::shared_ptr<ServerTools> tools_ = std::make_shared<ServerTools>(
      ServerTools::Options{context().call_deadline, context().process.limits.max_calls, warn_, settings_});
  std::shared_ptr<Subscription> subscription_;
  bool is_ending_ = false;
};

// ACP's version is a number, and WebCodex's has its name in it.
bool recognises(const Opening& opening) {
  const auto [version, meta] = opening.first_line["params"].pick("protocolVersion", "_meta");
  return version.string().starts_with("20") || meta[meta::kVersion].present();
}

}  // namespace

const Dialect& dialect() {
  static const Dialect mcp{.name = "mcp",
                           .protocol = client_protocol(),
                           .default_kind = "tools",
                           .timeouts = {.start = 30s, .call = 60s, .stop = 2s},
                           .make_driver = make_driver<McpDriver>,
                           .read_settings = read_settings,
                           .played_protocol = server_protocol(),
                           .tool_call = ToolCallForm{kCallTool, "name"},
                           .recognises = recognises,
                           .tells_of_cancel = true,
                           .needs_storage_at_start = false};
  return mcp;
}

}  // namespace plugboard::dialects::mcp
