#include <fmt/core.h>

#include "plugboard/conformance/probe.hpp"
#include "plugboard/conformance/rules/common/common.hpp"

namespace plugboard::conformance::common {
namespace {

constexpr std::string_view kUnknownNotification = "_plugboard/no-such-notification";

Verdict answers_unknown_method(Probe& plugin) {
  plugin.open();
  plugin.call(kUnknownMethod, "{}");
  plugin.round_trip();  // An error must not be the end of it.
  return pass();
}

Verdict unknown_method_is_not_found(Probe& plugin) {
  plugin.open();
  const Message& reply = plugin.call(kUnknownMethod, "{}");
  return expect_answer(reply.is_error(wire::error_codes::kMethodNotFound), wire::quote(kUnknownMethod), reply);
}

void send_unknown_notification(Probe& plugin) {
  plugin.open();
  plugin.collect_strays();
  plugin.write_pieces({plugin.frame(wire::encode_notification(kUnknownNotification, "{}"))});
}

Verdict notification_gets_no_reply(Probe& plugin) {
  send_unknown_notification(plugin);
  // Replies may be reordered, so a later answer does not yet show that none is coming. The end of its output does.
  plugin.reply_unless_gone(plugin.request(plugin.idle_method(), "{}"));
  plugin.finish();
  plugin.forgive_provoked_findings();
  if (plugin.strays().empty()) return pass();
  return fail(fmt::format("it answered the notification {}", wire::quote(kUnknownNotification)),
              plugin.strays().front()->evidence());
}

Verdict survives_unknown_notification(Probe& plugin) {
  send_unknown_notification(plugin);
  plugin.round_trip();
  return pass();
}

Verdict takes_request_without_params(Probe& plugin) {
  plugin.open();
  plugin.call(kUnknownMethod);
  return pass();
}

Verdict answers_all_in_flight(Probe& plugin) {
  plugin.open();
  std::vector<std::string> ids(256);
  for (std::string& id : ids) id = plugin.request(kUnknownMethod, "{}");
  for (const std::string& id : ids) plugin.reply_to(id);
  return pass();
}

Verdict answers_listed_calls(Probe& plugin) {
  plugin.open();
  for (const auto& [method, params, expected, credentials] : *plugin.options().calls) {
    const Message& reply = plugin.call(method, params, 3);
    if (reply.is_error(wire::error_codes::kMethodNotFound)) return expect_answer(false, wire::quote(method), reply);
  }
  plugin.round_trip();
  plugin.finish();
  return pass();
}

}  // namespace

Rules jsonrpc_rules(const Milestones& after) {
  return {
      {.id = wire::findings::kNotAnObject,
       .level = Level::must,
       .clause = "Messages",
       .requirement = "each message is a single JSON object",
       .usual_cause = "messages are batched in an array, or the JSON is encoded twice",
       .fix = "send each message on its own, serialised once",
       .broken_by = "batch",
       .after = after.has_spoken},
      {.id = wire::findings::kBadVersion,
       .level = Level::must,
       .clause = "Messages",
       .requirement = R"(each message has "jsonrpc": "2.0")",
       .usual_cause = "the member is left out, or is the number 2.0",
       .fix = R"(add "jsonrpc": "2.0", as a string, to every message)",
       .broken_by = "no-version",
       .after = after.has_spoken},
      {.id = wire::findings::kBadId,
       .level = Level::must,
       .clause = "Messages",
       .requirement = "each request and response has an id of the type that the dialect uses",
       .usual_cause = "the id is converted on the way, is left out, or a notification is answered",
       .fix = "copy the request's id into the response untouched, and answer nothing that has no id",
       .broken_by = "null-id",
       .after = after.has_spoken},
      {.id = wire::findings::kBadMethod,
       .level = Level::must,
       .clause = "Messages",
       .requirement = "each method is a string that the dialect allows",
       .usual_cause = "a notification is sent with no name, or with a number from an enum",
       .fix = R"(give every request and notification a "method")",
       .broken_by = "numeric-method",
       .after = after.has_spoken},
      {.id = wire::findings::kUnknownId,
       .level = Level::must,
       .clause = "Messages",
       .requirement = "each response has the id of a request",
       .usual_cause = "responses are numbered by a counter of the plugin's own",
       .fix = "copy the request's id into the response untouched",
       .broken_by = "wrong-id",
       .after = after.has_spoken},
      {.id = wire::findings::kAnsweredTwice,
       .level = Level::must,
       .clause = "Messages",
       .requirement = "no request is answered twice",
       .usual_cause = "a handler answers, and then the dispatcher or an error path answers again",
       .fix = "let one place write responses, and return after an error has been sent",
       .broken_by = "answers-twice",
       .after = after.has_spoken},
      {.id = wire::findings::kResultOrError,
       .level = Level::must,
       .clause = "Messages",
       .requirement = R"(each response has exactly one of "result" and "error")",
       .usual_cause = "the unused member is written as null, or an empty result is dropped by the serialiser",
       .fix = R"(leave the unused member out, and send "result": null when there is nothing to return)",
       .broken_by = "result-and-error",
       .after = after.has_spoken},
      {.id = wire::findings::kBadError,
       .level = Level::must,
       .clause = "Messages",
       .requirement = "each error is an object with an integer code and a string message",
       .usual_cause = "an exception or its text is sent as it is",
       .fix = R"(send {"code": -32603, "message": "..."}, with anything else under "data")",
       .broken_by = "error-as-text",
       .after = after.has_spoken},
      {.id = kUnknownMethodAnswered,
       .level = Level::must,
       .clause = "Messages",
       .requirement = "a request for an unknown method is answered, and the plugin goes on serving",
       .usual_cause = "the dispatcher has no default branch, or the failed lookup throws",
       .fix = "answer any method that you do not have with the error -32601",
       .broken_by = "ignores-unknown-methods",
       .after = after.is_open,
       .check = answers_unknown_method},
      {.id = "jsonrpc/unknown-method/code",
       .level = Level::should,
       .clause = "Messages",
       .requirement = "an unknown method gets the error -32601",
       .usual_cause = "all failures share one code, or an unknown method falls through to a handler for another",
       .fix = "use -32601 when the method is not found",
       .broken_by = "wrong-unknown-method-code",
       .after = kUnknownMethodAnswered,
       .check = unknown_method_is_not_found},
      {.id = "jsonrpc/notification/no-reply",
       .level = Level::must,
       .clause = "Messages",
       .requirement = "a notification gets no response",
       .usual_cause = "the dispatcher answers every message, whether it has an id or not",
       .fix = "send nothing for a message with no id, not even an error",
       .broken_by = "answers-notifications",
       .after = kUnknownMethodAnswered,
       .check = notification_gets_no_reply},
      {.id = "jsonrpc/notification/unknown-ignored",
       .level = Level::should,
       .clause = "Messages",
       .requirement = "an unknown notification is ignored",
       .usual_cause = "the dispatcher reads the id of every message, and a notification has none",
       .fix = "check for an id first, and drop notifications that you do not know",
       .broken_by = "dies-on-notifications",
       .after = kUnknownMethodAnswered,
       .check = survives_unknown_notification},
      {.id = "jsonrpc/params/optional",
       .level = Level::must,
       .clause = "Messages",
       .requirement = "a request with no params is answered",
       .usual_cause = R"(the dispatcher reads "params" from every request)",
       .fix = "treat absent params as an empty object",
       .broken_by = "needs-params",
       .after = kUnknownMethodAnswered,
       .check = takes_request_without_params},
      {.id = "jsonrpc/many-in-flight",
       .level = Level::must,
       .clause = "Messages",
       .requirement = "each of 256 requests in flight at once is answered",
       .usual_cause = "requests that come while one is being handled are dropped, or concurrent writes interleave",
       .fix = "queue the requests, and let one writer send each message whole",
       .broken_by = "drops-a-request",
       .after = "framing/joined-input",
       .check = answers_all_in_flight},
      {.id = "calls/answered",
       .level = Level::must,
       .clause = "Messages",
       .requirement = "each call listed with --calls finds its method and is answered, and the plugin goes on serving",
       .usual_cause = "the handler is not registered, never returns, or throws past the dispatcher",
       .fix = "register it during activation, and turn whatever it throws into an error response",
       .broken_by = "dies-in-handler",
       .after = kUnknownMethodAnswered,
       .check = answers_listed_calls,
       .needs = Needs::calls},
  };
}

}  // namespace plugboard::conformance::common
