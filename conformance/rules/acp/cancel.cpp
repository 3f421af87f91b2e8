#include <fmt/core.h>

#include "plugboard/conformance/rules/acp/edit_turn.hpp"
#include "plugboard/conformance/rules/acp/steps.hpp"
#include "plugboard/conformance/rules/acp/suite.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::conformance::acp {
namespace {

using namespace std::chrono_literals;

// Returns the answer to a turn that `interrupt` has met under way, `age` after its first words.
const Message& interrupt_turn(Probe& plugin, Duration age,
                              const std::function<void(const std::string& session, const std::string& id)>& interrupt) {
  const std::string session = new_session(plugin);
  const std::size_t earlier = open(plugin).updates.size();
  const std::string id = prompt(plugin, session, kLongPrompt);
  await_first_words(plugin, session, id, earlier);
  if (plugin.answers_within(id, age)) throw Interrupted{gap("the agent's turn is over before it can be cancelled")};
  interrupt(session, id);
  const Message& reply = plugin.reply_to(id, kTurnPatience);
  plugin.catch_up();
  return reply;
}

// A cancel may cross the turn's own end. It cannot do so both at once and a while later, so it gets a second try.
Verdict ends_as_cancelled(Probe& plugin, std::string_view what,
                          const std::function<void(const std::string& session)>& cancel) {
  std::string aside;  // A request ahead of the cancel, whose answer shows when the agent got to read it.
  Clock::time_point sent;
  const auto interrupt = [&](const std::string& session, const std::string& /*id*/) {
    aside = plugin.request(plugin.idle_method(), "{}");
    sent = Clock::now();
    cancel(session);
  };
  const Message& first = interrupt_turn(plugin, 0ms, interrupt);
  if (is_cancelled(first)) {
    listen_a_moment(plugin);
    return pass();
  }
  const Message& reply = interrupt_turn(plugin, first.error.present() ? 0ms : 150ms, interrupt);
  Verdict verdict = expect_answer(is_cancelled(reply), fmt::format("a prompt, after {},", what), reply);
  if (reply.error.present()) verdict.signs.insert(signs::kError);
  const Message* const other = plugin.reply_so_far(aside);
  if (verdict.status == Status::fail && other && other->number > reply.number && Clock::now() - sent > kAfterwards) {
    verdict.message += "; a request sent ahead of that was answered only after the turn";
    verdict.signs.insert(signs::kAnsweredAfterTurn);
  }
  return verdict;
}

Verdict cancels(Probe& plugin) {
  return ends_as_cancelled(plugin, "session/cancel",
                           [&](const std::string& session) { plugin.notify("session/cancel", only_session(session)); });
}

Verdict close_cancels(Probe& plugin) {
  open_with(plugin, "sessionCapabilities.close");
  return ends_as_cancelled(plugin, "session/close",
                           [&](const std::string& session) { plugin.request("session/close", only_session(session)); });
}

// Support is optional, so a session/cancel follows, to end the turn of an agent that ignores it.
Verdict answers_cancelled_request(Probe& plugin) {
  plugin.require(kNoReplyToNotifications);
  const Message& reply = interrupt_turn(plugin, 0ms, [&](const std::string& session, const std::string& id) {
    plugin.notify("$/cancel_request", wire::ObjectWriter().json("requestId", id).finish());
    plugin.catch_up();
    plugin.notify("session/cancel", only_session(session));
  });
  return expect_answer(reply.result.present() || reply.is_error(wire::error_codes::kCancelled),
                       "a prompt, after $/cancel_request,", reply);
}

// As when the notification crosses the answer.
Verdict survives_late_cancel_request(Probe& plugin) {
  plugin.open();
  plugin.collect_strays();
  plugin.notify("$/cancel_request", R"({"requestId":987654})");
  return sends_no_stray_response(plugin, "it answered a $/cancel_request that found no request");
}

// The turn waits for the permission, so here the cancel cannot cross its end.
Verdict cancels_during_permission(Probe& plugin) {
  auto& agent = plugin.conversation<AcpConversation>();
  agent.permissions = AcpConversation::Permissions::left_open;
  offer_to_write_files(plugin);
  const std::string session = new_session(plugin);
  const std::string id = prompt(plugin, session, edit_prompt(plugin));
  plugin.wait_until([&] { return plugin.reply_so_far(id) || !agent.open_permissions.empty(); }, "ending its turn",
                    kTurnPatience);
  if (plugin.reply_so_far(id)) return gap("the agent asked for no permission");
  plugin.notify("session/cancel", only_session(session));
  agent.permissions = AcpConversation::Permissions::rejected;
  for (const Message* request : agent.open_permissions)
    answer_permission(plugin, *request, dialects::kCancelledOutcome);
  const Message& reply = plugin.reply_to(id, kTurnPatience);
  listen_a_moment(plugin);
  if (const Verdict file = left_file_unwritten(plugin, session, "the outcome cancelled"); file.status == Status::fail)
    plugin.record({{findings::kRefusalIgnored, file.message}, *file.evidence});
  return expect_answer(is_cancelled(reply), "a prompt that was cancelled while it asked for permission", reply);
}

Verdict survives_idle_cancel(Probe& plugin) {
  const std::string session = new_session(plugin);
  plugin.notify("session/cancel", only_session(session));
  new_session(plugin);
  return pass();
}

Verdict goes_on_after_cancel(Probe& plugin) {
  std::string cancelled;
  try {
    interrupt_turn(plugin, 0ms, [&](const std::string& session, const std::string& /*id*/) {
      cancelled = session;
      plugin.notify("session/cancel", only_session(session));
    });
  } catch (Interrupted& interrupted) {
    // An agent may lose a cancel only now and then, so the rule on cancels may have passed.
    if (cancelled.empty() || interrupted.verdict.ending == Ending::none) throw;
    interrupted.finding = {kCancels, "after session/cancel, " + interrupted.verdict.message};
    plugin.record({*interrupted.finding, {}});
    throw;
  }
  const Message& reply = plugin.reply_to(prompt(plugin, cancelled, kShortPrompt), kTurnPatience);
  return expect_answer(reply.result.present() && !is_cancelled(reply), "the prompt after a cancelled one", reply);
}

}  // namespace

common::Rules cancel_rules() {
  return {
      {.id = kCancels,
       .level = Level::must,
       .clause = "Cancellation",
       .requirement = "a turn that is cancelled is answered with the stop reason cancelled",
       .usual_cause = "the abort comes out as an error or as end_turn, or stdin is not read during a turn",
       .fix = R"(on session/cancel, stop the turn and answer its prompt with {"stopReason": "cancelled"})",
       .broken_by = "cancel-gives-error",
       .after = kTurnEnds,
       .check = cancels,
       .causes = {{.sign = signs::kAnsweredAfterTurn,
                   .text = "it serves no other message during a turn, so the cancel is read too late",
                   .broken_by = "deaf-during-turn",
                   .fix = "run the turn beside the loop that reads stdin, not inside it"},
                  {.sign = signs::kError,
                   .text = "the abort comes out as an error",
                   .broken_by = "abort-as-error",
                   .fix = "catch the abort, and answer with the stop reason cancelled"}}},
      {.id = "cancel/during-permission",
       .level = Level::must,
       .clause = "Cancellation",
       .requirement =
           "a turn that is cancelled while it asks for permission is answered with the stop reason cancelled",
       .usual_cause = "the outcome cancelled is taken for a rejection, and the turn ends as usual",
       .fix = "answer with the stop reason cancelled, also when the cancel comes while you wait for a permission",
       .broken_by = "cancel-as-rejection",
       .after = kTurnEnds,
       .check = cancels_during_permission,
       .follows_from = {kCancels, kRejectedTurnEnds}},
      {.id = findings::kAfterCancel,
       .level = Level::must,
       .clause = "Cancellation",
       .requirement = "a cancelled turn's updates all come before its answer",
       .usual_cause = "the answer is sent from the cancel's handler, while the work winds down",
       .fix = "wait for the model and the tools to stop, and answer last",
       .broken_by = "talks-after-cancel",
       .after = kCancels},
      {.id = "cancel/session-goes-on",
       .level = Level::should,
       .clause = "Cancellation",
       .requirement = "the prompt after a cancelled one is served as usual",
       .usual_cause = "the cancel's flag is never cleared",
       .fix = "let a cancel affect only the turn that it finds",
       .broken_by = "stays-cancelled",
       .after = kCancels,
       .check = goes_on_after_cancel},
      {.id = "cancel/without-turn",
       .level = Level::must,
       .clause = "Cancellation",
       .requirement = "a cancel that finds no turn, as when it crosses the turn's end, does no harm",
       .usual_cause = "the handler uses the current turn without checking that there is one",
       .fix = "do nothing if there is none",
       .broken_by = "dies-on-idle-cancel",
       .after = kSessionCreated,
       .check = survives_idle_cancel},
      {.id = "cancel/by-close",
       .level = Level::must,
       .clause = "Cancellation",
       .requirement = "session/close cancels the session's turn",
       .usual_cause = "the session is freed, and its prompt is left open or fails",
       .fix = "cancel as for session/cancel, and then free it",
       .broken_by = "close-fails-turn",
       .after = kCancels,
       .check = close_cancels,
       .follows_from = {"session/close/answered"}},
      {.id = "cancel/by-request-id",
       .level = Level::must,
       .clause = "Cancellation",
       .requirement = "after $/cancel_request, a prompt gets a result or the error -32800",
       .usual_cause = "the abort comes out as an internal error",
       .fix = "answer with -32800, or ignore the notification",
       .broken_by = "cancel-request-gives-error",
       .after = kCancels,
       .check = answers_cancelled_request,
       .informed_by = {kNoReplyToNotifications}},
      {.id = "cancel/unknown-request-id",
       .level = Level::must,
       .clause = "Cancellation",
       .requirement = "a $/cancel_request that finds no request, as when it crosses the answer, is ignored",
       .usual_cause = "the handler uses the request without checking that there is one",
       .fix = "do nothing if there is none",
       .broken_by = "dies-on-late-cancel-request",
       .after = "jsonrpc/notification/unknown-ignored",
       .check = survives_late_cancel_request,
       .follows_from = {kNoReplyToNotifications}},
  };
}

}  // namespace plugboard::conformance::acp
