#include "plugboard/gateway/failures.hpp"

#include <fmt/core.h>

#include "plugboard/gateway/shapes.hpp"

namespace plugboard::gateway {
namespace {

std::string message_without_log(const Failure& failure) {
  const std::size_t quote = failure.message.find("; its last stderr lines: ");
  if (quote == std::string::npos) return failure.message;
  return failure.message.substr(0, quote) + "; the host's log has its last stderr lines";
}

}  // namespace

std::string explain(const Context& context, const Failure& failure) {
  const Outcome outcome = failure.outcome.value_or(Outcome::not_started);
  std::string text =
      fmt::format("{} [{}, {}]", context.sole_client.expired() ? message_without_log(failure) : failure.message,
                  failure.code, to_string(outcome));
  if (outcome == Outcome::outcome_unknown) text += "\nThe call may or may not have taken effect. It was not repeated.";
  return text;
}

std::string facts_of(const Failure& failure) {
  return wire::ObjectWriter()
      .string("code", failure.code)
      .string("outcome", to_string(failure.outcome.value_or(Outcome::not_started)))
      .finish();
}

void fail_request(const Context& context, Request& request, const Failure& failure) {
  if (!failure.rpc.empty())
    return request.fail_with(error_for(request.revision(), request.method(), wire::JsonView(failure.rpc)));
  const bool is_mistake = failure.kind == FailureKind::bad_request || failure.kind == FailureKind::not_found;
  request.fail(is_mistake ? wire::error_codes::kInvalidParams : wire::error_codes::kInternalError,
               explain(context, failure), facts_of(failure));
}

}  // namespace plugboard::gateway
