#include "plugboard/runtime/generation.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "plugboard/dialects/dialect.hpp"
#include "plugboard/process/paths.hpp"
#include "plugboard/runtime/ids.hpp"

namespace plugboard::runtime {
namespace {

Duration first_set(std::initializer_list<std::optional<Duration>> choices) {
  return **std::ranges::find_if(choices, [](const auto& choice) { return choice.has_value(); });
}

}  // namespace

Generation::Generation(Instance::Services services, std::shared_ptr<const dialects::Manifest> manifest,
                       std::string instance_id)
    : services_(std::move(services)),
      manifest_(std::move(manifest)),
      instance_id_(std::move(instance_id)),
      session_id_(new_id()) {}

std::shared_ptr<Generation> Generation::successor() const {
  auto next = std::make_shared<Generation>(services_, manifest_, instance_id_);
  next->session_id_ = session_id_;
  next->log_ = log_;
  return next;
}

Duration call_timeout_of(const dialects::Manifest& manifest, const HostOptions& options) {
  return first_set({manifest.timeouts.call, options.timeouts.call, manifest.dialect->timeouts.call});
}

Duration Generation::call_timeout() const { return call_timeout_of(*manifest_, *services_.options); }

dialects::DriverContext Generation::driver_context(std::filesystem::path storage) {
  const std::shared_ptr<const HostOptions>& options = services_.options;
  const auto on_notification = [](Generation& self, std::string_view method, std::string_view params) {
    self.publish(Notification{std::string(method), std::string(params)});
  };
  rpc::Peer::Options process{name(), {}, services_.guardian, log_, options->connection};
  if (services_.on_traffic) process.on_traffic = std::bind_front(services_.on_traffic, instance_id_);
  process.on_unfinished_output = options->on_unfinished_output;
  return {
      .loop = services_.loop,
      .manifest = manifest_,
      .process = std::move(process),
      .command =
          [manifest = manifest_, options] {
            return manifest->launch_command(process::inherited_environment(options->inherited_variables));
          },
      .start_deadline = {start_timeout(), "start-timeout"},
      .call_deadline = {call_timeout(), "call-timeout"},
      .stop_patience = first_set({manifest_->timeouts.stop, options->timeouts.stop, manifest_->dialect->timeouts.stop}),
      .session_id = session_id_,
      .storage = std::move(storage),
      .reverse_handlers = {options, &options->reverse_calls},
      .on_notification = while_alive(weak_from_this(), on_notification),
      .on_ended = while_alive(weak_from_this(), &Generation::fail),
      .on_tools_changed = while_alive(weak_from_this(),
                                      [](Generation& self) {
                                        if (self.owner_) self.owner_->on_tools_changed();
                                      }),
      .on_warning = while_alive(weak_from_this(), &Generation::warn)};
}

void Generation::initialize(DoneHandler done) {
  const auto on_initialized = [self = shared_from_this(), done = std::move(done)](std::optional<Failure> failure) {
    self->start_timer_.cancel();
    if (failure) failure = self->explain_start(std::move(*failure));
    done(self->end_start_step(std::move(failure)));
  };
  const std::filesystem::path storage = plugin_data_dir(*services_.options) / process::as_file_name(manifest_->id);
  std::error_code error;
  if (manifest_->dialect->needs_storage_at_start) std::filesystem::create_directories(storage, error);
  driver_ = manifest_->dialect->make_driver(driver_context(storage));
  watch_start();
  if (!error) return driver_->start(on_initialized);
  fail_later(services_.loop, on_initialized,
             refusal(FailureKind::plugin, "storage_unavailable",
                     fmt::format("cannot create {}: {}", storage.string(), error.message())));
}

void Generation::activate(dialects::ActivateReason reason, DoneHandler done) {
  driver_->activate(reason, [self = shared_from_this(), done = std::move(done)](std::optional<Failure> failure) {
    failure = self->end_start_step(std::move(failure));
    if (auto agent = failure ? nullptr : self->driver_->agent()) {
      const auto hold = [weak = self->weak_from_this()] {
        const auto alive = weak.lock();
        return alive ? alive->hold() : nullptr;
      };
      self->sessions_ =
          std::make_shared<AgentSessions>(self->services_.loop, self->services_.options, std::move(agent), hold,
                                          while_alive(self->weak_from_this(), &Generation::publish));
    }
    done(std::move(failure));
  });
}

// A step that has succeeded counts for nothing if the process has ended since.
std::optional<Failure> Generation::end_start_step(std::optional<Failure> failure) {
  if (failure) {
    failure = driver_->with_log(std::move(*failure));
    fail(*failure);
    return failure;
  }
  if (failure_) return failure_->with(Outcome::not_started);
  if (stop_ == Stop::not_asked) return std::nullopt;
  return refusal(FailureKind::wrong_state, failure_codes::kStopping, name() + " is stopping");
}

void Generation::report_to(Owner owner) {
  owner_ = std::move(owner);
  kept_bytes_.set(0);
  for (InstanceEvent& event : std::exchange(kept_events_, {})) owner_->on_event(std::move(event));
  if (dropped_events_ > 0) owner_->on_events_dropped(dropped_events_);
}

void Generation::publish(InstanceEvent event) {
  if (owner_) return owner_->on_event(std::move(event));
  const std::size_t bytes = kept_bytes_.bytes() + sizeof event + payload_bytes(event);
  if (dropped_events_ > 0 || bytes > services_.options->streams.max_bytes || !kept_bytes_.try_set(bytes)) {
    ++dropped_events_;
  } else {
    kept_events_.push_back(std::move(event));
  }
}

void Generation::warn(const std::string& warning) {
  log_->note("[plugboard] " + warning);
  if (!services_.options->log || stop_ == Stop::done) return;
  process::call_guarded(services_.loop, [&] {
    services_.options->log({LogLevel::warning, "warning", log_->redacted(warning), manifest_->id, instance_id_});
  });
}

void Generation::fail(const Failure& why) {
  if (failure_ || stop_ != Stop::not_asked) return;
  failure_ = why;
  failure_->message = log_->redacted(why.message);
  start_timer_.cancel();
  stop(dialects::StopReason::manual_stop, [] {});
  if (owner_) owner_->on_failed(*this);
}

ReplyHandler Generation::track(ReplyHandler on_reply) {
  ++open_calls_;
  return [self = shared_from_this(), on_reply = std::move(on_reply)](Result<Reply>&& reply) {
    process::call_guarded(self->services_.loop, [&] { on_reply(std::move(reply)); });
    self->end_call();
  };
}

void Generation::end_call() {
  --open_calls_;
  if (is_idle() && on_idle_) std::exchange(on_idle_, nullptr)();
}

void Generation::when_idle(std::function<void()> on_idle) {
  if (is_idle()) return on_idle();
  on_idle_ = std::move(on_idle);
}

void Generation::stop(dialects::StopReason reason, std::function<void()> on_stopped) {
  if (stop_ == Stop::done || !driver_) return process::post(services_.loop, std::move(on_stopped));
  on_stopped_.push_back(std::move(on_stopped));
  if (stop_ == Stop::under_way) return;
  stop_ = Stop::under_way;
  start_timer_.cancel();
  const auto finish = [self = shared_from_this()] { self->finish_stop(); };
  if (failure_) return driver_->kill(finish);
  driver_->stop(reason, finish);
}

void Generation::kill_now() {
  const auto self = shared_from_this();
  if (stop_ == Stop::done || !driver_) return;
  stop_ = Stop::under_way;
  start_timer_.cancel();
  driver_->kill_now();
  finish_stop();
}

void Generation::finish_stop() {
  stop_ = Stop::done;
  for (const auto& on_stopped : std::exchange(on_stopped_, {})) process::call_guarded(services_.loop, on_stopped);
}

}  // namespace plugboard::runtime
