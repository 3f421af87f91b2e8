#include <fmt/format.h>

#include "plugboard/conformance/probe.hpp"
#include "plugboard/conformance/rules/common/common.hpp"
#include "plugboard/process/signals.hpp"

namespace plugboard::conformance::common {
namespace {

Verdict manifest_is_valid(Probe& plugin) {
  return expect(!plugin.target().manifest_problem, plugin.target().manifest_problem.value_or(""));
}

Verdict exits_at_eof(Probe& plugin) {
  plugin.open();
  plugin.close_stdin();
  return exits_soon_after(plugin, "its stdin was closed");
}

Verdict exits_on_sigterm(Probe& plugin) {
  if (!process::has_signals()) return skip_without_signals();
  plugin.open();
  // Otherwise the signal would meet it at another point of its work each time.
  for (int looks = 0; looks < 200 && plugin.is_busy(); ++looks) plugin.wait_for_exit(std::chrono::milliseconds(5));
  plugin.provoke();
  plugin.terminate();
  Verdict verdict = exits_soon_after(plugin, "SIGTERM");
  plugin.discard_provoked_findings();
  return verdict;
}

Verdict leaves_no_children(Probe& plugin) {
  plugin.open();
  try {
    plugin.conversation<Conversation>().warm_up(plugin);
  } catch (const Interrupted& interrupted) {
    return gap("it did not get ready for work: " + interrupted.verdict.message);
  }
  plugin.stop_politely();
  if (!plugin.wait_for_exit(plugin.options().timeout)) return fail("it did not exit");
  const std::vector<std::string> left = plugin.survivors();
  return expect(left.empty(), fmt::format("after it exited, these were still running: {}", fmt::join(left, ", ")));
}

}  // namespace

Verdict exits_soon_after(Probe& plugin, std::string_view what) {
  if (plugin.wait_for_exit(plugin.exit_patience())) return pass();
  // On a busy machine it may be on its way.
  const bool was_busy = plugin.is_busy();
  if (was_busy && plugin.wait_for_exit(plugin.options().timeout)) return pass();
  const std::string message =
      fmt::format("it was still running {:g} s after {}", to_seconds(plugin.exit_patience()), what);
  if (!was_busy || !plugin.is_busy()) return fail(message);
  return fail(message + ", and went on using a processor", std::nullopt, {signs::kStillBusy});
}

Rules process_rules(const Milestones& after) {
  return {
      {.id = kManifestValid,
       .level = Level::must,
       .clause = "Manifest",
       .requirement = "the folder's manifest can be read, and names the plugin and what to run",
       .usual_cause = "the file has a syntax error, or a required member is missing or wrong",
       .fix = "put right what the message names",
       .broken_by = "broken-manifest",
       .check = manifest_is_valid,
       .needs = Needs::manifest},
      {.id = kExitsAtEof,
       .level = Level::should,
       .clause = "Stopping",
       .requirement = "the plugin exits when its stdin closes, which is all it learns when a host dies",
       .usual_cause = "a timer, thread or child keeps the process alive, or the reading loop spins on empty reads",
       .fix = "when a read returns the end of input, clean up and exit",
       .broken_by = "outlives-stdin",
       .after = after.is_open,
       .check = exits_at_eof,
       .causes = {{signs::kStillBusy,
                   "a loop spins at the end of input, as one does that takes an empty read for \"try again\"",
                   "spins-at-eof"}}},
      {.id = "process/exits-on-sigterm",
       .level = Level::should,
       .clause = "Stopping",
       .requirement = "the plugin exits on SIGTERM",
       .cause = "the signal is ignored, or its handler never exits",
       .fix = "leave SIGTERM at its default, or exit from its handler",
       .broken_by = "ignores-sigterm",
       .after = after.is_open,
       .check = exits_on_sigterm},
      {.id = "process/no-orphans",
       .level = Level::should,
       .clause = "Stopping",
       .requirement = "no child process outlives the plugin",
       .cause = "the plugin exits without stopping what it started, and not every host sweeps up",
       .fix = "stop your children, and wait for them, before exiting",
       .broken_by = "leaves-child",
       .after = after.exits,
       .check = leaves_no_children},
  };
}

}  // namespace plugboard::conformance::common
