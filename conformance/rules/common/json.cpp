#include <fmt/core.h>

#include "plugboard/conformance/probe.hpp"
#include "plugboard/conformance/rules/common/common.hpp"

namespace plugboard::conformance::common {
namespace {

Verdict reads_any_spelling(Probe& plugin) {
  plugin.open();
  const std::string id = plugin.next_id();
  plugin.write(plugin.frame(fmt::format(
      R"( {{ "params" : {{ "note": "\u00e9\/\ud83d\ude00", "n": -1.5E+2 }}, "method": "{}", {}"jsonrpc": "2.0" }}{})",
      plugin.idle_method(), plugin.idle_is_shutdown() ? "" : fmt::format(R"("id": {}, )", id),
      plugin.run_context().suite.traits.ends_at_closing_brace ? "" : " ")));
  plugin.await_idle(id);
  return pass();
}

Verdict reads_deepest_nesting(Probe& plugin) {
  plugin.open();
  // The message and its params are two levels already.
  const auto arrays = static_cast<std::size_t>(std::min(plugin.protocol().json.max_depth, 64) - 2);
  const std::string id = plugin.next_id();
  plugin.write(plugin.frame(
      plugin.idle_message(id, fmt::format(R"({{"tree":{}{}}})", std::string(arrays, '['), std::string(arrays, ']')))));
  plugin.await_idle(id);
  return pass();
}

Verdict does_not_hang_on_bad_json(Probe& plugin) {
  plugin.open();
  plugin.provoke();
  plugin.write(wire::encode_frame(plugin.protocol().framing, wire::MessageKind::request, R"({"jsonrpc":"2.0",)"));
  if (plugin.idle_is_shutdown()) {
    plugin.stop_politely();
    return exits_soon_after(plugin, "a message that is not JSON, and then its farewell");
  }
  plugin.reply_unless_gone(plugin.request(plugin.idle_method(), "{}"));
  plugin.discard_provoked_findings();
  return pass();
}

}  // namespace

Rules json_rules(const Milestones& after) {
  return {
      {.id = wire::findings::kBadJson,
       .level = Level::must,
       .clause = "Messages",
       .requirement = "each message is valid JSON",
       .usual_cause = "the JSON is put together by hand, is a language's own notation, or holds NaN or Infinity",
       .fix = "serialise with a JSON library",
       .broken_by = "bad-json",
       .after = after.has_spoken,
       .causes = {{signs::kNotFinite,
                   "the serialiser lets a number that is not finite through, as Python's does by default", "bad-json",
                   "send null for it, and make the serialiser refuse it (Python: json.dumps(..., allow_nan=False))"}}},
      {.id = wire::findings::kBadUtf8,
       .level = Level::must,
       .clause = "Messages",
       .requirement = "each message is valid UTF-8",
       .cause = "text is written in the locale's encoding, or raw bytes are copied into a string",
       .fix = "encode as UTF-8 explicitly, and send binary data as base64",
       .broken_by = "bad-utf8",
       .after = after.has_spoken,
       .causes = {{signs::kUtf16, "a redirect or a writer recodes stdout as UTF-16, as Windows PowerShell's > does",
                   "utf-16",
                   "start the plugin with no shell in between, and write UTF-8 (.NET: Console.OpenStandardOutput())"}}},
      {.id = wire::findings::kByteOrderMark,
       .level = Level::must,
       .clause = "Messages",
       .requirement = "no message starts with a byte order mark",
       .cause = "the writer's encoding adds one, as .NET's Encoding.UTF8, Windows PowerShell's utf8 and Python's "
                "utf-8-sig do",
       .fix = "use UTF-8 without a mark (.NET: new UTF8Encoding(false))",
       .broken_by = "bom",
       .after = after.has_spoken},
      {.id = wire::findings::kTooDeep,
       .level = Level::must,
       .clause = "Messages",
       .requirement = "arrays and objects nest no deeper than the dialect allows",
       .usual_cause = "a recursive structure is sent as it is",
       .fix = "flatten it, or send the deep part as a string",
       .broken_by = "too-deep",
       .after = after.has_spoken},
      {.id = wire::findings::kHugeNumber,
       .level = Level::should,
       .clause = "Messages",
       .requirement = "every number fits a double, since hosts written in Rust cannot read one that does not",
       .usual_cause = "infinity, or a number of arbitrary size, is written as a literal",
       .fix = "send it as a string, or as null",
       .broken_by = "huge-number",
       .after = after.has_spoken},
      {.id = wire::findings::kLoneSurrogate,
       .level = Level::should,
       .clause = "Messages",
       .requirement = "no string holds half of a surrogate pair, since hosts written in Rust cannot read one that does",
       .usual_cause = "a string was cut in the middle of an emoji, as slice() does in JavaScript",
       .fix = "cut at a character boundary, or call toWellFormed() before sending",
       .broken_by = "lone-surrogate",
       .after = after.has_spoken},
      {.id = "json/reads-any-spelling",
       .level = Level::must,
       .clause = "Messages",
       .requirement = "a request is understood with its members in any order, with white space, and with escapes",
       .usual_cause = "input is matched as text instead of being parsed",
       .fix = "parse each message with a JSON library",
       .broken_by = "needs-compact-json",
       .after = after.answers_idle,
       .check = reads_any_spelling},
      {.id = "json/reads-deep-nesting",
       .level = Level::must,
       .clause = "Messages",
       .requirement = "a request that nests 64 levels deep is answered",
       .usual_cause = "the JSON parser's own depth limit is lower",
       .fix = "raise the parser's limit to 64 or more",
       .broken_by = "shallow-parser",
       .after = after.answers_idle,
       .check = reads_deepest_nesting},
      {.id = "host-error/bad-json",
       .level = Level::should,
       .clause = "Messages",
       .requirement = "after a message that is not JSON, the plugin either exits or goes on serving",
       .usual_cause = "the parse error ends the reading loop or its thread, but not the process",
       .fix = "catch the error, log it on stderr, and then exit or go on",
       .broken_by = "freezes-on-bad-json",
       .after = after.answers_idle,
       .check = does_not_hang_on_bad_json},
  };
}

}  // namespace plugboard::conformance::common
