#include "plugboard/gateway/traffic.hpp"

#include <algorithm>
#include <ranges>

#include "plugboard/gateway/client.hpp"
#include "plugboard/gateway/relay.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::gateway {

std::uint64_t Traffic::add(std::shared_ptr<Relay> call) {
  calls_.emplace(++last_ticket_, std::move(call));
  return last_ticket_;
}

void Traffic::remove(std::uint64_t ticket) {
  calls_.erase(ticket);
  if (on_idle_) when_idle(std::exchange(on_idle_, nullptr));
}

void Traffic::when_idle(std::function<void()> on_idle) {
  if (calls_.empty()) return process::post(context_->loop(), std::move(on_idle));
  on_idle_ = std::move(on_idle);
}

std::shared_ptr<Relay> Traffic::find_paused(wire::JsonView state) const {
  for (const auto& [ticket, call] : calls_) {
    if (call->is_paused_with(state)) return call;
  }
  return nullptr;
}

bool Traffic::has_one_client_at_most() const {
  if (calls_.empty()) return true;
  const Client& first = calls_.begin()->second->request()->client();
  return std::ranges::all_of(calls_,
                             [&first](const auto& each) { return &each.second->request()->client() == &first; });
}

void Traffic::route_log(wire::JsonView params, bool is_modern_server) const {
  const auto severity = severity_of(params["level"]);
  if (!severity) return;
  const auto sole = context_->sole_client.lock();
  if (sole && !sole->session.revision.empty()) {
    if (sole->standing_channel && *severity >= sole->session.log_level.value_or(0))
      sole->standing_channel->send(wire::encode_notification(mcp::kLogMessage, wire::compact(params.raw())));
    return;
  }
  // A legacy server logs whenever it likes, and a modern one only during a request.
  const bool is_certain =
      sole || (is_modern_server && Clock::now() >= logs_withheld_until_ && has_one_client_at_most());
  for (const auto& [ticket, call] : std::views::reverse(calls_)) {
    const RequestPtr& request = call->request();
    if (!request->is_open() || !request->log_level() || *severity < request->log_level()) continue;
    if (is_certain && request->notify(mcp::kLogMessage, params.raw())) return;
    if (!is_certain) call->tell_of_withheld_log();
  }
}

void Traffic::route_question(const dialects::ReverseCall& question, dialects::ReverseResponder respond) {
  const auto client = context_->sole_client.lock();
  if (client && client->session.revision.empty()) return route_to_call(question, std::move(respond));
  if (!client || !takes_question(wire::JsonView(client->session.capabilities), question.method))
    return respond({.json = wire::method_not_found(question.method), .is_error = true});
  std::erase_if(asked_, [&](Questions::Id id) { return !client->questions().is_open(id); });
  asked_.push_back(
      client->questions().ask(client->standing_channel, question.method, question.params, counted(std::move(respond))));
}

// Any call will do: the client is the right one, and the answer goes to the question's id.
void Traffic::route_to_call(const dialects::ReverseCall& question, dialects::ReverseResponder respond) {
  for (const auto& [ticket, call] : std::views::reverse(calls_)) {
    if (call->can_carry(question.method)) return call->carry(question, counted(std::move(respond)));
  }
  respond(unanswerable("a modern client can be asked only during a call, and only what that call has offered"));
}

dialects::ReverseResponder Traffic::counted(dialects::ReverseResponder respond) {
  ++waiting_->open_questions;
  return [waiting = waiting_, respond = std::move(respond)](dialects::ReverseAnswer answer) {
    --waiting->open_questions;
    waiting->last_answer = Clock::now();
    respond(std::move(answer));
  };
}

void Traffic::withdraw_questions() {
  waiting_ = std::make_shared<Waiting>();
  const auto client = context_->sole_client.lock();
  for (const Questions::Id id : std::exchange(asked_, {})) {
    if (client) client->questions().withdraw(id);
  }
}

bool Traffic::has_waited_since(Clock::time_point time) const {
  return waiting_->open_questions > 0 || waiting_->last_answer > time;
}

}  // namespace plugboard::gateway
