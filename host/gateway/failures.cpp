#include "plugboard/gateway/failures.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "plugboard/gateway/shapes.hpp"

namespace plugboard::gateway {

Failure redacted_if_shared(const SharedPlugin& plugin, Failure failure) {
  const bool is_of_process = failure.kind == FailureKind::plugin || failure.kind == FailureKind::deadline ||
                             failure.kind == FailureKind::wrong_state;
  if (!plugin.context().sole_client.expired() || !is_of_process) return failure;
  const std::string whole = failure.message;
  if (failure.outcome == Outcome::completed) {
    failure.message.resize(std::min(whole.size(), whole.find("; its last stderr lines: ")));
  } else if (failure.exit || failure.kind != FailureKind::plugin || failure.code == failure_codes::kEnded) {
    failure.message.resize(std::min(whole.size(), whole.find("; ")));
  } else if (failure.code != failure_codes::kStopping && failure.code != call_cancelled().code) {
    failure.message = plugin.name() + " has failed";
  }
  if (failure.message == whole) return failure;
  plugin.context().warn(whole);
  failure.message += "; the host's log has more";
  return failure;
}

bool is_method_not_found(const Failure& failure) {
  return wire::JsonView(failure.rpc)["code"].integer() == wire::error_codes::kMethodNotFound;
}

std::string explain(const Failure& failure) {
  const Outcome outcome = failure.outcome.value_or(Outcome::not_started);
  std::string text = fmt::format("{} [{}, {}]", failure.message, failure.code, to_string(outcome));
  if (outcome == Outcome::outcome_unknown) text += "\nThe call may or may not have taken effect. It was not repeated.";
  return text;
}

std::string facts_of(const Failure& failure) {
  return wire::ObjectWriter()
      .string("code", failure.code)
      .string("outcome", to_string(failure.outcome.value_or(Outcome::not_started)))
      .finish();
}

void fail_request(Request& request, const Failure& failure) {
  if (!failure.rpc.empty())
    return request.fail_with(error_for(request.revision(), request.method(), wire::JsonView(failure.rpc)));
  const bool is_mistake = failure.kind == FailureKind::bad_request || failure.kind == FailureKind::not_found;
  request.fail(is_mistake ? wire::error_codes::kInvalidParams : wire::error_codes::kInternalError, explain(failure),
               facts_of(failure));
}

}  // namespace plugboard::gateway
