#include <algorithm>

#include <fmt/core.h>

#include "plugboard/dialects/acp/protocol.hpp"
#include "plugboard/dialects/dialect.hpp"
#include "plugboard/rpc/memory_failures.hpp"
#include "plugboard/runtime/generation.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::runtime {

using dialects::ActivateReason;
using dialects::AgentRequest;

namespace {

std::size_t size_of(const AgentRequest& request) {
  return request.session_id.size() + request.method.size() + request.params.size();
}

}  // namespace

// `proceed` runs at once if the instance is running, and otherwise on a later turn of the loop.
void Instance::when_running(ActivateReason reason, const std::shared_ptr<CallHandle>& handle, std::size_t bytes,
                            DoneHandler proceed) {
  if (state_ == State::running) return proceed(std::nullopt);
  if (is_ending() || state_ == State::starting) return fail_later(services_.loop, std::move(proceed), unavailable());
  if (waiting_.size() >= services_.options->connection.max_calls) {
    return fail_later(services_.loop, std::move(proceed),
                      refusal(FailureKind::busy, failure_codes::kBusy,
                              fmt::format("{} is busy: {} calls (max-calls) wait for it to be running",
                                          current_->name(), waiting_.size())));
  }
  const auto budget = process::MemoryBudget::of(services_.loop);
  if (!budget->has_room_for(bytes)) {
    return fail_later(services_.loop, std::move(proceed),
                      rpc::no_room_for("a call that waits for " + current_->name(), *budget));
  }
  // An activation has deadlines of its own, but a restart may be a long way off.
  const bool is_restart = state_ == State::restarting;
  waiting_.push_back({std::move(proceed),
                      is_restart ? Clock::now() + current_->call_timeout() : Clock::time_point::max(), handle,
                      process::Claim(budget, bytes)});
  if (handle) handle->on_cancel(while_alive(weak_from_this(), &Instance::expire_waiters));
  if (is_restart) expire_waiters();
  if (state_ == State::idle) restart_after(Duration::zero());
  if (state_ != State::initialized) return;
  set_state(State::activating);
  begin_activation(reason);
}

Backlog Instance::backlog() const {
  if (!current_->driver()) return {.calls_waiting = waiting_.size()};
  return {current_->driver()->calls_in_flight(), waiting_.size(), current_->driver()->queued_bytes()};
}

void Instance::expire_waiters() {
  auto next = Clock::time_point::max();
  std::erase_if(waiting_, [&](const Waiter& waiter) {
    if (waiter.handle && waiter.handle->is_cancelled()) {
      fail_later(services_.loop, waiter.proceed, call_cancelled());
      return true;
    }
    if (waiter.expiry > Clock::now()) {
      next = std::min(next, waiter.expiry);
      return false;
    }
    fail_later(services_.loop, waiter.proceed,
               refusal(FailureKind::deadline, failure_codes::kTimeout,
                       fmt::format("{} was still being restarted after {:g} s (call-timeout)", current_->name(),
                                   to_seconds(current_->call_timeout()))));
    return true;
  });
  if (next != Clock::time_point::max())
    waiting_timer_.start(next - Clock::now(), while_alive(weak_from_this(), &Instance::expire_waiters));
}

void Instance::refuse_waiting(const Failure& why) {
  waiting_timer_.cancel();
  for (Waiter& waiter : std::exchange(waiting_, {})) fail_later(services_.loop, std::move(waiter.proceed), why);
}

Failure Instance::unavailable() {
  if (state_ == State::stopping || !failure_) {
    return refusal(FailureKind::wrong_state,
                   state_ == State::stopping ? failure_codes::kStopping : failure_codes::kUnavailable,
                   fmt::format("{} is {}", current_->name(), to_string(state_)));
  }
  // What went wrong while it was idle is the answer to the next call.
  if (is_failure_unreported_) {
    is_failure_unreported_ = false;
    return failure_->with(Outcome::not_started);
  }
  return refusal(FailureKind::wrong_state, failure_codes::kUnavailable,
                 "the instance has failed; reload it or start a new one. " + failure_->message);
}

Failure Instance::lacks(std::string_view what) const {
  return refusal(
      FailureKind::bad_request, failure_codes::kUnsupported,
      fmt::format("{} has no {}; it speaks the {} dialect", current_->name(), what, manifest().dialect->name));
}

void Instance::activate(DoneHandler done) {
  when_running(ActivateReason::manual_start, nullptr, /*bytes=*/0,
               [&loop = services_.loop, done = std::move(done)](const std::optional<Failure>& failure) {
                 process::post(loop, [done, failure] { done(failure); });
               });
}

void Instance::invoke(std::string_view method, std::string_view params, ReplyHandler on_reply) {
  call_method(method, params, nullptr, std::move(on_reply));
}

void Instance::call_method(std::string_view method, std::string_view params, const std::shared_ptr<CallHandle>& handle,
                           ReplyHandler on_reply) {
  dialects::Driver& driver = *current_->driver();
  if (driver.is_lifecycle_method(method)) {
    return fail_later(services_.loop, std::move(on_reply),
                      invalid_request(fmt::format("{} is a lifecycle method, which only the host may send", method)));
  }
  if (state_ == State::running) {
    if (!handle) return driver.invoke(method, params, current_->track(std::move(on_reply)));
    return driver.call_method(method, params, handle, current_->track(std::move(on_reply)));
  }
  when_running(ActivateReason::lazy_invocation, handle, method.size() + params.size(),
               [self = shared_from_this(), method = std::string(method), params = std::string(params), handle,
                on_reply = std::move(on_reply)](const std::optional<Failure>& failure) {
                 if (failure) return on_reply(*failure);
                 self->call_method(method, params, handle, on_reply);
               });
}

bool Instance::opens_turn(std::string_view method, std::string_view params) const {
  return current_->driver()->opens_turn(method, params);
}

bool Instance::has_tools() const { return current_->driver() && current_->driver()->tools(); }

Result<std::string> Instance::tools() const {
  if (!has_tools()) return lacks("tools");
  if (!failure_) return current_->driver()->tools()->catalogue();
  return refusal(
      FailureKind::wrong_state, failure_codes::kUnavailable,
      fmt::format("{} has no tools while it is {}. {}", current_->name(), to_string(state_), failure_->message));
}

std::optional<std::vector<std::string>> Instance::credential_names() const {
  return has_tools() ? current_->driver()->tools()->credential_names() : std::nullopt;
}

void Instance::call_tool(dialects::ToolCall call, ReplyHandler on_reply) {
  if (!has_tools()) return fail_later(services_.loop, std::move(on_reply), lacks("tools"));
  dialects::Tools& plugin_tools = *current_->driver()->tools();
  if (auto refused = plugin_tools.check(call))
    return fail_later(services_.loop, std::move(on_reply), std::move(*refused));
  if (state_ == State::running) return plugin_tools.call(call, current_->track(std::move(on_reply)));
  const auto handle = call.handle;
  const std::size_t bytes = call.tool.size() + call.arguments.size() + call.credentials.size() + call.extras.size();
  when_running(ActivateReason::lazy_invocation, handle, bytes,
               [self = shared_from_this(), call = std::move(call),
                on_reply = std::move(on_reply)](const std::optional<Failure>& failure) {
                 if (failure) return on_reply(*failure);
                 self->call_tool(call, on_reply);
               });
}

dialects::ToolResult Instance::tool_result(std::string_view result) const {
  return has_tools() ? current_->driver()->tools()->read_result(wire::view_if_valid(result)) : dialects::ToolResult();
}

void Instance::with_agent(const std::shared_ptr<CallHandle>& handle, std::size_t bytes,
                          std::function<void(const Failure&)> refuse, std::function<void(Generation&)> proceed) {
  if (!has_agent_) return fail_later(services_.loop, std::move(refuse), lacks("agent"));
  when_running(ActivateReason::lazy_invocation, handle, bytes,
               [self = shared_from_this(), refuse = std::move(refuse),
                proceed = std::move(proceed)](const std::optional<Failure>& failure) {
                 if (failure) return refuse(*failure);
                 if (!self->current_->sessions()) return fail_later(self->services_.loop, refuse, self->lacks("agent"));
                 proceed(*self->current_);
               });
}

void Instance::connect(ReplyHandler on_reply) {
  with_agent(nullptr, /*bytes=*/0, on_reply,
             [on_reply](Generation& agent) { agent.sessions()->connect(agent.track(on_reply)); });
}

void Instance::forward(AgentRequest request, ReplyHandler on_reply, std::shared_ptr<CallHandle> handle) {
  const std::size_t bytes = size_of(request);
  with_agent(handle, bytes, on_reply, [request = std::move(request), handle, on_reply](Generation& agent) mutable {
    agent.sessions()->forward(std::move(request), handle, agent.track(on_reply));
  });
}

void Instance::stream(AgentRequest request, StreamHandler on_stream) {
  const std::size_t bytes = size_of(request);
  with_agent(nullptr, bytes, on_stream, [request = std::move(request), on_stream](Generation& agent) mutable {
    agent.sessions()->open_stream(std::move(request), on_stream, agent.track(ignore_reply));
  });
}

void Instance::prompt(std::string agent_session_id, std::string_view text, StreamHandler on_stream) {
  stream(AgentRequest::prompt(std::move(agent_session_id), dialects::acp::text_content(wire::json_string(text))),
         std::move(on_stream));
}

// A turn that was under way at a reload stays on its old process, and must still be steerable.
void Instance::with_agent_of(const std::string& agent_session_id, std::size_t bytes, ReplyHandler on_reply,
                             std::function<void(AgentSessions&, ReplyHandler)> proceed) {
  const auto has_turn = [&](const std::shared_ptr<Generation>& generation) {
    return generation->sessions() && generation->sessions()->has_turn(agent_session_id);
  };
  auto act = [on_reply, proceed = std::move(proceed)](Generation& agent) {
    proceed(*agent.sessions(), agent.track(on_reply));
  };
  const auto old = std::ranges::find_if(replaced_, has_turn);
  if (old != replaced_.end() && !has_turn(current_)) return act(**old);
  with_agent(nullptr, agent_session_id.size() + bytes, std::move(on_reply), std::move(act));
}

// NOLINTBEGIN(performance-unnecessary-value-param): the signatures are released.
void Instance::cancel(std::string agent_session_id, ReplyHandler on_reply) {
  with_agent_of(agent_session_id, /*bytes=*/0, std::move(on_reply),
                [agent_session_id](AgentSessions& sessions, ReplyHandler reply) {
                  sessions.cancel(agent_session_id, std::move(reply));
                });
}

void Instance::answer_permission(std::string agent_session_id, std::string permission_id, std::string outcome,
                                 ReplyHandler on_reply) {
  const std::size_t bytes = permission_id.size() + outcome.size();
  with_agent_of(agent_session_id, bytes, std::move(on_reply),
                [agent_session_id, id = std::move(permission_id), outcome = std::move(outcome)](AgentSessions& sessions,
                                                                                                ReplyHandler reply) {
                  sessions.permissions().answer(agent_session_id, id, outcome, std::move(reply));
                });
}
// NOLINTEND(performance-unnecessary-value-param)

}  // namespace plugboard::runtime
