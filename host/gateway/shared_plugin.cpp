#include "plugboard/gateway/shared_plugin.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "plugboard/dialects/mcp/dialect.hpp"
#include "plugboard/gateway/client.hpp"
#include "plugboard/runtime/generation.hpp"
#include "plugboard/wire/json_writer.hpp"
#include "plugboard/wire/text.hpp"

namespace plugboard::gateway {
namespace {

constexpr Duration kFirstPause = std::chrono::seconds(1);
constexpr Duration kLongestPause = std::chrono::seconds(30);

}  // namespace

SharedPlugin::SharedPlugin(ContextPtr context, dialects::Manifest manifest, ChangeHandler on_change,
                           std::shared_ptr<Watches> watches)
    : context_(std::move(context)),
      manifest_(std::move(manifest)),
      on_change_(std::move(on_change)),
      naming_(manifest_.id, context_->options),
      watches_(std::move(watches)) {
  if (manifest_.dialect->is_serial)
    queue_ = std::make_shared<CallQueue>(context_->loop(), name(), context_->host_options.connection.max_calls,
                                         call_timeout());
}

std::string SharedPlugin::name() const { return "plugin " + wire::quote(id()); }

bool SharedPlugin::speaks_mcp() const { return manifest_.dialect == &mcp::dialect(); }

Duration SharedPlugin::call_timeout() const { return runtime::call_timeout_of(manifest_, context_->host_options); }

bool SharedPlugin::has_live_instance() const {
  using runtime::State;
  const State state = instance_ ? instance_->state() : State::stopped;
  return state != State::failed && state != State::stopping && state != State::stopped;
}

bool SharedPlugin::is_overdue() const {
  return !waiting_.empty() && (was_slow_to_fail_ || Clock::now() - start_began_ >= context_->options.list_timeout);
}

bool SharedPlugin::check_started() {
  if (is_retired_) return false;
  catch_up();
  if (!waiting_.empty() || !has_live_instance()) return false;
  // A reload has brought a failed instance back.
  if (!events_) follow_events();
  return true;
}

void SharedPlugin::when_started(DoneHandler done) {
  if (check_started()) return done(std::nullopt);
  if (is_retired_) return done(gone());
  if (Clock::now() < next_start_) return done(failure_);
  waiting_.push_back(std::move(done));
  if (waiting_.size() > 1) return;
  start_began_ = Clock::now();
  events_.reset();
  if (!instance_) return start();
  // The two must never share the plugin's files.
  instance_->stop(while_alive(weak_from_this(), &SharedPlugin::start));
}

dialects::Manifest SharedPlugin::manifest_to_start() {
  dialects::Manifest manifest = manifest_;
  if (!speaks_mcp()) return manifest;
  const auto client = context_->sole_client.lock();
  auto settings = manifest.settings_as<mcp::Settings>();
  settings.offered_capabilities = client ? client->offer() : "{}";
  settings.on_question = while_alive(
      weak_from_this(), [](SharedPlugin& self, const dialects::ReverseCall& call, dialects::ReverseResponder respond) {
        self.catch_up();
        self.traffic_.route_question(call, std::move(respond));
      });
  manifest.settings = std::move(settings);
  return manifest;
}

void SharedPlugin::start() {
  context_->host.start(manifest_to_start(), runtime::Activation::at_start,
                       while_alive(weak_from_this(), &SharedPlugin::on_started));
}

void SharedPlugin::on_started(Result<std::shared_ptr<runtime::Instance>> instance) {
  was_slow_to_fail_ = !instance && Clock::now() - start_began_ >= context_->options.list_timeout;
  if (instance) {
    instance_ = std::move(*instance);
    follow_events();
  } else {
    // Whatever became of the handshake, no client's call was sent.
    failure_ = instance.failure().with(Outcome::not_started);
    failure_->rpc.clear();
    pause_ = std::clamp(2 * pause_, kFirstPause, kLongestPause);
    next_start_ = Clock::now() + pause_;
    if (!context_->host.is_shutting_down())
      context_->warn(fmt::format("{} did not start: {}", name(), failure_->message));
  }
  const std::optional<Failure> outcome = instance ? std::nullopt : failure_;
  for (const DoneHandler& done : std::exchange(waiting_, {})) done(outcome);
}

// It lives on until its calls have ended.
void SharedPlugin::retire() {
  is_retired_ = true;
  const auto stop = [self = shared_from_this()](const std::optional<Failure>& /*failed_start*/) {
    self->traffic_.when_idle([self] {
      if (self->instance_) self->instance_->stop([] {});
    });
  };
  if (waiting_.empty()) return stop(std::nullopt);
  waiting_.emplace_back(stop);
}

Failure SharedPlugin::gone() const {
  return refusal(FailureKind::wrong_state, failure_codes::kUnavailable, name() + " is no longer installed");
}

void SharedPlugin::follow_events() {
  events_ = instance_->events();
  catch_up();
  wait_for_events();
}

void SharedPlugin::wait_for_events() {
  if (!events_) return;
  events_->when_ready(while_alive(weak_from_this(), [followed = std::weak_ptr(events_)](SharedPlugin& self) {
    if (followed.expired()) return;
    self.catch_up();
    self.wait_for_events();
  }));
}

void SharedPlugin::catch_up() {
  while (events_) {
    const auto event = events_->next();
    if (!event) break;
    if (const auto* change = std::get_if<runtime::StateChange>(&*event)) on_state(*change);
    if (const auto* notification = std::get_if<runtime::Notification>(&*event)) on_notification(*notification);
  }
  if (!events_ || !events_->finished()) return;
  events_.reset();
  // The stream may have been cut off for want of memory, and changes missed.
  const auto follow_again = [](SharedPlugin& self) {
    if (self.events_ || !self.waiting_.empty() || !self.has_live_instance()) return;
    self.note_missed();
    self.pid_ = 0;
    self.follow_events();
  };
  process::post(context_->loop(), while_alive(weak_from_this(), follow_again));
}

void SharedPlugin::on_state(const runtime::StateChange& change) {
  if (change.state == runtime::State::running && instance_->state() == runtime::State::running) {
    if (pid_ != instance_->pid()) {
      pid_ = instance_->pid();
      on_new_process();
    }
    read_tools();
  }
  if (change.state != runtime::State::running) traffic_.withdraw_questions();
  // To start it again at once would undo the policy that has just given it up.
  if (change.state != runtime::State::failed || change.restarts == 0) return;
  failure_ = refusal(FailureKind::wrong_state, failure_codes::kUnavailable,
                     fmt::format("{} keeps failing, and is not started again for {:g} s; the host's log has the cause",
                                 name(), to_seconds(kLongestPause)));
  next_start_ = Clock::now() + kLongestPause;
}

void SharedPlugin::on_new_process() {
  const std::string terms = instance_->agreed_terms();
  const auto [revision, capabilities] = wire::JsonView(terms).pick("protocolVersion", "capabilities");
  is_modern_ = revision.equals(mcp::revisions::kModern);
  capabilities_ = capabilities.raw();
  failure_.reset();
  pause_ = {};
  next_start_ = {};
  listed.has_read_resources = false;
  watches_->move_to(instance_, is_modern_);
  pass_log_level();
  if (!was_missed_) return;
  if (offers("prompts").present()) on_change_(*this, mcp::kPromptsChanged, "");
  if (offers("resources").present()) on_change_(*this, mcp::kResourcesChanged, "");
}

void SharedPlugin::read_tools() {
  auto catalogue = instance_->tools();
  if (!catalogue) return;
  const bool was_read = std::exchange(has_read_tools_, true);
  const bool has_changed = tools_.update(std::move(*catalogue), naming_, *context_);
  const bool was_missed = std::exchange(was_missed_, false);
  if (was_missed || (was_read && has_changed)) on_change_(*this, mcp::kToolsChanged, "");
}

void SharedPlugin::on_notification(const runtime::Notification& notification) {
  const std::string& method = notification.method;
  const wire::JsonView params(notification.params);
  if (method == runtime::kToolsChanged) return read_tools();
  if (!speaks_mcp()) return;
  if (method == mcp::kLogMessage) return traffic_.route_log(params, is_modern_);
  if (method == mcp::kCancelled) return watches_->renew_later();
  if (method == mcp::kResourceUpdated && params["uri"].is_string()) on_change_(*this, method, params["uri"].string());
  if (method == mcp::kResourcesChanged) listed.has_read_resources = false;
  if (method == mcp::kResourcesChanged || method == mcp::kPromptsChanged) on_change_(*this, method, "");
}

void SharedPlugin::pass_log_level() const {
  const auto client = context_->sole_client.lock();
  if (!client || !client->session.log_level || !has_live_instance() || is_modern_ || !offers("logging").present())
    return;
  const std::string_view level = mcp::kLogLevels.at(*client->session.log_level);
  instance_->invoke(mcp::kSetLevel, wire::ObjectWriter().string("level", level).finish(), ignore_reply);
}

}  // namespace plugboard::gateway
