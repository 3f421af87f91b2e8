#include "plugboard/runtime/instance.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "plugboard/dialects/acp/protocol.hpp"
#include "plugboard/dialects/dialect.hpp"
#include "plugboard/runtime/ids.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::runtime {
namespace {

using dialects::ActivateReason;
using dialects::AgentRequest;

Duration first_set(std::initializer_list<std::optional<Duration>> choices) {
  return **std::ranges::find_if(choices, [](const auto& choice) { return choice.has_value(); });
}

}  // namespace

Instance::Instance(Services services, dialects::Manifest manifest)
    : services_(std::move(services)),
      manifest_(std::make_shared<const dialects::Manifest>(std::move(manifest))),
      id_(new_id()),
      session_id_(new_id()),
      events_(services_.loop, services_.options->streams, output_holder()) {}

std::string Instance::name() const { return "plugin " + wire::quote(manifest_->id); }

bool Instance::is_ending() const {
  return state_ == State::stopping || state_ == State::stopped || state_ == State::failed;
}

int Instance::pid() const {
  return driver_ && state_ != State::stopped && state_ != State::failed ? driver_->pid() : 0;
}

std::function<process::Hold()> Instance::output_holder() {
  return [current = current_driver_] {
    const auto driver = current->lock();
    return driver ? driver->hold() : nullptr;
  };
}

dialects::DriverContext Instance::driver_context(std::filesystem::path storage) {
  const HostOptions& options = *services_.options;
  const dialects::Timeouts& own = manifest_->timeouts;
  const dialects::Timeouts& host = options.timeouts;
  const dialects::Timeouts& usual = manifest_->dialect->timeouts;
  return {.loop = services_.loop,
          .manifest = manifest_,
          .process = {.name = name(),
                      .command = manifest_->launch_command(process::inherited_environment(options.inherited_variables)),
                      .guardian = services_.guardian,
                      .log = log_,
                      .limits = options.connection},
          .start_deadline = {first_set({own.start, host.start, host.call, usual.start}), "start-timeout"},
          .call_deadline = {first_set({own.call, host.call, usual.call}), "call-timeout"},
          .stop_patience = first_set({own.stop, host.stop, usual.stop}),
          .session_id = session_id_,
          .storage = std::move(storage),
          .on_notification = while_alive(weak_from_this(), &Instance::on_notification),
          .on_ended = while_alive(weak_from_this(), &Instance::fail)};
}

void Instance::initialize(DoneHandler done) {
  const auto on_initialized = [self = shared_from_this(), done = std::move(done)](std::optional<Failure> failure) {
    if (failure) self->fail(*failure);
    if (self->state_ == State::starting) self->set_state(State::initialized);
    if (!failure && self->is_ending()) failure = self->unavailable();
    done(std::move(failure));
  };
  const std::filesystem::path storage = services_.options->data_dir / "plugin-data" / manifest_->id;
  std::error_code error;
  std::filesystem::create_directories(storage, error);
  if (error) {
    const Failure failure = refusal(FailureKind::plugin, "storage_unavailable",
                                    fmt::format("cannot create {}: {}", storage.string(), error.message()));
    return process::post(services_.loop, [on_initialized, failure] { on_initialized(failure); });
  }
  *current_driver_ = driver_ = manifest_->dialect->make_driver(driver_context(storage));
  driver_->start(on_initialized);
}

void Instance::activate(DoneHandler done) {
  when_running(ActivateReason::manual_start,
               [&loop = services_.loop, done = std::move(done)](const std::optional<Failure>& failure) {
                 process::post(loop, [done, failure] { done(failure); });
               });
}

// `proceed` runs at once if the instance is running, and otherwise on a later turn of the loop.
void Instance::when_running(ActivateReason reason, DoneHandler proceed) {
  if (state_ == State::running) return proceed(std::nullopt);
  std::optional<Failure> refused;
  if (is_ending() || state_ == State::starting) {
    refused = unavailable();
  } else if (waiting_.size() >= services_.options->connection.max_calls) {
    refused = refusal(FailureKind::busy, failure_codes::kBusy,
                      fmt::format("{} is busy: {} calls (max-calls) wait for it to activate", name(), waiting_.size()));
  }
  if (refused) return process::post(services_.loop, [proceed = std::move(proceed), refused] { proceed(refused); });

  waiting_.push_back(std::move(proceed));
  if (state_ != State::initialized) return;
  set_state(State::activating);
  driver_->activate(
      reason, [self = shared_from_this()](const std::optional<Failure>& failure) { self->on_activated(failure); });
}

void Instance::on_activated(const std::optional<Failure>& failure) {
  if (failure) return fail(*failure);
  if (state_ != State::activating) return;
  if (auto agent = driver_->agent()) {
    const auto publish = while_alive(
        weak_from_this(), [](Instance& self, InstanceEvent event) { self.events_.publish(std::move(event)); });
    sessions_ = std::make_shared<AgentSessions>(services_.loop, services_.options, agent, output_holder(), publish);
  }
  set_state(State::running);
  for (const DoneHandler& proceed : std::exchange(waiting_, {})) proceed(std::nullopt);
}

void Instance::invoke(std::string_view method, std::string_view params, ReplyHandler on_reply) {
  if (driver_ && driver_->is_lifecycle_method(method)) {
    return rpc::fail_later(services_.loop, std::move(on_reply),
                           refusal(FailureKind::bad_request, failure_codes::kInvalidRequest,
                                   fmt::format("{} is a lifecycle method, which only the host may send", method)));
  }
  if (state_ == State::running) return driver_->invoke(method, params, std::move(on_reply));
  when_running(ActivateReason::lazy_invocation,
               [self = shared_from_this(), method = std::string(method), params = std::string(params),
                on_reply = std::move(on_reply)](const std::optional<Failure>& failure) {
                 if (failure) return on_reply(*failure);
                 self->driver_->invoke(method, params, on_reply);
               });
}

template <typename Handler, typename Action>
void Instance::with_agent(Handler on_result, Action action) {
  when_running(
      ActivateReason::lazy_invocation, [self = shared_from_this(), on_result = std::move(on_result),
                                        action = std::move(action)](const std::optional<Failure>& failure) mutable {
        if (failure) return on_result(*failure);
        if (self->sessions_) return action(*self->sessions_, std::move(on_result));
        const Failure lacking =
            refusal(FailureKind::bad_request, failure_codes::kUnsupported,
                    fmt::format("{} is not an agent: it speaks {}", self->name(), self->manifest_->dialect->name));
        process::post(self->services_.loop, [on_result, lacking] { on_result(lacking); });
      });
}

void Instance::connect(ReplyHandler on_reply) { with_agent(std::move(on_reply), std::mem_fn(&AgentSessions::connect)); }

void Instance::forward(AgentRequest request, ReplyHandler on_reply, std::shared_ptr<Interest> interest) {
  with_agent(std::move(on_reply), [request = std::move(request), interest = std::move(interest)](
                                      AgentSessions& sessions, ReplyHandler reply) mutable {
    sessions.forward(std::move(request), interest, std::move(reply));
  });
}

void Instance::stream(AgentRequest request, StreamHandler on_stream) {
  if (!request.opens_turn()) {
    const Failure failure = refusal(FailureKind::bad_request, failure_codes::kInvalidRequest,
                                    fmt::format("{} opens no turn, so it has no stream", wire::quote(request.method)));
    return process::post(services_.loop, [on_stream = std::move(on_stream), failure] { on_stream(failure); });
  }
  with_agent(std::move(on_stream),
             [request = std::move(request)](AgentSessions& sessions, StreamHandler opened) mutable {
               sessions.stream(std::move(request), std::move(opened));
             });
}

void Instance::prompt(std::string agent_session_id, std::string_view text, StreamHandler on_stream) {
  stream(AgentRequest::prompt(std::move(agent_session_id), dialects::acp::text_content(wire::json_string(text))),
         std::move(on_stream));
}

void Instance::cancel(std::string agent_session_id, ReplyHandler on_reply) {
  with_agent(std::move(on_reply), [session = std::move(agent_session_id)](AgentSessions& sessions, ReplyHandler reply) {
    sessions.cancel(session, std::move(reply));
  });
}

void Instance::answer_permission(std::string agent_session_id, std::string permission_id, std::string outcome,
                                 ReplyHandler on_reply) {
  with_agent(std::move(on_reply), [session = std::move(agent_session_id), id = std::move(permission_id),
                                   outcome = std::move(outcome)](AgentSessions& sessions, ReplyHandler reply) {
    sessions.permissions().answer(session, id, outcome, std::move(reply));
  });
}

void Instance::on_notification(std::string_view method, std::string_view params) {
  events_.publish(Notification{std::string(method), std::string(params)});
}

void Instance::fail(const Failure& why) {
  if (is_ending()) return;
  failure_ = why;
  failure_->outcome.reset();
  set_state(State::failed);
  refuse_waiting(why.with(Outcome::not_started));
  // The handler keeps the instance, and so the process, until that is reaped.
  if (driver_) driver_->kill([self = shared_from_this()] {});
}

void Instance::stop(std::function<void()> on_stopped, dialects::StopReason reason) {
  if (state_ == State::stopped) return process::post(services_.loop, std::move(on_stopped));
  on_stopped_.push_back(std::move(on_stopped));
  if (state_ == State::stopping) return;
  const bool had_failed = state_ == State::failed;
  set_state(State::stopping);
  refuse_waiting(unavailable());
  const auto finish = [self = shared_from_this()] { self->finish_stop(); };
  if (!driver_) return process::post(services_.loop, finish);
  had_failed ? driver_->kill(finish) : driver_->stop(reason, finish);
}

void Instance::kill_now() {
  if (state_ == State::stopped) return;
  const auto self = shared_from_this();
  set_state(State::stopping);
  if (driver_) driver_->kill_now();
  for (const DoneHandler& proceed : std::exchange(waiting_, {})) proceed(unavailable());
  finish_stop();
}

void Instance::finish_stop() {
  set_state(State::stopped);
  for (const auto& on_stopped : std::exchange(on_stopped_, {})) on_stopped();
}

void Instance::refuse_waiting(const Failure& why) {
  for (DoneHandler& proceed : std::exchange(waiting_, {})) {
    process::post(services_.loop, [proceed = std::move(proceed), why] { proceed(why); });
  }
}

void Instance::set_state(State state) {
  if (std::exchange(state_, state) == state) return;
  events_.publish(StateChange{state, state == State::failed ? failure_ : std::nullopt});
  if (state == State::stopped || state == State::failed) events_.end();
  services_.on_state_change(*this);
}

Failure Instance::unavailable() const {
  return refusal(FailureKind::wrong_state, failure_codes::kUnavailable,
                 failure_ ? fmt::format("the instance has failed; start a new one. {}", failure_->message)
                          : fmt::format("{} is {}", name(), to_string(state_)));
}

}  // namespace plugboard::runtime
