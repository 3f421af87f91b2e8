#include "plugboard/orca/envelope.hpp"

#include <fmt/core.h>

#include "plugboard/orca/documents.hpp"
#include "plugboard/wire/text.hpp"

namespace plugboard::orca {
namespace {

bool is_ok(const Envelope& reply) { return reply.json["ok"] == true; }

Json receipt_of(const Envelope& reply) {
  return {{"result", reply.json["result"]}, {"requestId", at(reply.json, "id")}};
}

Failure failure_from(const Envelope& reply, const char* code, const std::string& message, Effect effect) {
  return {code, message, {{"response", reply.json}, {"exitCode", reply.exit_code}}, effect};
}

// The concise view says `ok: false` of a command that ran and failed, and still gives its result.
bool has_result(const Envelope& reply) {
  return is_ok(reply) || (at(reply.json, "result").is_object() && at(reply.json, "error").is_null());
}

Failure rejection(const Envelope& reply, Effect effect) {
  std::string message = fmt::format("Orca answered {}: {}", in_words(at(reply.json, "error.code")),
                                    in_words(at(reply.json, "error.message")));
  if (has_result(reply)) message = "Orca gave a result, and said that the command failed; see response";
  if (is_ok(reply)) message = fmt::format("the Orca CLI exited with status {}", reply.exit_code);
  return failure_from(reply, "orca_rejected", message, effect);
}

Failure unknown_outcome(const Envelope& reply, const Json& what_orca_said) {
  const Json& id =
      first_of(reply.json, {"error.data.orchestrationRequestId", "error.data.requestId", "result.mutation.requestId"});
  std::string where = id.is_null() ? "the read-only tools" : "orca_request_status";
  if (const Json& dispatch = at(reply.json, "result.dispatchId"); is_text(dispatch))
    where = "orca_show_worker at dispatch " + in_words(dispatch);
  Failure failure = failure_from(
      reply, "outcome_unknown",
      fmt::format("Orca answered {}, so this may or may not have happened. Do not repeat it; look with {} first",
                  in_words(what_orca_said), where),
      Effect::unknown);
  failure.details["orchestrationRequestId"] = id;
  return failure;
}

Effect effect_of(const Json& error, const Command& command) {
  const Json& code = at(error, "code");
  const Json& disposition = at(error, "data.recovery.disposition");
  if (disposition == "not_sent") return Effect::not_sent;
  if (disposition == "outcome_unknown" || !is_text(code)) return Effect::unknown;
  if (is_one_of(code, {"operation_unknown", "runtime_timeout", "invalid_runtime_response"})) return Effect::unknown;
  if (!is_one_of(code, {"runtime_unavailable", "remote_runtime_unavailable"})) return Effect::refused;
  // An orchestration request that has left has an id. A terminal command has nothing to tell by.
  const bool may_have_left = command.group == "terminal" || !at(error, "data.orchestrationRequestId").is_null();
  return may_have_left ? Effect::unknown : Effect::not_sent;
}

// A current Orca stops a worker's helpers with it. Null if nothing went wrong with that.
Json doubt_about_helpers(const Json& result) {
  for (const Json& helper : at(result, "helpers")) {
    if (at(helper, "outcome") == "unconfirmed") return helper;
  }
  return at(result, "helperStopError");
}

}  // namespace

Envelope Envelope::parse(const std::string& output, int exit_code) {
  std::optional<Json> json = parse_document(output);
  if (!json)
    throw Failure("invalid_json", "the Orca CLI printed " + wire::quote(output), Json::object(), Effect::unknown);
  if (!at(*json, "ok").is_boolean() || (at(*json, "ok") == true && !json->contains("result"))) {
    throw Failure("invalid_envelope", R"(Orca's reply needs "ok", and with it a "result")", Json::object(),
                  Effect::unknown);
  }
  return {std::move(*json), exit_code};
}

Json judge_read(const Envelope& reply, const Command& command) {
  // A current Orca exits with 1 if a remote server is missing from a list, which the list itself says.
  const bool is_partial_list = !at(reply.json, "result.partialHostErrors").empty();
  if (!is_ok(reply) || (reply.exit_code != 0 && !is_partial_list))
    throw rejection(reply, effect_of(at(reply.json, "error"), command));
  return receipt_of(reply);
}

// Neither `ok` nor the exit status tells how it went, as the two views differ in both. The result's state does.
Json judge_mutation(const Envelope& reply, const Command& command) {
  if (!has_result(reply)) {
    const Effect effect = effect_of(at(reply.json, "error"), command);
    if (effect == Effect::unknown) throw unknown_outcome(reply, at(reply.json, "error.code"));
    throw rejection(reply, effect);
  }
  const Json& result = reply.json["result"];
  if (!result.is_object()) throw unknown_outcome(reply, "ok with the result " + in_words(result));
  const Json& state = at(result, "state");
  if (is_one_of(state, {"outcome_unknown", "stop_unknown", "release_unknown"})) throw unknown_outcome(reply, state);
  const bool is_launch = command.verb == "worker-start" || result.contains("followUpOf");
  if (is_launch && !state.is_null() && !is_one_of(state, {"ready", "failed"})) throw unknown_outcome(reply, state);
  if (state == "failed" && at(result, "alreadySettled") != true) {
    throw failure_from(reply, "orca_rejected",
                       fmt::format("the worker of dispatch {} failed: {}", in_words(at(result, "dispatchId")),
                                   in_words(first_of(result, {"lastError", "failedStage", "stage"}))),
                       Effect::refused);
  }
  if (at(result, "send.accepted") == false) {
    throw failure_from(reply, "orca_rejected",
                       "the terminal refused the text: " + in_words(at(result, "send.refusedReason")), Effect::refused);
  }
  if (const Json doubt = doubt_about_helpers(result); !doubt.is_null()) {
    throw failure_from(reply, "outcome_unknown",
                       fmt::format("the worker is {}, but a helper that it had started may still run: {}",
                                   in_words(state), in_words(doubt)),
                       Effect::unknown);
  }
  if (!is_ok(reply)) throw rejection(reply, Effect::refused);
  if (reply.exit_code != 0) throw unknown_outcome(reply, fmt::format("ok with exit status {}", reply.exit_code));
  return receipt_of(reply);
}

}  // namespace plugboard::orca
