// The questions of a server that is not of its client's era.
#include <algorithm>

#include <fmt/core.h>

#include "plugboard/gateway/client.hpp"
#include "plugboard/gateway/relay.hpp"
#include "plugboard/gateway/request_state.hpp"
#include "plugboard/gateway/shapes.hpp"
#include "plugboard/process/random_id.hpp"
#include "plugboard/wire/json_writer.hpp"
#include "plugboard/wire/text.hpp"

namespace plugboard::gateway {

namespace {

// The modern era has dropped the id that goes with a URL.
std::string legacy_params_of(wire::JsonView question) {
  const wire::JsonView params = question["params"];
  if (!params["mode"].equals("url") || params["elicitationId"].present()) return std::string(params.raw());
  return members_but(params, {}).string("elicitationId", process::random_id()).finish();
}

}  // namespace

void Relay::ask_client(wire::JsonView result) {
  constexpr int kMaxRounds = 10;
  const auto [questions, state] = result.pick("inputRequests", "requestState");
  if (questions.members().empty() && !state.is_string()) return end(cannot_finish("it asks for input, and names none"));
  if (rounds_ == kMaxRounds) return end(cannot_finish(fmt::format("it still asks for input after {} rounds", rounds_)));
  server_state_ = state.raw();
  answers_.clear();
  for (const auto& [key, question] : questions.members()) {
    const std::string method = question["method"].string();
    if (!takes_question(request_->capabilities(), method))
      return end(cannot_finish(fmt::format("it asks for {}, which the client does not offer", wire::quote(method))));
    answers_[key.string()] = "";
  }
  if (answers_.empty()) return send_round("");
  for (const auto& [key, question] : questions.members()) {
    const auto take = [name = key.string()](Relay& self, const dialects::ReverseAnswer& answer) {
      self.take_answer(name, answer);
    };
    if (has_ended()) return;
    asked_.push_back(request_->client().questions().ask(request_->channel(), question["method"].string(),
                                                        legacy_params_of(question),
                                                        while_alive(weak_from_this(), take)));
  }
}

void Relay::take_answer(const std::string& key, const dialects::ReverseAnswer& answer) {
  if (has_ended() || handle_) return;
  if (answer.is_error)
    return end(cannot_finish("its question got " + rpc::describe_error(wire::JsonView(answer.json))));
  answers_[key] = answer.json;
  if (std::ranges::any_of(answers_, [](const auto& each) { return each.second.empty(); })) return;
  wire::ObjectWriter all;
  for (const auto& [name, json] : answers_) all.verbatim(name, json);
  plugin_.when_started(
      while_alive(weak_from_this(), [answers = all.finish()](Relay& self, const std::optional<Failure>& failure) {
        if (failure) return self.end(failure->with(Outcome::outcome_unknown));
        self.send_round(answers);
      }));
}

bool Relay::can_carry(std::string_view method) const {
  return mcp::may_ask_for_input(request_->method()) && handle_ && (request_->is_open() || is_paused()) &&
         carried_.size() < kMaxOpenQuestions && takes_question(request_->capabilities(), method);
}

void Relay::carry(const dialects::ReverseCall& question, dialects::ReverseResponder respond) {
  const std::string json = wire::ObjectWriter()
                               .string("method", question.method)
                               .json("params", question.params.empty() ? "{}" : question.params)
                               .finish();
  carried_[fmt::format("question-{}", ++questions_carried_)] = {json, std::move(respond)};
  if (!is_paused()) pause();
}

void Relay::pause() {
  wire::ObjectWriter questions;
  for (const auto& [key, carried] : carried_) questions.verbatim(key, carried.question);
  pause_id_ = process::random_id();
  const Duration timeout = plugin_.context().options.question_timeout;
  const auto give_up = [timeout](Relay& self) {
    self.drop_questions(unanswered_for(timeout));
    self.on_cancelled();
  };
  pause_timer_.emplace(plugin_.context().loop());
  pause_timer_->start(timeout, while_alive(weak_from_this(), give_up));
  request_->succeed(wire::ObjectWriter()
                        .string("resultType", "input_required")
                        .verbatim("inputRequests", questions.finish())
                        .verbatim("requestState", state_for_client(*request_, plugin_.id(),
                                                                   wire::JsonView(wire::json_string(pause_id_))))
                        .finish());
}

void Relay::resume(RequestPtr request) {
  switch_to(std::move(request));
  pause_id_.clear();
  pause_timer_.reset();
  for (const auto& [key, answer] : request_->params()["inputResponses"].members()) {
    if (!answer.is_object()) continue;
    if (const auto carried = carried_.extract(key.string())) carried.mapped().respond({wire::compact(answer.raw())});
  }
  // Its own reply waits, since the questions may be those of another call.
  if (!carried_.empty()) return pause();
  if (early_reply_) end(std::move(*early_reply_));
}

void Relay::drop_questions(const dialects::ReverseAnswer& why) {
  pause_id_.clear();
  for (const Questions::Id id : std::exchange(asked_, {})) request_->client().questions().withdraw(id);
  for (const auto& [key, carried] : std::exchange(carried_, {})) carried.respond(why);
}

}  // namespace plugboard::gateway
