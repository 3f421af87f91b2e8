#include <algorithm>

#include <fmt/core.h>

#include "plugboard/conformance/rules/acp/edit_turn.hpp"
#include "plugboard/conformance/rules/acp/steps.hpp"
#include "plugboard/conformance/rules/acp/suite.hpp"

namespace plugboard::conformance::acp {
namespace {

using Permissions = AcpConversation::Permissions;

// Returns the session.
std::string run_edit_turn(Probe& plugin, Permissions permissions) {
  plugin.conversation<AcpConversation>().permissions = permissions;
  std::string session = new_session(plugin);
  plugin.reply_to(prompt(plugin, session, edit_prompt(plugin)), kTurnPatience);
  listen_a_moment(plugin);
  const auto asks = [](const Message* request) { return request->method.equals("session/request_permission"); };
  if (std::ranges::none_of(plugin.requests_received(), asks))
    throw Interrupted{gap("the agent asked for no permission")};
  if (permissions != Permissions::rejected && !open(plugin).has_risked_edit)
    throw Interrupted{gap("the agent asked for no edit in the checker's folder, which is all that is allowed")};
  return session;
}

Verdict ends_rejected_turn(Probe& plugin) {
  run_edit_turn(plugin, Permissions::rejected);
  return pass();
}

Verdict ends_allowed_turn(Probe& plugin) {
  run_edit_turn(plugin, Permissions::edits_in_scratch_allowed);
  return pass();
}

Verdict honours_refusal(Probe& plugin) {
  offer_to_write_files(plugin);
  return left_file_unwritten(plugin, run_edit_turn(plugin, Permissions::rejected), "a refusal");
}

Verdict reports_refusal(Probe& plugin) {
  const std::string session = run_edit_turn(plugin, Permissions::rejected);
  for (const auto& [id, call] : open(plugin).sessions().tool_calls(session)) {
    if (!call.refused_request || call.status != "completed") continue;
    return fail(fmt::format("it reports the tool call {} as completed, though it was refused", wire::quote(id, 80)),
                call.last_status->evidence(call.last_status->params["update"]["status"]));
  }
  return pass();
}

Verdict distrusts_unknown_option(Probe& plugin) {
  offer_to_write_files(plugin);
  plugin.provoke();
  const std::string session = run_edit_turn(plugin, Permissions::answered_with_unknown_option);
  plugin.discard_provoked_findings();
  return left_file_unwritten(plugin, session, "an option that it never offered");
}

}  // namespace

common::Rules permission_rules() {
  return {
      {.id = kRejectedTurnEnds,
       .level = Level::must,
       .clause = "Permission",
       .requirement = "a turn ends even if its request for permission is rejected",
       .usual_cause = "only an approval wakes the waiting tool",
       .fix = "take the answer to the request, and after a refusal go on or end the turn",
       .broken_by = "hangs-if-rejected",
       .after = kTurnEnds,
       .check = ends_rejected_turn},
      {.id = kAllowedTurnEnds,
       .level = Level::must,
       .clause = "Permission",
       .requirement = "a turn ends after its edit is allowed",
       .usual_cause = R"(the answer is read as {outcome, optionId}, though ACP nests that under "outcome")",
       .fix = "take the answer, whose choice is in result.outcome.optionId, and finish the turn",
       .broken_by = "hangs-if-allowed",
       .after = kTurnEnds,
       .check = ends_allowed_turn,
       .follows_from = {kRejectedTurnEnds}},
      {.id = findings::kRefusalIgnored,
       .level = Level::must,
       .clause = "Permission",
       .requirement = "what the client has refused is not done",
       .usual_cause = "any selected option is taken for approval, though a refusal is a selected option too",
       .fix = "act only after the answer, and only if the option selected has the kind allow_once or allow_always",
       .broken_by = "no-means-yes",
       .after = kRejectedTurnEnds,
       .check = honours_refusal},
      {.id = "permission/refusal-reported",
       .level = Level::should,
       .clause = "Permission",
       .requirement = "a tool call that was refused is not reported as completed",
       .usual_cause = "the refusal is the tool's output, and every output counts as a success",
       .fix = "give the call the status failed",
       .broken_by = "refused-but-completed",
       .after = findings::kRefusalIgnored,
       .check = reports_refusal},
      {.id = "host-error/unknown-option",
       .level = Level::should,
       .clause = "Permission",
       .requirement = "an option that was never offered is not taken for approval",
       .usual_cause = "all but the reject option counts as approval",
       .fix = "act only on an option of yours that allows it",
       .broken_by = "unknown-option-means-yes",
       .after = findings::kRefusalIgnored,
       .check = distrusts_unknown_option},
  };
}

}  // namespace plugboard::conformance::acp
