#include <algorithm>

#include "plugboard/conformance/rules/webcodex/conversation.hpp"
#include "plugboard/conformance/rules/webcodex/suite.hpp"

namespace plugboard::conformance::webcodex {
namespace {

constexpr std::string_view kSecondCopy = "process/second-copy";

Verdict answers_initialize(Probe& plugin) {
  plugin.succeed(spec::kInitialize, spec::greeting(), kRunnerPatience);
  return pass();
}

Verdict lists_tools(Probe& plugin) {
  plugin.open();
  return pass();
}

Verdict refuses_other_version(Probe& plugin) {
  plugin.provoke();
  const Message& reply = plugin.call(spec::kInitialize, spec::greeting("webcodex-plugin-v99"), kRunnerPatience);
  plugin.discard_provoked_findings();
  return expect_answer(reply.is_error(wire::error_codes::kInvalidParams), "an offer of webcodex-plugin-v99", reply);
}

// The catalogue of a further process, started while `first` runs.
std::string catalogue_of_second(Probe& first) {
  first.open();
  Probe second(first.run_context());
  try {
    second.open();
  } catch (Interrupted& interrupted) {
    throw Interrupted{second.redacted(fail("beside a running copy, " + interrupted.verdict.message))};
  }
  return second.conversation<WebCodexConversation>().catalogue().json();
}

Verdict tolerates_second_copy(Probe& plugin) {
  catalogue_of_second(plugin);
  return pass();
}

Verdict lists_same_tools(Probe& plugin) {
  const std::string second = catalogue_of_second(plugin);
  const std::string& first = plugin.conversation<WebCodexConversation>().catalogue().json();
  if (same_value(wire::JsonView(first), wire::JsonView(second))) return pass();
  return fail("two starts gave different catalogues",
              excerpt(second, std::ranges::mismatch(second, first).in1 - second.begin()));
}

}  // namespace

common::Rules start_rules() {
  return {
      {.id = kInitializeAnswered,
       .level = Level::must,
       .clause = "Messages",
       .requirement = "the plugin starts, and answers initialize with a result",
       .usual_cause = "it fails while loading, or speaks MCP, which this dialect is not",
       .fix = R"(start without fail, and answer {"protocolVersion": "webcodex-plugin-v1"})",
       .broken_by = "exits-at-start",
       .after = common::kManifestValid,
       .check = answers_initialize},
      {.id = spec::findings::kWrongVersion,
       .level = Level::must,
       .clause = "Messages",
       .requirement = R"(the result of initialize has "protocolVersion": "webcodex-plugin-v1")",
       .usual_cause = "it gives an MCP date, or the plugin's own version",
       .fix = "answer with exactly that string; nothing is negotiated",
       .broken_by = "wrong-version",
       .after = kInitializeAnswered,
       .causes = {{signs::kDateAsVersion, "it speaks MCP, whose versions are dates", "wrong-version"}}},
      {.id = spec::findings::kInitializeLimits,
       .level = Level::must,
       .clause = "Messages",
       .requirement = "the result of initialize is within the limits on depth, values and keys",
       .usual_cause =
           "it carries a large description of the plugin, which the Runner measures though it does not read it",
       .fix = "answer with protocolVersion alone",
       .broken_by = "deep-initialize",
       .after = kInitializeAnswered},
      {.id = spec::findings::kNotAResponse,
       .level = Level::must,
       .clause = "Messages",
       .requirement = "the plugin writes only responses",
       .usual_cause = "it sends progress or log notifications, as an MCP server may",
       .fix = "write those to stderr",
       .broken_by = "notifies",
       .after = kInitializeAnswered},
      {.id = spec::findings::kErrorMessageSize,
       .level = Level::must,
       .clause = "Messages",
       .requirement = "an error's message is 1 to 512 bytes",
       .usual_cause = "the message is empty, or holds a stack trace",
       .fix = "cut it to 512 bytes at a character boundary, and log the rest on stderr",
       .broken_by = "long-error-message",
       .after = kInitializeAnswered},
      {.id = kListAnswered,
       .level = Level::must,
       .clause = "Messages",
       .requirement = "tools/list is answered with a result, straight after initialize",
       .usual_cause = "the plugin waits for MCP's initialized notification, or exits after one request",
       .fix = "keep reading, and serve tools/list as soon as initialize is answered",
       .broken_by = "awaits-initialized",
       .after = kInitializeAnswered,
       .check = lists_tools},
      {.id = "host-error/other-version",
       .level = Level::should,
       .clause = "Messages",
       .requirement = "an offer of another protocol version gets the error -32602",
       .usual_cause = "params.protocolVersion is not looked at",
       .fix = "compare it with webcodex-plugin-v1, and answer -32602 if it differs",
       .broken_by = "accepts-any-version",
       .after = kInitializeAnswered,
       .check = refuses_other_version},
      {.id = kSecondCopy,
       .level = Level::should,
       .clause = "Stopping",
       .requirement = "a second copy starts beside the first, as it does in a check or a reload",
       .usual_cause = "the plugin takes a fixed port or a lock at its start",
       .fix = "take it at the first call instead, or wait for it there",
       .broken_by = "single-instance",
       .after = kListAnswered,
       .check = tolerates_second_copy},
      {.id = "tools/same-each-start",
       .level = Level::should,
       .clause = "Stopping",
       .requirement = "every start lists the same tools",
       .cause = "a name, description or schema holds a time, a process id or other state",
       .fix = "keep what changes out of the catalogue, since a change invalidates callers' bindings",
       .broken_by = "unstable-catalogue",
       .after = kSecondCopy,
       .check = lists_same_tools},
  };
}

}  // namespace plugboard::conformance::webcodex
