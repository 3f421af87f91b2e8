#include "plugboard/runtime/instance.hpp"

#include "plugboard/runtime/generation.hpp"
#include "plugboard/runtime/ids.hpp"
#include "plugboard/runtime/turn_archive.hpp"

namespace plugboard::runtime {

using dialects::StopReason;

Instance::Instance(Services services, dialects::Manifest manifest)
    : services_(std::move(services)),
      id_(new_id()),
      current_(std::make_shared<Generation>(services_, std::make_shared<const dialects::Manifest>(std::move(manifest)),
                                            id_)),
      restart_timer_(services_.loop),
      events_(services_.loop, services_.options->streams, [this] { return hold_output(); }),
      waiting_timer_(services_.loop) {
  if (!services_.turns) services_.turns = std::make_shared<TurnArchive>(services_.loop, *services_.options);
}

const std::string& Instance::session_id() const { return current_->session_id(); }

const dialects::Manifest& Instance::manifest() const { return current_->manifest(); }

std::vector<std::string> Instance::logs() const { return current_->log().last_lines(); }

int Instance::pid() const {
  const bool has_process = current_->driver() && !current_->failure() && state_ != State::stopped;
  return has_process ? current_->driver()->pid() : 0;
}

std::string Instance::agreed_terms() const { return current_->driver() ? current_->driver()->agreed_terms() : ""; }

bool Instance::is_ending() const {
  return state_ == State::stopping || state_ == State::stopped || state_ == State::failed;
}

process::Hold Instance::hold_output() const {
  std::vector holds{current_->hold()};
  for (const auto& old : replaced_) holds.push_back(old->hold());
  return std::make_shared<std::vector<process::Hold>>(std::move(holds));
}

void Instance::listen_to_current() {
  const std::weak_ptr self = weak_from_this();
  current_->report_to(
      {while_alive(self, [](Instance& it, InstanceEvent event) { it.events_.publish(std::move(event)); }),
       while_alive(self, [](Instance& it, std::uint64_t count) { it.events_.note_dropped(count); }),
       while_alive(self, &Instance::publish_if_tools_changed), while_alive(self, &Instance::on_failed)});
}

void Instance::initialize(DoneHandler done) {
  listen_to_current();
  current_->initialize(
      [self = shared_from_this(), generation = current_, done = std::move(done)](std::optional<Failure> failure) {
        if (!failure) self->has_agent_ = generation->driver()->agent() != nullptr;
        if (!failure && self->state_ == State::starting) self->set_state(State::initialized);
        done(std::move(failure));
      });
}

void Instance::begin_activation(dialects::ActivateReason reason) {
  // One that has been replaced meanwhile is being stopped, and so does not succeed.
  current_->activate(reason, while_alive(weak_from_this(), [](Instance& self, const std::optional<Failure>& failure) {
                       if (!failure) self.become_running();
                     }));
}

void Instance::become_running() {
  failure_.reset();
  schedule_.after_success();
  waiting_timer_.cancel();
  set_state(State::running);
  publish_if_tools_changed();
  for (Waiter& waiter : std::exchange(waiting_, {})) {
    // From here on its plugin's queue counts it.
    waiter.memory.set(0);
    process::call_guarded(services_.loop, [&] { std::exchange(waiter.proceed, nullptr)(std::nullopt); });
  }
}

void Instance::publish_if_tools_changed() {
  if (!has_tools() || state_ != State::running) return;
  const std::size_t hash = std::hash<std::string>()(current_->driver()->tools()->catalogue());
  const auto before = std::exchange(tools_hash_, hash);
  if (before && before != hash) events_.publish(Notification{std::string(kToolsChanged), ""});
}

void Instance::on_failed(Generation& generation) {
  if (&generation != current_.get() || is_ending()) return;
  const Failure& why = *generation.failure();
  is_failure_unreported_ = state_ == State::running && !why.outcome && generation.is_idle();
  failure_ = why;
  failure_->outcome.reset();
  refuse_waiting(failure_->with(Outcome::not_started));

  if (!restart_policy_) return set_state(State::failed);
  if (restart_policy_->on_next_call) return set_state(State::idle);
  const auto delay = schedule_.after_failure(*restart_policy_, generation.driver()->retry_after(why), Clock::now());
  if (!delay) return set_state(State::failed);
  restart_after(*delay);
}

void Instance::adopt_restart_policy() {
  restart_policy_ = manifest().restart.value_or(current_->driver()->restart_policy());
}

void Instance::restart_after(Duration delay) {
  ++restarts_;
  set_state(State::restarting);
  const auto restart = while_alive(weak_from_this(), [failed = std::weak_ptr(current_)](Instance& self) {
    if (failed.lock() != self.current_ || self.state_ != State::restarting) return;
    self.current_ = self.current_->successor();
    self.initialize([instance = self.shared_from_this()](const std::optional<Failure>& failure) {
      if (!failure) instance->begin_activation(dialects::ActivateReason::manual_start);
    });
  });
  // The next starts only once the old process has been reaped, so the two never share the plugin's files.
  restart_timer_.start(delay, [failed = current_, restart] { failed->stop(StopReason::manual_stop, restart); });
}

void Instance::replace_generation(std::shared_ptr<Generation> next) {
  const std::shared_ptr<Generation> old = std::exchange(current_, std::move(next));
  replaced_.push_back(old);
  const auto forget = while_alive(
      weak_from_this(), [gone = std::weak_ptr(old)](Instance& self) { std::erase(self.replaced_, gone.lock()); });
  old->when_idle(
      while_alive(std::weak_ptr(old), [forget](Generation& idle) { idle.stop(StopReason::manual_stop, forget); }));

  has_agent_ = current_->sessions() != nullptr;
  adopt_restart_policy();
  schedule_ = {};
  restart_timer_.cancel();
  events_.resume();
  failure_.reset();
  set_state(State::reloaded);
  become_running();
  listen_to_current();
}

void Instance::stop(std::function<void()> on_stopped, StopReason reason) {
  if (state_ == State::stopped) return process::post(services_.loop, std::move(on_stopped));
  on_stopped_.push_back(std::move(on_stopped));
  if (state_ == State::stopping) return;
  restart_timer_.cancel();
  set_state(State::stopping);
  refuse_waiting(unavailable());
  const auto finish = after_calls(replaced_.size() + 1, [self = shared_from_this()] { self->finish_stop(); });
  for (const auto& old : std::vector(replaced_)) old->stop(reason, finish);
  current_->stop(reason, finish);
}

void Instance::kill_now() {
  if (state_ == State::stopped) return;
  const auto self = shared_from_this();
  restart_timer_.cancel();
  set_state(State::stopping);
  kill_replaced();
  current_->kill_now();
  for (const Waiter& waiter : std::exchange(waiting_, {}))
    process::call_guarded(services_.loop, [&] { waiter.proceed(unavailable()); });
  finish_stop();
}

void Instance::kill_replaced() {
  for (const auto& old : std::exchange(replaced_, {})) old->kill_now();
}

void Instance::finish_stop() {
  if (state_ != State::stopped) set_state(State::stopped);
  services_.turns->forget_ended_of(id_);
  for (const auto& on_stopped : std::exchange(on_stopped_, {})) process::call_guarded(services_.loop, on_stopped);
}

void Instance::set_state(State state) {
  state_ = state;
  events_.publish(current_state());
  if (state == State::stopped || state == State::failed) events_.end();
  services_.on_state_change(*this);
}

}  // namespace plugboard::runtime
