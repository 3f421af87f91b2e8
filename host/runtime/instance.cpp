#include "plugboard/runtime/instance.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "plugboard/dialects/dialect.hpp"
#include "plugboard/runtime/ids.hpp"

namespace plugboard::runtime {
namespace {

// A process that has been replaced is looked at this often. Its calls end in too many places to be told of each.
constexpr auto kIdleCheck = std::chrono::milliseconds(10);

Duration first_set(std::initializer_list<std::optional<Duration>> choices) {
  return **std::ranges::find_if(choices, [](const auto& choice) { return choice.has_value(); });
}

process::Hold hold_output(const std::shared_ptr<dialects::Driver>& driver) { return driver ? driver->hold() : nullptr; }

}  // namespace

Instance::Instance(Services services, dialects::Manifest manifest)
    : services_(std::move(services)),
      id_(new_id()),
      life_(std::make_shared<Life>(Life{std::make_shared<const dialects::Manifest>(std::move(manifest)), new_id(),
                                        std::make_shared<process::LogRing>()})),
      lifecycle_timer_(services_.loop),
      events_(
          services_.loop, services_.options->streams,
          [current = current_life_] { return current->expired() ? nullptr : hold_output(current->lock()->driver); }),
      waiting_timer_(services_.loop) {}

void Instance::Life::publish(InstanceEvent event) const {
  if (const auto instance = audience.lock()) instance->events_.publish(std::move(event));
}

std::string Instance::name() const { return "plugin " + wire::quote(manifest().id); }

bool Instance::is_ending() const {
  return state_ == State::stopping || state_ == State::stopped || state_ == State::failed;
}

int Instance::pid() const {
  return life_->driver && !life_->failed && state_ != State::stopped ? life_->driver->pid() : 0;
}

Duration Instance::call_timeout() const {
  return first_set({manifest().timeouts.call, services_.options->timeouts.call, manifest().dialect->timeouts.call});
}

dialects::DriverContext Instance::driver_context(std::filesystem::path storage) const {
  const std::shared_ptr<const HostOptions>& options = services_.options;
  const dialects::Timeouts& own = manifest().timeouts;
  const dialects::Timeouts& host = options->timeouts;
  const dialects::Timeouts& usual = manifest().dialect->timeouts;
  const auto on_notification = [](Life& life, std::string_view method, std::string_view params) {
    life.publish(Notification{std::string(method), std::string(params)});
  };
  const auto on_ended = [weak = std::weak_ptr(life_)](const Failure& why) {
    if (const auto life = weak.lock()) while_alive(life->owner, &Instance::fail)(life, why);
  };
  return {.loop = services_.loop,
          .manifest = life_->manifest,
          .process = {.name = name(), .guardian = services_.guardian, .log = life_->log, .limits = options->connection},
          .command =
              [manifest = life_->manifest, options] {
                return manifest->launch_command(process::inherited_environment(options->inherited_variables));
              },
          .start_deadline = {start_timeout(), "start-timeout"},
          .call_deadline = {call_timeout(), "call-timeout"},
          .stop_patience = first_set({own.stop, host.stop, usual.stop}),
          .session_id = life_->session_id,
          .storage = std::move(storage),
          .reverse_handlers = {options, &options->reverse_calls},
          .on_notification = while_alive(std::weak_ptr(life_), on_notification),
          .on_ended = on_ended};
}

void Instance::initialize(DoneHandler done) {
  life_->owner = life_->audience = weak_from_this();
  const auto on_initialized = [self = shared_from_this(), life = life_,
                               done = std::move(done)](std::optional<Failure> failure) {
    if (life == self->life_) self->start_timer_.cancel();
    if (failure) failure = life->explain_start(std::move(*failure));
    if (failure) self->fail(life, *failure);
    if (life == self->life_ && !life->failed) self->has_agent_ = life->driver->agent() != nullptr;
    if (self->state_ == State::starting) self->set_state(State::initialized);
    if (!failure && (life != self->life_ || life->failed || self->is_ending())) failure = self->unavailable();
    done(std::move(failure));
  };
  const std::filesystem::path storage = services_.options->data_dir / "plugin-data" / manifest().id;
  std::error_code error;
  std::filesystem::create_directories(storage, error);
  life_->driver = manifest().dialect->make_driver(driver_context(storage));
  watch_start();
  if (!error) return life_->driver->start(on_initialized);
  fail_later(services_.loop, on_initialized,
             refusal(FailureKind::plugin, "storage_unavailable",
                     fmt::format("cannot create {}: {}", storage.string(), error.message())));
}

void Instance::begin_activation(dialects::ActivateReason reason) {
  life_->driver->activate(reason, [self = shared_from_this(), life = life_](const std::optional<Failure>& failure) {
    if (failure) return self->fail(life, *failure);
    if (life != self->life_ || life->failed || self->is_ending()) return;
    if (auto agent = life->driver->agent()) {
      const auto publish = while_alive(std::weak_ptr(life), &Life::publish);
      life->sessions = std::make_shared<AgentSessions>(
          self->services_.loop, self->services_.options, std::move(agent),
          [driver = std::weak_ptr(life->driver)] { return hold_output(driver.lock()); }, publish);
    }
    self->become_running();
  });
}

void Instance::become_running() {
  failure_.reset();
  schedule_.after_success();
  waiting_timer_.cancel();
  set_state(State::running);
  for (const Waiter& waiter : std::exchange(waiting_, {})) waiter.proceed(std::nullopt);
}

void Instance::fail(const std::shared_ptr<Life>& life, const Failure& why) {
  if (life != life_ || is_ending() || std::exchange(life->failed, true)) return;
  failure_is_news_ = state_ == State::running && !why.outcome && life->driver->calls_in_flight() == 0;
  failure_ = why;
  failure_->message = life->log->redacted(why.message);
  failure_->outcome.reset();
  refuse_waiting(failure_->with(Outcome::not_started));
  // The handler keeps the instance, and so the process, until that is reaped.
  life->driver->kill([self = shared_from_this(), life] {});

  if (restart_policy_ && restart_policy_->on_next_call) return set_state(State::idle);
  const auto delay = restart_policy_
                         ? schedule_.after_failure(*restart_policy_, life->driver->retry_after(why), Clock::now())
                         : std::nullopt;
  delay ? restart_after(*delay) : set_state(State::failed);
}

void Instance::adopt_restart_policy() {
  restart_policy_ = manifest().restart.value_or(life_->driver->restart_policy());
}

void Instance::restart_after(Duration delay) {
  ++restarts_;
  set_state(State::restarting);
  // A replacement starts only once the old process has been reaped, so the two never share the plugin's files.
  lifecycle_timer_.start(delay, [this] {
    life_->driver->kill([self = shared_from_this(), life = life_] {
      if (life == self->life_ && self->state_ == State::restarting) self->restart();
    });
  });
}

void Instance::restart() {
  *current_life_ = life_ = std::make_shared<Life>(Life{life_->manifest, life_->session_id, life_->log});
  initialize([self = shared_from_this()](const std::optional<Failure>& failure) {
    if (!failure) self->begin_activation(dialects::ActivateReason::manual_start);
  });
}

void Instance::take_over(Instance& candidate) {
  std::swap(life_, candidate.life_);
  *current_life_ = life_;
  life_->owner = life_->audience = weak_from_this();
  candidate.life_->owner = candidate.weak_from_this();
  std::erase_if(replaced_, [](const auto& old) { return old.expired(); });
  replaced_.push_back(candidate.weak_from_this());
  candidate.stop_when_idle();

  has_agent_ = candidate.has_agent_;
  adopt_restart_policy();
  schedule_ = {};
  lifecycle_timer_.cancel();
  events_.resume();
  failure_.reset();
  set_state(State::reloaded);
  become_running();
}

void Instance::stop_when_idle() {
  if (!life_->failed && life_->driver->calls_in_flight() > 0) {
    return lifecycle_timer_.start(kIdleCheck, while_alive(weak_from_this(), &Instance::stop_when_idle));
  }
  stop([] {});
}

void Instance::stop(std::function<void()> on_stopped, dialects::StopReason reason) {
  if (state_ == State::stopped) return process::post(services_.loop, std::move(on_stopped));
  on_stopped_.push_back(std::move(on_stopped));
  if (state_ == State::stopping) return;
  lifecycle_timer_.cancel();
  set_state(State::stopping);
  refuse_waiting(unavailable());
  std::erase_if(replaced_, [](const auto& old) { return old.expired(); });
  const auto finish = after_calls(replaced_.size() + 1, [self = shared_from_this()] { self->finish_stop(); });
  for (const auto& old : replaced_) old.lock()->stop(finish, reason);
  life_->failed ? life_->driver->kill(finish) : life_->driver->stop(reason, finish);
}

void Instance::kill_now() {
  if (state_ == State::stopped) return;
  const auto self = shared_from_this();
  lifecycle_timer_.cancel();
  set_state(State::stopping);
  life_->driver->kill_now();
  for (const Waiter& waiter : std::exchange(waiting_, {})) waiter.proceed(unavailable());
  finish_stop();
}

void Instance::finish_stop() {
  if (state_ != State::stopped) set_state(State::stopped);
  for (const auto& on_stopped : std::exchange(on_stopped_, {})) on_stopped();
}

void Instance::set_state(State state) {
  state_ = state;
  if (state != State::starting && state != State::restarting) start_timer_.cancel();
  events_.publish(current_state());
  if (state == State::stopped || state == State::failed) events_.end();
  services_.on_state_change(*this);
}

}  // namespace plugboard::runtime
