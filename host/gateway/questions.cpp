#include "plugboard/gateway/questions.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "plugboard/wire/json_writer.hpp"

namespace plugboard::gateway {

std::string capabilities_for_questions(wire::JsonView capabilities) {
  wire::ObjectWriter kept;
  for (const mcp::Question& question : mcp::kQuestions) {
    if (const wire::JsonView each = capabilities[question.capability]; each.is_object())
      kept.json(question.capability, each.raw());
  }
  return kept.finish();
}

bool takes_question(wire::JsonView capabilities, std::string_view method) {
  return std::ranges::any_of(mcp::kQuestions, [&](const mcp::Question& question) {
    return question.method == method && capabilities[question.capability].is_object();
  });
}

dialects::ReverseAnswer unanswerable(std::string_view why) {
  return dialects::ReverseAnswer::error(wire::error_codes::kInternalError, why);
}

dialects::ReverseAnswer unanswered_for(Duration time) {
  return unanswerable(fmt::format("the client gave no answer in {:g} s (question-timeout)", to_seconds(time)));
}

Questions::Id Questions::ask(const std::shared_ptr<Channel>& channel, std::string_view method, std::string_view params,
                             dialects::ReverseResponder on_answer) {
  const Id id = ++last_id_;
  if (open_.size() >= kMaxOpenQuestions) {
    on_answer(unanswerable(fmt::format("the client has {} questions open, which is the limit", kMaxOpenQuestions)));
  } else if (has_given_up_ || !channel ||
             !channel->send(wire::encode_request(std::to_string(id), method, wire::compact(params)))) {
    on_answer(unanswerable("the client has gone, or reads no stream that could carry the question"));
  } else {
    auto timer = std::make_unique<process::Timer>(context_.loop());
    timer->start(context_.options.question_timeout, [this, id] { expire(id); });
    open_.emplace(id, Open{channel, std::move(on_answer), std::move(timer)});
  }
  return id;
}

void Questions::withdraw(Id id) {
  const auto question = open_.extract(id);
  if (!question) return;
  const std::string params = mcp::cancel_params(std::to_string(id), "the answer is no longer needed");
  question.mapped().channel->send(wire::encode_notification(mcp::kCancelled, params));
}

void Questions::expire(Id id) {
  const dialects::ReverseResponder on_answer = open_.at(id).on_answer;
  withdraw(id);
  on_answer(unanswered_for(context_.options.question_timeout));
}

void Questions::take_answer(const wire::Envelope& response) {
  const auto question = open_.extract(response.id.integer().value_or(0));
  if (!question) return;
  const bool is_error = response.error.present();
  question.mapped().on_answer({wire::compact((is_error ? response.error : response.result).raw()), is_error});
}

void Questions::give_up() {
  has_given_up_ = true;
  for (const auto& [id, question] : std::exchange(open_, {})) question.on_answer(unanswerable("the client has gone"));
}

}  // namespace plugboard::gateway
