#include "plugboard/orca/cli.hpp"

#include <boost/lexical_cast/try_lexical_convert.hpp>
#include <fmt/core.h>

#include "plugboard/orca/cli_process.hpp"
#include "plugboard/orca/documents.hpp"
#include "plugboard/process/environment.hpp"
#include "plugboard/wire/text.hpp"

namespace plugboard::orca {
namespace {

// With a second to end the CLI, this is under the `timeout_secs = 30` that a provider usually has.
constexpr double kDefaultSecondsPerCall = 28;

struct Envelope {
  Json json;
  int exit_code;

  [[nodiscard]] bool is_ok() const { return json["ok"] == true; }
  [[nodiscard]] Json receipt() const { return {{"result", json["result"]}, {"requestId", at(json, "id")}}; }
  [[nodiscard]] Failure failure(const char* code, const std::string& message, Effect effect) const {
    return {code, message, {{"response", json}, {"exitCode", exit_code}}, effect};
  }
};

std::vector<std::string> arguments_of(const Command& command) {
  std::vector<std::string> arguments{command.group};
  if (!command.verb.empty()) arguments.push_back(command.verb);
  for (const auto& [name, value] : command.flags) {
    if (value.is_null() || value == false) continue;
    // In a word of its own, a value that starts with "--" would be read as a flag.
    arguments.push_back(value == true ? "--" + name : fmt::format("--{}={}", name, in_words(value)));
  }
  arguments.emplace_back("--json");
  return arguments;
}

Envelope exchange(const Command& command, Duration time_left) {
  const auto [output, exit_code] = run_orca(arguments_of(command), std::min(command.timeout, time_left));
  std::optional<Json> json = parse_document(output);
  if (!json)
    throw Failure("invalid_json", "the Orca CLI printed " + wire::quote(output), Json::object(), Effect::unknown);
  if (!at(*json, "ok").is_boolean() || (at(*json, "ok") == true && !json->contains("result"))) {
    throw Failure("invalid_envelope", R"(Orca's reply needs "ok", and with it a "result")", Json::object(),
                  Effect::unknown);
  }
  return {std::move(*json), exit_code};
}

Failure rejection(const Envelope& reply, Effect effect) {
  return reply.failure("orca_rejected",
                       reply.is_ok() ? fmt::format("the Orca CLI exited with status {}", reply.exit_code)
                                     : fmt::format("Orca answered {}: {}", in_words(at(reply.json, "error.code")),
                                                   in_words(at(reply.json, "error.message"))),
                       effect);
}

Failure unknown_outcome(const Envelope& reply, const Json& what_orca_said) {
  const Json& id =
      first_of(reply.json, {"error.data.orchestrationRequestId", "error.data.requestId", "result.mutation.requestId"});
  Failure failure = reply.failure(
      "outcome_unknown",
      fmt::format("Orca answered {}, so this may or may not have happened. Do not repeat it; look with {} first",
                  in_words(what_orca_said), id.is_null() ? "the read-only tools" : "orca_request_status"),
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
  // An orchestration request that has left has an id. A terminal command has nothing to tell by.
  const bool may_have_left = command.group == "terminal" || !at(error, "data.orchestrationRequestId").is_null();
  return may_have_left && is_one_of(code, {"runtime_unavailable", "remote_runtime_unavailable"}) ? Effect::unknown
                                                                                                 : Effect::refused;
}

// Orca says `ok` whenever it has a receipt, and the receipt says how it went.
Json judge_mutation(const Envelope& reply, const Command& command) {
  if (!reply.is_ok()) {
    const Effect effect = effect_of(at(reply.json, "error"), command);
    throw effect == Effect::unknown ? unknown_outcome(reply, at(reply.json, "error.code")) : rejection(reply, effect);
  }
  const Json& result = reply.json["result"];
  if (!result.is_object()) throw unknown_outcome(reply, "ok with the result " + in_words(result));
  const Json& state = at(result, "state");
  if (is_one_of(state, {"outcome_unknown", "stop_unknown", "release_unknown"})) throw unknown_outcome(reply, state);
  if (state == "failed" && at(result, "alreadySettled") != true) {
    throw reply.failure("orca_rejected",
                        fmt::format("the worker of dispatch {} failed: {}", in_words(at(result, "dispatchId")),
                                    in_words(first_of(result, {"lastError", "failedStage", "stage"}))),
                        Effect::refused);
  }
  if (at(result, "send.accepted") == false) {
    throw reply.failure("orca_rejected", "the terminal refused the text: " + in_words(at(result, "send.refusedReason")),
                        Effect::refused);
  }
  if (reply.exit_code != 0) throw unknown_outcome(reply, fmt::format("ok with exit status {}", reply.exit_code));
  return reply.receipt();
}

}  // namespace

Duration Cli::time_per_call() {
  double seconds = kDefaultSecondsPerCall;
  const auto given = process::variable("ORCA_PLUGIN_TIMEOUT_SECS");
  if (given && !(boost::conversion::try_lexical_convert(*given, seconds) && seconds > 0 && seconds <= kMaxSeconds))
    throw std::invalid_argument("ORCA_PLUGIN_TIMEOUT_SECS must be seconds above 0, but is " + wire::quote(*given));
  return from_seconds(seconds);
}

Json Cli::read(const Command& command) const {
  if (time_left() <= Duration::zero()) throw Failure("timeout", "the call ran out of time before " + command.verb);
  const Envelope reply = exchange(command, time_left());
  if (!reply.is_ok() || reply.exit_code != 0) throw rejection(reply, Effect::refused);
  return reply.receipt();
}

Json Cli::mutate(const Command& command) const {
  // To start it only to cut it short would turn a plain failure into an unknown outcome.
  if (time_left() < allowed_ / 4)
    throw Failure("timeout", fmt::format("too little time was left for {}, so it was not sent", command.verb));
  std::optional<Envelope> reply;
  try {
    reply = exchange(command, time_left());
  } catch (const Failure& failure) {
    if (failure.effect != Effect::unknown) throw;
    throw sdk::OutcomeUnknown(fmt::format("{} {}: {}: {}", command.group, command.verb, failure.code, failure.what()));
  }
  return judge_mutation(*reply, command);
}

}  // namespace plugboard::orca
