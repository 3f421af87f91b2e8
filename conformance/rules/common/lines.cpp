#include <boost/algorithm/string/predicate.hpp>
#include <fmt/core.h>

#include "plugboard/conformance/frame_diagnosis.hpp"
#include "plugboard/conformance/log_lines.hpp"
#include "plugboard/conformance/probe.hpp"
#include "plugboard/conformance/rules/common/common.hpp"

namespace plugboard::conformance::common {
namespace {

constexpr std::string_view kSurvivesBadJson = "host-error/survives-bad-json";
constexpr std::string_view kSurvivesNonObject = "host-error/survives-non-object";
constexpr std::string_view kCutJson = R"({"jsonrpc":"2.0",)";

void send_bad_line(Probe& plugin, std::string_view line) {
  plugin.open();
  plugin.collect_strays();
  plugin.write_pieces({std::string(line) + "\n"});
}

Verdict survives(Probe& plugin, std::initializer_list<std::string_view> lines) {
  for (const std::string_view line : lines) {
    try {
      send_bad_line(plugin, line);
      plugin.round_trip();
    } catch (Interrupted& interrupted) {
      if (!plugin.is_opening())
        interrupted.verdict.message.insert(0, fmt::format("after the line {}, ", wire::quote(line)));
      throw;
    }
  }
  return pass();
}

Verdict survives_blank_line(Probe& plugin) {
  try {
    return survives(plugin, {""});
  } catch (Interrupted& interrupted) {
    // One that complains has tried to parse the line, whatever its exit status.
    if (boost::icontains(headline_of(interrupted.verdict.log), "error"))
      interrupted.verdict.signs.erase(signs::kExitedWithZero);
    throw;
  }
}

// Replies may be reordered, so only the end of its output shows that none is coming.
const Message* answer_to_bad_line(Probe& plugin, std::string_view line) {
  send_bad_line(plugin, line);
  plugin.round_trip();
  if (plugin.strays().empty()) plugin.finish();
  return plugin.strays().empty() ? nullptr : plugin.strays().front();
}

Verdict refuses_with(Probe& plugin, std::string_view line, int code) {
  const Message* const reply = answer_to_bad_line(plugin, line);
  const Culprit sent{Culprit::Kind::line_of_host, std::string(line)};
  if (!reply)
    return {.status = Status::fail, .message = "it did not answer the line " + wire::quote(line), .about = sent};
  const bool omits_id = !reply->id.present() && plugin.run_context().suite.traits.may_omit_null_id;
  if (reply->is_error(code) && (reply->id.is_null() || omits_id)) return pass();
  Verdict verdict = fail(fmt::format("it answered the line {} with {}, and the id is {}", wire::quote(line),
                                     reply->describe_answer(), describe(reply->id)));
  verdict.about = sent;
  if (reply->is_error(wire::error_codes::kParseError)) verdict.signs.insert(signs::kParseError);
  return verdict;
}

Verdict ignores_stray_response(Probe& plugin) {
  const Message* const reply = answer_to_bad_line(plugin, R"({"jsonrpc":"2.0","id":"never-asked","result":{}})");
  return reply ? fail("it answered a response", reply->evidence()) : pass();
}

Verdict answers_line(Probe& plugin, std::string_view params, std::string_view line_end) {
  plugin.open();
  const std::string id = plugin.next_id();
  std::string line = plugin.frame(wire::encode_request(id, plugin.idle_method(), params));
  line.replace(line.size() - 1, 1, line_end);
  plugin.write(std::move(line));
  plugin.collect_strays();
  plugin.wait_until([&] { return plugin.has_reply_or_stray(id); }, "answering");
  return plugin.reply_so_far(id) ? pass() : fail("it could not read the request", plugin.strays().front()->evidence());
}

Verdict survives_null_params(Probe& plugin) {
  plugin.open();
  plugin.collect_strays();
  const std::string_view method = plugin.run_context().suite.traits.method_with_params;
  try {
    plugin.write_pieces({plugin.frame(wire::encode_request(plugin.next_id(), method, "null"))});
    plugin.round_trip();
  } catch (Interrupted& interrupted) {
    interrupted.verdict.message.insert(0, fmt::format(R"(after {} with "params": null, )", wire::quote(method)));
    throw;
  }
  return pass();
}

Verdict exits_with_zero(Probe& plugin) {
  plugin.open();
  plugin.close_stdin();
  const auto status = plugin.wait_for_exit(plugin.options().timeout);
  if (status && status->code == 0) return pass();
  return plugin.breakdown("when its stdin was closed it " + (status ? status->describe() : "did not exit"));
}

}  // namespace

Rules line_rules(const Milestones& after) {
  return {
      {.id = kOneLine,
       .level = Level::must,
       .clause = "Lines",
       .requirement = "each message is on one line",
       .cause = "the JSON is pretty-printed",
       .fix = "serialise compactly, with no indent",
       .broken_by = "pretty-printed",
       .after = after.has_spoken},
      {.id = kLineEnded,
       .level = Level::must,
       .clause = "Lines",
       .requirement = "a line feed follows each message",
       .cause = "the message is written with no line end after it",
       .fix = R"(append "\n" to each message, in the same write)",
       .broken_by = "no-line-end",
       .after = after.has_spoken},
      {.id = kNoBlankLines,
       .level = Level::should,
       .clause = "Lines",
       .requirement = "there are no empty lines",
       .usual_cause = "a line end is added to a message that is then printed with a second one",
       .fix = R"(write each message with exactly one "\n")",
       .broken_by = "blank-lines",
       .after = after.has_spoken},
      {.id = kLineFeedOnly,
       .level = Level::should,
       .clause = "Lines",
       .requirement = "lines end with LF, not CR LF",
       .cause = "stdout is in text mode on Windows, or the platform's line end is used",
       .fix = R"(write bytes, or set the stream's newline to "\n")",
       .broken_by = "crlf",
       .after = after.has_spoken},
      {.id = kNoOtherLineEnds,
       .level = Level::must,
       .clause = "Lines",
       .requirement = "U+2028, U+2029 and U+0085 inside a string do not end a line",
       .usual_cause =
           "input is cut by something that knows Unicode's line ends, such as Python's splitlines() or Node's readline",
       .fix = "split on the byte 0x0A alone, which Python's splitlines() and a recent Node's readline do not",
       .broken_by = "splits-on-u2028",
       .after = after.answers_idle,
       .check = [](Probe& plugin) { return answers_line(plugin, "{\"text\":\"<\u2028-\u2029-\xc2\x85>\"}", "\n"); },
       .follows_from = {kNonAsciiText}},
      {.id = "host-error/crlf",
       .level = Level::should,
       .clause = "Lines",
       .requirement = "a request that ends with CR LF is understood",
       .usual_cause = "the CR is left on the line, and the parser refuses it",
       .fix = "strip white space from the end of each line",
       .broken_by = "chokes-on-crlf",
       .after = after.answers_idle,
       .check = [](Probe& plugin) { return answers_line(plugin, "{}", "\r\n"); }},
      {.id = "host-error/survives-blank-line",
       .level = Level::should,
       .clause = "Lines",
       .requirement = "the plugin goes on serving after an empty line",
       .usual_cause = "an empty line is taken for the end of input, or is parsed",
       .fix = "skip empty lines, and exit only when a read gives no bytes at all",
       .broken_by = "dies-on-blank-line",
       .after = after.answers_idle,
       .check = survives_blank_line,
       .causes = {{signs::kExitedWithZero, "an empty line is taken for the end of input", "dies-on-blank-line"}}},
      {.id = kSurvivesBadJson,
       .level = Level::should,
       .clause = "Lines",
       .requirement = "the plugin goes on serving after a line that is not JSON",
       .usual_cause = "the parse error ends the process, or its reading loop",
       .fix = "catch the error, answer it, and read the next line",
       .broken_by = "freezes-on-bad-json",
       .after = after.answers_idle,
       .check = [](Probe& plugin) { return survives(plugin, {kCutJson}); }},
      {.id = "host-error/bad-json-code",
       .level = Level::should,
       .clause = "Lines",
       .requirement = "a line that is not JSON gets the error -32700, with the id null",
       .usual_cause = "the line is dropped, or only logged",
       .fix = R"(answer {"jsonrpc": "2.0", "id": null, "error": {"code": -32700, "message": "..."}})",
       .broken_by = "ignores-bad-json",
       .after = kSurvivesBadJson,
       .check = [](Probe& plugin) { return refuses_with(plugin, kCutJson, wire::error_codes::kParseError); }},
      {.id = kSurvivesNonObject,
       .level = Level::should,
       .clause = "Lines",
       .requirement = "the plugin goes on serving after JSON that is not an object, such as null or [1]",
       .usual_cause = "members are read from whatever the parser returns",
       .fix = "check that the value is an object before you read it",
       .broken_by = "dies-on-non-object",
       .after = after.answers_idle,
       .check = [](Probe& plugin) { return survives(plugin, {"null", "[1]"}); }},
      {.id = "host-error/non-object-code",
       .level = Level::should,
       .clause = "Lines",
       .requirement = "JSON that is not an object gets the error -32600, with the id null",
       .usual_cause = "it is dropped, or taken for a request with no method",
       .fix = R"(answer it with -32600 and "id": null)",
       .broken_by = "ignores-non-object",
       .after = kSurvivesNonObject,
       .check = [](Probe& plugin) { return refuses_with(plugin, "[1]", wire::error_codes::kInvalidRequest); },
       .causes = {{signs::kParseError, "JSON of the wrong type is taken for JSON that cannot be parsed",
                   "non-object-as-parse-error"}}},
      {.id = "host-error/survives-null-params",
       .level = Level::should,
       .clause = "Messages",
       .requirement = R"(the plugin goes on serving after a request with "params": null)",
       .usual_cause = "a default covers absent params, but not null ones",
       .fix = "treat null params as an empty object",
       .broken_by = "dies-on-null-params",
       .after = after.answers_idle,
       .check = survives_null_params},
      {.id = "host-error/stray-response",
       .level = Level::should,
       .clause = "Messages",
       .requirement = "a response to no request of the plugin's is ignored",
       .usual_cause = "every line is taken for a request",
       .fix = R"(drop a message with no "method" unless its id is one that you await)",
       .broken_by = "answers-responses",
       .after = after.answers_idle,
       .check = ignores_stray_response},
      {.id = "process/exit-status-zero",
       .level = Level::should,
       .clause = "Stopping",
       .requirement = "the exit status at the end of input is 0, since a host takes any other for a crash",
       .usual_cause = "the end of input is raised as an exception that nothing catches",
       .fix = "leave the reading loop at the end of input, and return 0",
       .broken_by = "fails-at-eof",
       .after = kExitsAtEof,
       .check = exits_with_zero},
  };
}

}  // namespace plugboard::conformance::common
