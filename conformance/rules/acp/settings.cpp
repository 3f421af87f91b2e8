#include <algorithm>

#include <fmt/core.h>

#include "plugboard/conformance/rules/acp/steps.hpp"
#include "plugboard/conformance/rules/acp/suite.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::conformance::acp {
namespace {

using wire::JsonView;

constexpr std::string_view kSetsOption = "config/set-returns-all";

const Message& set_mode(Probe& plugin, JsonView session, std::string_view mode) {
  return plugin.call("session/set_mode",
                     wire::ObjectWriter().json("sessionId", session.raw()).json("modeId", mode).finish(),
                     kAgentPatience);
}

const Message& set_option(Probe& plugin, JsonView session, std::string_view option, std::string_view value) {
  const std::string params =
      wire::ObjectWriter().json("sessionId", session.raw()).json("configId", option).json("value", value).finish();
  return plugin.call("session/set_config_option", params, kAgentPatience);
}

JsonView option_in(const Message& reply, JsonView id) {
  for (const JsonView option : reply.result["configOptions"].elements()) {
    if (same_value(option["id"], id)) return option;
  }
  return {};
}

// An agent may remember a setting. So one is changed only under --exercise, and is then set back.
Verdict sets_mode(Probe& plugin) {
  const auto [session, modes] = create_session(plugin, session_params(plugin)).result.pick("sessionId", "modes");
  const JsonView current = modes["currentModeId"];
  if (!current.is_string()) return skip("the agent has no modes");
  const Message& same = set_mode(plugin, session, current.raw());
  require_pass(expect_answer(same.result.present(), "session/set_mode", same));
  if (!plugin.options().exercise) return pass();
  // Some modes are refused for good reasons, as to the superuser.
  Verdict verdict = pass();
  for (const JsonView mode : modes["availableModes"].elements()) {
    if (same_value(mode["id"], current)) continue;
    const Message& reply = set_mode(plugin, session, mode["id"].raw());
    set_mode(plugin, session, current.raw());
    if (reply.result.present()) return pass();
    verdict = gap("a change of mode ends with " + reply.describe_answer());
  }
  return verdict;
}

Verdict sets_option(Probe& plugin) {
  const auto [session, listed] =
      create_session(plugin, session_params(plugin)).result.pick("sessionId", "configOptions");
  const std::vector<JsonView> options = listed.elements();
  if (options.empty() || !options.front()["currentValue"].is_string()) return skip("the agent has no config options");
  const Message& reply =
      set_option(plugin, session, options.front()["id"].raw(), options.front()["currentValue"].raw());
  require_pass(expect_answer(reply.result.present(), "session/set_config_option", reply));
  const JsonView after = reply.result["configOptions"];
  for (const JsonView option : options) {
    if (!after.is_array() || option_in(reply, option["id"]).present()) continue;
    return fail(fmt::format("the answer to session/set_config_option lacks the option {}", describe(option["id"])),
                reply.evidence(after));
  }
  return pass();
}

Verdict applies_option(Probe& plugin) {
  const auto [session, listed] =
      create_session(plugin, session_params(plugin)).result.pick("sessionId", "configOptions");
  std::vector<JsonView> options = listed.elements();
  // Agents list the weightiest first, such as the mode that decides what they ask.
  std::ranges::reverse(options);
  for (const JsonView option : options) {
    const JsonView current = option["currentValue"];
    const std::vector<JsonView> values = values_of(option);
    const auto other = std::ranges::find_if(values, [&](JsonView value) { return !same_value(value, current); });
    if (other == values.end()) continue;
    const Message& reply = set_option(plugin, session, option["id"].raw(), other->raw());
    set_option(plugin, session, option["id"].raw(), current.raw());
    if (reply.error.present()) continue;
    const JsonView shown = option_in(reply, option["id"])["currentValue"];
    if (same_value(shown, *other)) return pass();
    return fail(fmt::format("the option {} was set to {}, but the answer has {}", describe(option["id"]),
                            describe(*other), describe(shown)),
                reply.evidence(shown));
  }
  return gap("the agent has no option that can be changed");
}

Verdict refuses_unknown_setting(Probe& plugin) {
  constexpr std::string_view kUnknown = R"("_plugboard")";
  const auto [session, modes, listed] =
      create_session(plugin, session_params(plugin)).result.pick("sessionId", "modes", "configOptions");
  const std::vector<JsonView> options = listed.elements();
  if (!modes.is_object() && options.empty()) return skip("the agent has no modes and no config options");
  plugin.provoke();
  const auto require_refusal = [&](const Message& reply, std::string_view what) {
    plugin.discard_provoked_findings();
    // That the method is missing is for the rules on setting.
    if (reply.is_error(wire::error_codes::kMethodNotFound)) throw Interrupted{skip("the agent takes no such setting")};
    require_pass(expect_answer(reply.is_error(wire::error_codes::kInvalidParams), what, reply));
  };
  if (modes.is_object()) {
    const Message& reply = set_mode(plugin, session, kUnknown);
    if (reply.result.present()) set_mode(plugin, session, modes["currentModeId"].raw());
    require_refusal(reply, "session/set_mode for an unknown mode");
  }
  if (options.empty()) return pass();
  require_refusal(set_option(plugin, session, kUnknown, kUnknown), "session/set_config_option for an unknown option");
  const auto [id, current] = options.back().pick("id", "currentValue");
  const Message& reply = set_option(plugin, session, id.raw(), kUnknown);
  if (reply.result.present()) set_option(plugin, session, id.raw(), current.raw());
  require_refusal(reply, "session/set_config_option with an unknown value");
  return pass();
}

}  // namespace

common::Rules setting_rules() {
  return {
      {.id = findings::kModeListed,
       .level = Level::must,
       .clause = "Modes and options",
       .requirement = "currentModeId is among availableModes",
       .usual_cause = "the default mode is not listed",
       .fix = "list it too",
       .broken_by = "unlisted-mode",
       .after = kSessionCreated,
       .occasion = occasions::kModes},
      {.id = "modes/set",
       .level = Level::must,
       .clause = "Modes and options",
       .requirement = "session/set_mode is answered with a result if the session has modes",
       .usual_cause = "modes are listed, but there is no handler",
       .fix = "set the mode, and answer {}",
       .broken_by = "set-mode-fails",
       .after = kSessionCreated,
       .check = sets_mode},
      {.id = findings::kValueListed,
       .level = Level::should,
       .clause = "Modes and options",
       .requirement = "a select option's currentValue is among its options",
       .usual_cause = "the value comes from the user's settings, and the list from elsewhere",
       .fix = "list the current value too",
       .broken_by = "unlisted-value",
       .after = kSessionCreated,
       .occasion = occasions::kOption},
      {.id = kSetsOption,
       .level = Level::must,
       .clause = "Modes and options",
       .requirement = "session/set_config_option is answered with all the options",
       .usual_cause = "only the option that was set comes back, so the client drops the others",
       .fix = "answer with the whole list",
       .broken_by = "set-option-gives-none",
       .after = kSessionCreated,
       .check = sets_option},
      {.id = "config/change-applied",
       .level = Level::must,
       .clause = "Modes and options",
       .requirement = "the answer to session/set_config_option has the new value",
       .usual_cause = "the answer is built before the change, or from a constant",
       .fix = "store the value, and answer with the options as they then are",
       .broken_by = "option-keeps-value",
       .after = kSetsOption,
       .check = applies_option,
       .needs = Needs::exercise},
      {.id = "host-error/unknown-setting",
       .level = Level::should,
       .clause = "Errors",
       .requirement = "an unknown mode, option or value gets the error -32602",
       .usual_cause = "it is stored without being checked, or the failed lookup is reported as any other fault",
       .fix = "answer one that the session does not list with -32602",
       .broken_by = "takes-any-mode",
       .after = kTurnEnds,
       .check = refuses_unknown_setting},
  };
}

}  // namespace plugboard::conformance::acp
