#include "plugboard/conformance/frame_diagnosis.hpp"
#include "plugboard/conformance/rules/common/tool_calls.hpp"

namespace plugboard::conformance::common {
namespace {

constexpr std::string_view kUnknownNotification = "_plugboard/no-such-notification";

// Most rules need a request that does nothing. Looks for another, and says whether there is one.
bool finds_spare_method(Probe& plugin) {
  const DialectTraits& traits = plugin.run_context().suite.traits;
  std::vector<std::string_view> methods = traits.spare_methods;
  if (!traits.shutdown_method.empty()) methods.push_back(traits.shutdown_method);
  for (const std::string_view method : methods) {
    const Verdict verdict = plugin.start_over([&](Probe& fresh) {
      fresh.open();
      if (method == traits.shutdown_method) {
        fresh.notify(method, "{}");
        const auto status = fresh.wait_for_exit(fresh.exit_patience());
        return expect(status && status->code == 0, "");
      }
      const auto is_answered = [&] {
        return fresh.answers_within(fresh.request(method, "{}"), fresh.options().timeout);
      };
      if (!is_answered()) return fail("");
      // A second time, since it must also go on serving.
      return expect(is_answered(), "");
    });
    if (verdict.status != Status::pass) continue;
    plugin.ledger().set_spare_method(method);
    return true;
  }
  return false;
}

Verdict answers_unknown_method(Probe& plugin) {
  plugin.open();
  try {
    plugin.call(kUnknownMethod, "{}");
    plugin.round_trip();  // An error must not be the end of it.
  } catch (Interrupted& interrupted) {
    interrupted.verdict.has_workaround = finds_spare_method(plugin);
    throw;
  }
  return pass();
}

Verdict unknown_method_is_not_found(Probe& plugin) {
  plugin.require(kUnknownMethodAnswered);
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
  const std::string_view query = plugin.run_context().suite.traits.query;
  if (!query.empty()) plugin.write_pieces({plugin.frame(wire::encode_notification(query, "{}"))});
  // Replies may be reordered, so a later answer does not yet show that none is coming. The end of its output does.
  if (!plugin.idle_is_shutdown()) plugin.reply_unless_gone(plugin.request(plugin.idle_method(), "{}"));
  plugin.finish();
  plugin.discard_provoked_findings();
  if (plugin.strays().empty()) return pass();
  const Message& reply = *plugin.strays().front();
  const bool is_to_query = !query.empty() && reply.result["tools"].present();
  return fail("it answered the notification " + wire::quote(is_to_query ? query : kUnknownNotification),
              reply.evidence());
}

Verdict survives_unknown_notification(Probe& plugin) {
  send_unknown_notification(plugin);
  plugin.round_trip();
  return pass();
}

Verdict takes_request_without_params(Probe& plugin) {
  plugin.open();
  const std::string id = plugin.next_id();
  plugin.write(plugin.frame(plugin.idle_message(id, "")));
  plugin.await_idle(id);
  return pass();
}

Verdict answers_all_in_flight(Probe& plugin) {
  if (plugin.idle_is_shutdown()) plugin.require(kUnknownMethodAnswered);
  plugin.open();
  std::vector<std::string> ids(256);
  for (std::string& id : ids) id = plugin.request(plugin.idle_method(), "{}");
  for (const std::string& id : ids) plugin.reply_to(id);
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
       .after = kJoinedInput,
       .check = answers_all_in_flight},
      {.id = kCallsAnswered,
       .level = Level::must,
       .clause = "Messages",
       .requirement = "each call listed with --calls finds its method and is answered, and the plugin goes on serving",
       .usual_cause = "the handler is not registered, never returns, or throws past the dispatcher",
       .fix = "register it during activation, and turn whatever it throws into an error response",
       .broken_by = "dies-in-handler",
       .after = kUnknownMethodAnswered,
       .check = make_allowed_calls,
       .needs = Needs::calls,
       .informed_by = {kNonAsciiText}},
      {.id = kCallsExpected,
       .level = Level::must,
       .clause = "Messages",
       .requirement = "the result of each call listed with --calls contains its expect",
       .usual_cause = "the handler has changed, or the expectation is out of date",
       .fix = "correct the handler, or the expect",
       .broken_by = "echo-fails",
       .after = kCallsAnswered,
       .occasion = kCallWithExpect},
      {.id = kWrappedTwice,
       .level = Level::must,
       .clause = "Messages",
       .requirement = "a result is the value itself, not a whole response",
       .cause = "the handler builds a response, and the dispatcher wraps that a second time",
       .fix = "let the handler return only the value",
       .broken_by = "wraps-twice",
       .after = after.is_open},
  };
}

}  // namespace plugboard::conformance::common
