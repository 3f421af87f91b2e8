#include <fmt/core.h>

#include "plugboard/conformance/rules/ora/conversation.hpp"
#include "plugboard/conformance/rules/ora/suite.hpp"

namespace plugboard::conformance::ora {
namespace {

Verdict registers(Probe& plugin) {
  const auto has_registered = [&] { return plugin.conversation<OraConversation>().has_registered(); };
  // Whether it takes the first byte of a frame tells a plugin that waits for its host from one that is still starting.
  if (!plugin.happens_within(has_registered, std::min<Duration>(plugin.options().timeout, std::chrono::seconds(1))))
    plugin.write(std::string(1, '\0'));
  plugin.await_greeting();
  return pass();
}

Verdict keeps_running(Probe& plugin) {
  plugin.open();
  const std::string id = plugin.request(kUnknownMethod, "{}");
  // Not answering this is only a warning, and another rule's.
  if (plugin.answers_within(id, plugin.exit_patience()) || !plugin.wait_for_exit({})) return pass();
  // Nor is an exit that the request brought about.
  return plugin.start_over([](Probe& fresh) {
    fresh.open();
    const auto status = fresh.wait_for_exit(std::min<Duration>(fresh.exit_patience(), std::chrono::seconds(1)));
    return status ? fresh.breakdown(fmt::format("it {} after registering", status->describe())) : pass();
  });
}

Verdict exits_when_told(Probe& plugin) {
  plugin.open();
  plugin.stop_politely();
  return common::exits_soon_after(plugin, spec::kShutdown);
}

}  // namespace

common::Rules registration_rules() {
  return {
      {.id = kRegisters,
       .level = Level::must,
       .clause = "Messages",
       .requirement = "the plugin starts, and sends ora/register unprompted",
       .usual_cause =
           "it fails while loading, needs a Deno permission that its kind lacks, or waits for the host to speak first",
       .fix = "start without fail, and call run(), or send ora/register, before you read anything",
       .broken_by = "exits-at-start",
       .after = common::kManifestValid,
       .check = registers,
       .causes = {{signs::kDenoPermission, "it needs a Deno permission that Ora does not give to its kind",
                   "lacks-permission",
                   "ask the host for what you need (ora/storage, ora/childprocess), or do without it"}}},
      {.id = spec::findings::kRegisterFirst,
       .level = Level::must,
       .clause = "Messages",
       .requirement = "no message comes before ora/register",
       .usual_cause = "a request to the host, or a notification, is sent while the plugin loads",
       .fix = "register first, and do the rest afterwards",
       .broken_by = "speaks-before-registering",
       .after = kRegisters},
      {.id = spec::findings::kRegisterOnce,
       .level = Level::must,
       .clause = "Messages",
       .requirement = "ora/register is sent only once",
       .usual_cause = "the plugin registers again when its methods change",
       .fix = "register every method at the start",
       .broken_by = "registers-twice",
       .after = kRegisters},
      {.id = spec::findings::kRegisterWithId,
       .level = Level::must,
       .clause = "Messages",
       .requirement = "ora/register is a notification",
       .usual_cause = "it is sent through the function that numbers requests",
       .fix = "leave out the id, and expect no answer",
       .broken_by = "registers-with-id",
       .after = kRegisters},
      {.id = spec::findings::kRegisterShape,
       .level = Level::must,
       .clause = "Messages",
       .requirement = "methods, and emits if it is there, are arrays of different, non-empty strings",
       .usual_cause = "a name is listed twice, or an empty emits is written as null",
       .fix = R"(send {"methods": [...], "emits": [...]} from sets)",
       .broken_by = "null-emits",
       .after = kRegisters},
      {.id = spec::findings::kUndeclaredEmit,
       .level = Level::must,
       .clause = "Messages",
       .requirement = "every notification is listed in emits",
       .cause = "it was never declared",
       .fix = "add it to emits (SDK: declareEmit)",
       .broken_by = "undeclared-emit",
       .after = kRegisters},
      {.id = spec::findings::kWorkbenchContract,
       .level = Level::must,
       .clause = "Messages",
       .requirement = "a workbench has no emits, and its methods are names of a-z 0-9 _ joined by /",
       .usual_cause = "a name is in camelCase or has a dot, or the manifest has the wrong kind",
       .fix = "rename the methods, and let the page poll in place of notifications",
       .broken_by = "workbench-with-emits",
       .after = kRegisters},
      {.id = findings::kUnregistered,
       .level = Level::should,
       .clause = "Messages",
       .requirement = "a workbench registers every method that its manifest lists",
       .cause = "the manifest and the code have drifted apart",
       .fix = "register the method, or take it out of [workbench] methods",
       .broken_by = "workbench-lacks-method",
       .after = kRegisters},
      {.id = kKeepsRunning,
       .level = Level::must,
       .clause = "Stopping",
       .requirement = "the plugin keeps running until ora/shutdown, since Ora takes any exit for a failure",
       .usual_cause = "nothing awaits the reading loop, so the program comes to its end",
       .fix = "await run(), or read stdin until the shutdown",
       .broken_by = "exits-after-registering",
       .after = kRegisters,
       .check = keeps_running,
       .causes = {{signs::kExitedWithZero, "nothing keeps the program waiting for input, so it comes to its end",
                   "exits-after-registering"}}},
      {.id = kExits,
       .level = Level::should,
       .clause = "Stopping",
       .requirement = "ora/shutdown makes the process exit within 5 s, while its stdin is still open",
       .usual_cause = "a timer or a connection keeps Deno alive after run() has returned",
       .fix = "exit when ora/shutdown comes (SDK: call Deno.exit(0) once run() has returned)",
       .broken_by = "ignores-shutdown",
       .after = kKeepsRunning,
       .check = exits_when_told},
  };
}

}  // namespace plugboard::conformance::ora
