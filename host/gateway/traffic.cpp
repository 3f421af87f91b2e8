#include "plugboard/gateway/traffic.hpp"

#include "plugboard/gateway/client.hpp"
#include "plugboard/gateway/relay.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::gateway {

std::uint64_t Traffic::add(std::shared_ptr<Relay> call) {
  calls_.emplace(++last_ticket_, std::move(call));
  return last_ticket_;
}

void Traffic::end_all(const Failure& why) {
  for (const auto& [ticket, call] : std::map(calls_)) call->abandon(why);
}

std::shared_ptr<Relay> Traffic::find_paused(wire::JsonView state) const {
  for (const auto& [ticket, call] : calls_) {
    if (call->is_paused_with(state)) return call;
  }
  return nullptr;
}

void Traffic::route_log(wire::JsonView params, bool is_modern_server) const {
  const auto severity = severity_of(params["level"]);
  const auto sole = context_->sole_client.lock();
  if (!severity) return;
  if (sole && !sole->session.revision.empty()) {
    if (sole->standing_channel && *severity >= sole->session.log_level.value_or(0))
      sole->standing_channel->send(wire::encode_notification(mcp::kLogMessage, wire::compact(params.raw())));
    return;
  }
  // Only a modern server logs for none but the requests that ask for it.
  if (!sole && (!is_modern_server || Clock::now() < logs_withheld_until_)) return;
  RequestPtr asker;
  for (const auto& [ticket, call] : calls_) {
    if (!call->wants_logs()) continue;
    if (asker && &asker->client() != &call->request()->client()) return;
    asker = call->request();
  }
  if (asker && *severity >= asker->log_level()) asker->notify(mcp::kLogMessage, params.raw());
}

void Traffic::route_question(const dialects::ReverseCall& question, dialects::ReverseResponder respond) {
  const auto client = context_->sole_client.lock();
  if (!client || !takes_question(wire::JsonView(client->offer()), question.method))
    return respond({wire::method_not_found(question.method), true});
  ++waiting_->open_questions;
  const auto answer = [waiting = waiting_, respond = std::move(respond)](dialects::ReverseAnswer given) {
    --waiting->open_questions;
    waiting->last_answer = Clock::now();
    respond(std::move(given));
  };
  if (!client->session.revision.empty()) {
    client->questions().ask(client->standing_channel, question.method, question.params, answer);
    return;
  }
  // Any call will do: the client is the right one, and the answer goes to the question's id.
  for (auto call = calls_.rbegin(); call != calls_.rend(); ++call) {
    if (call->second->can_carry(question.method)) return call->second->carry(question, answer);
  }
  answer(unanswerable("the client speaks the modern era, and so can be asked only during a call"));
}

bool Traffic::has_waited_since(Clock::time_point time) const {
  return waiting_->open_questions > 0 || waiting_->last_answer > time;
}

}  // namespace plugboard::gateway
