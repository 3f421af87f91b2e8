#include <fmt/core.h>

#include "plugboard/conformance/rules/ora_ipc/conversation.hpp"
#include "plugboard/conformance/rules/ora_ipc/suite.hpp"

namespace plugboard::conformance::ora_ipc {
namespace {

constexpr std::string_view kDeactivateAnswered = "lifecycle/deactivate/answered";

Verdict answers_initialize(Probe& plugin) {
  initialize(plugin);
  return pass();
}

Verdict answers_activate(Probe& plugin) {
  plugin.open();
  return pass();
}

Verdict activates_lazily(Probe& plugin) {
  plugin.set_up([&] { initialize(plugin); });
  plugin.succeed(spec::kActivate, spec::reason_params(spec::reasons::kLazyInvocation));
  return pass();
}

Verdict deactivates_for(Probe& plugin, std::string_view reason) {
  plugin.open();
  plugin.succeed(spec::kDeactivate, spec::reason_params(reason));
  return pass();
}

Verdict exits_within(Probe& plugin, Duration limit) {
  if (plugin.wait_for_exit(limit)) return pass();
  return fail(fmt::format("it was still running {:g} s after $/exit{}", to_seconds(limit), plugin.quote_log()));
}

Verdict exits_when_told(Probe& plugin) {
  plugin.open();
  plugin.stop_politely();
  return exits_within(plugin, plugin.options().timeout);
}

Verdict exits_with_zero(Probe& plugin) {
  if (Verdict exited = exits_when_told(plugin); exited.status != Status::pass) return exited;
  const auto status = plugin.wait_for_exit({});
  return status->code == 0 ? pass() : plugin.breakdown("after $/exit it " + status->describe());
}

Verdict exits_while_running(Probe& plugin) {
  plugin.open();
  plugin.notify(spec::kExit);
  return exits_within(plugin, plugin.exit_patience());
}

Verdict exits_before_activation(Probe& plugin) {
  plugin.set_up([&] { initialize(plugin); });
  plugin.notify(spec::kExit);
  return exits_within(plugin, plugin.exit_patience());
}

// Null if it refused, by an error or by exiting.
const Message* reply_if_accepted(Probe& plugin, std::string_view method, std::string_view params) {
  plugin.provoke();
  const Message* const reply = plugin.reply_unless_gone(plugin.request(method, params));
  plugin.discard_provoked_findings();
  return reply && reply->result.present() ? reply : nullptr;
}

Verdict does_not_claim_other_version(Probe& plugin) {
  constexpr int kNoSuchVersion = 99;
  const Message* const reply =
      reply_if_accepted(plugin, spec::kInitialize, initialize_params(plugin, kSessionId, kNoSuchVersion));
  if (!reply || reply->result["wireVersion"].integer() != kNoSuchVersion) return pass();
  return about(*reply, fail(fmt::format("offered wireVersion {}, it agreed to it", kNoSuchVersion)));
}

Verdict refuses_early_activate(Probe& plugin) {
  const Message* const reply =
      reply_if_accepted(plugin, spec::kActivate, spec::reason_params(spec::reasons::kManualStart));
  return reply ? about(*reply, fail("it accepted $/activate as the first message")) : pass();
}

Verdict refuses_second_initialize(Probe& plugin) {
  plugin.open();
  const Message* const reply = reply_if_accepted(plugin, spec::kInitialize, initialize_params(plugin));
  return reply ? about(*reply, fail("it accepted a second $/initialize")) : pass();
}

Verdict answers_before_activation(Probe& plugin) {
  plugin.require(common::kUnknownMethodAnswered);
  plugin.set_up([&] { initialize(plugin); });
  reply_if_accepted(plugin, kUnknownMethod, "{}");
  return pass();
}

Verdict answers_after_deactivation(Probe& plugin) {
  plugin.require(common::kUnknownMethodAnswered);
  deactivates_for(plugin, spec::reasons::kManualStop);
  reply_if_accepted(plugin, kUnknownMethod, "{}");
  return pass();
}

common::Rules start_rules() {
  return {
      {.id = kInitializeAnswered,
       .level = Level::must,
       .clause = "Lifecycle",
       .requirement = "the plugin starts, and answers $/initialize with a result",
       .usual_cause =
           "it fails while loading, has no handler for $/initialize, or expects lines where ora-ipc has frames",
       .fix = "start without fail, and read frames of [length: 4 bytes][type: 1 byte][JSON] from stdin as bytes",
       .broken_by = "exits-at-start",
       .after = common::kManifestValid,
       .check = answers_initialize},
      {.id = spec::findings::kWireVersion,
       .level = Level::must,
       .clause = "Lifecycle",
       .requirement = R"(the result of $/initialize has "wireVersion": 1)",
       .usual_cause = "the member is missing, is a string, or holds the plugin's own version",
       .fix = R"(answer with "wireVersion": 1, as a number)",
       .broken_by = "wrong-wire-version",
       .after = kInitializeAnswered},
      {.id = spec::findings::kRuntimeVersion,
       .level = Level::must,
       .clause = "Lifecycle",
       .requirement = R"(the result of $/initialize has a string "runtimeVersion")",
       .usual_cause = "the member is missing",
       .fix = R"(add "runtimeVersion" with the version of your SDK or runtime, such as "1.0.0")",
       .broken_by = "no-runtime-version",
       .after = kInitializeAnswered},
      {.id = spec::findings::kSessionEcho,
       .level = Level::must,
       .clause = "Lifecycle",
       .requirement = R"(the result of $/initialize repeats the host's "sessionId")",
       .usual_cause = "the member is missing, or the plugin makes up its own",
       .fix = "copy params.sessionId into the result",
       .broken_by = "own-session-id",
       .after = kInitializeAnswered},
      {.id = spec::findings::kPluginEcho,
       .level = Level::must,
       .clause = "Lifecycle",
       .requirement = R"(the result of $/initialize repeats the id and version in the host's "plugin")",
       .usual_cause = "the member is missing, or holds constants from the plugin's code",
       .fix = "copy params.plugin into the result",
       .broken_by = "own-plugin-id",
       .after = kInitializeAnswered},
      {.id = kActivateAnswered,
       .level = Level::must,
       .clause = "Lifecycle",
       .requirement = "$/activate is answered with a result",
       .usual_cause = "the activation code fails, there is no handler, or the plugin exits after one message",
       .fix = R"(keep reading after $/initialize, and answer $/activate with {"providers": []} once you are ready)",
       .broken_by = "activate-fails",
       .after = kInitializeAnswered,
       .check = answers_activate},
      {.id = spec::findings::kProviders,
       .level = Level::must,
       .clause = "Lifecycle",
       .requirement = R"(the result of $/activate has an array "providers")",
       .usual_cause = "the handler returns nothing, or an empty object",
       .fix = R"(answer with {"providers": []})",
       .broken_by = "no-providers",
       .after = kActivateAnswered},
      {.id = "lifecycle/activate/lazy",
       .level = Level::must,
       .clause = "Lifecycle",
       .requirement = "$/activate also works with the reason lazyInvocation",
       .usual_cause = "only manualStart is expected",
       .fix = "activate in the same way for either reason",
       .broken_by = "refuses-lazy-activation",
       .after = kActivateAnswered,
       .check = activates_lazily},
  };
}

common::Rules stop_rules() {
  return {
      {.id = kDeactivateAnswered,
       .level = Level::must,
       .clause = "Stopping",
       .requirement = "$/deactivate is answered with a result",
       .usual_cause = "there is no handler, the clean-up never ends, or the plugin exits in place of answering",
       .fix = "release what you hold, answer with null, and wait for $/exit",
       .broken_by = "ignores-deactivate",
       .after = kActivateAnswered,
       .check = [](Probe& plugin) { return deactivates_for(plugin, spec::reasons::kManualStop); }},
      {.id = findings::kDeactivateResult,
       .level = Level::must,
       .clause = "Stopping",
       .requirement = "the result of $/deactivate is null",
       .usual_cause = "the handler returns an object or a status",
       .fix = R"(answer with "result": null)",
       .broken_by = "deactivate-gives-object",
       .after = kDeactivateAnswered},
      {.id = "lifecycle/deactivate/any-reason",
       .level = Level::must,
       .clause = "Stopping",
       .requirement = "$/deactivate also works with a reason other than manualStop",
       .usual_cause = "the reason is matched against an incomplete list",
       .fix = "accept manualStop, disable, uninstall, shutdown and grantChanged, or do not look at the reason",
       .broken_by = "knows-one-stop-reason",
       .after = kDeactivateAnswered,
       .check = [](Probe& plugin) { return deactivates_for(plugin, spec::reasons::kShutdown); }},
      {.id = kExits,
       .level = Level::must,
       .clause = "Stopping",
       .requirement = "after $/deactivate, $/exit makes the process exit while its stdin is still open",
       .usual_cause =
           "$/exit is a notification and is dropped with the unknown ones, or a timer or thread keeps the process "
           "alive",
       .fix = "exit explicitly when $/exit arrives",
       .broken_by = "ignores-exit",
       .after = kDeactivateAnswered,
       .check = exits_when_told},
      {.id = "lifecycle/exit/status-zero",
       .level = Level::must,
       .clause = "Stopping",
       .requirement = "the exit status after $/exit is 0",
       .usual_cause =
           "the plugin crashes on the way out, for instance on reading the id that a notification does not have",
       .fix = "handle $/exit before anything that expects a request, and exit with 0",
       .broken_by = "exit-status-1",
       .after = kExits,
       .check = exits_with_zero},
      {.id = "lifecycle/exit/while-running",
       .level = Level::should,
       .clause = "Stopping",
       .requirement = "$/exit also works with no $/deactivate before it",
       .usual_cause = "$/exit is honoured in one phase only",
       .fix = "exit on $/exit in every phase",
       .broken_by = "needs-deactivate",
       .after = kExits,
       .check = exits_while_running},
      {.id = "lifecycle/exit/before-activate",
       .level = Level::should,
       .clause = "Stopping",
       .requirement = "$/exit also works on a plugin that was initialised but never activated",
       .usual_cause =
           "notifications are dropped until activation, as Ora's own SDK does, so a host must close stdin instead",
       .fix = "exit on $/exit in every phase",
       .broken_by = "ignores-early-exit",
       .after = kExits,
       .check = exits_before_activation},
  };
}

common::Rules order_rules() {
  return {
      {.id = "host-error/other-wire-version",
       .level = Level::should,
       .clause = "Lifecycle",
       .requirement = "the plugin does not agree to a wireVersion that it cannot speak",
       .usual_cause = "params.wireVersion is echoed whatever it is, as Ora's own SDK does",
       .fix = R"(always answer with "wireVersion": 1, or with an error if the host offers another)",
       .broken_by = "echoes-wire-version",
       .after = kInitializeAnswered,
       .check = does_not_claim_other_version},
      {.id = "host-error/request-before-activate",
       .level = Level::should,
       .clause = "Lifecycle",
       .requirement = "a request that comes before $/activate is not left hanging",
       .usual_cause = "requests are dropped until activation",
       .fix = "answer them with the error -32603",
       .broken_by = "drops-early-requests",
       .after = common::kUnknownMethodAnswered,
       .check = answers_before_activation},
      {.id = "host-error/request-after-deactivate",
       .level = Level::should,
       .clause = "Lifecycle",
       .requirement = "a request that comes after $/deactivate is not left hanging",
       .usual_cause = "requests are dropped once the plugin has been deactivated",
       .fix = "answer them with the error -32603",
       .broken_by = "drops-late-requests",
       .after = kDeactivateAnswered,
       .check = answers_after_deactivation,
       .informed_by = {common::kUnknownMethodAnswered}},
      {.id = "host-error/activate-first",
       .level = Level::info,
       .clause = "Lifecycle",
       .requirement = "$/activate before $/initialize is refused",
       .usual_cause = "the plugin keeps no phase, which does no harm under a correct host",
       .fix = "answer with an error until $/initialize has come",
       .broken_by = "activates-uninitialized",
       .after = kActivateAnswered,
       .check = refuses_early_activate},
      {.id = "host-error/initialize-twice",
       .level = Level::info,
       .clause = "Lifecycle",
       .requirement = "a second $/initialize is refused",
       .usual_cause = "the plugin keeps no phase, which does no harm under a correct host",
       .fix = "answer a repeated $/initialize with an error",
       .broken_by = "initializes-twice",
       .after = kActivateAnswered,
       .check = refuses_second_initialize},
  };
}

}  // namespace

common::Rules lifecycle_rules() { return common::joined({start_rules(), stop_rules(), order_rules()}); }

}  // namespace plugboard::conformance::ora_ipc
