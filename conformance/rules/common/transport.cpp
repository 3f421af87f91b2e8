#include <boost/algorithm/string/replace.hpp>
#include <fmt/core.h>

#include "plugboard/conformance/frame_diagnosis.hpp"
#include "plugboard/conformance/probe.hpp"
#include "plugboard/conformance/rules/common/common.hpp"
#include "plugboard/conformance/samples/scalars.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::conformance::common {
namespace {

// The fix for each cause that has to do with a code page.
constexpr std::string_view kUseUtf8 =
    "set both streams to UTF-8 (Python: sys.stdin.reconfigure(encoding=\"utf-8\"), and stdout too; .NET: read and "
    "write Console.OpenStandardInput() and OpenStandardOutput())";

// `how` is how the request was sent. Strays have to be collected from before that.
void await_understood(Probe& plugin, const std::string& id, const std::string& how, int patience = 1) {
  try {
    if (!plugin.idle_is_shutdown()) {
      plugin.wait_until([&] { return plugin.has_reply_or_stray(id); }, "answering", patience);
      if (!plugin.strays().empty())
        throw Interrupted{
            fail("it could not read that", plugin.strays().front()->evidence(), {signs::kRequestNotRead})};
    }
    plugin.await_idle(id, patience);
  } catch (Interrupted& interrupted) {
    interrupted.verdict.message.insert(0, fmt::format("sent {}, ", how));
    throw;
  }
}

Verdict takes_split_input(Probe& plugin) {
  plugin.open();
  const std::string id = plugin.next_id();
  std::vector<std::string> pieces;
  for (const char byte : plugin.frame(plugin.idle_message(id))) pieces.emplace_back(1, byte);
  plugin.collect_strays();
  plugin.write_pieces(pieces);
  await_understood(plugin, id, "a request a byte at a time");
  return pass();
}

Verdict takes_joined_input(Probe& plugin) {
  plugin.open();
  const std::vector<std::string> ids{plugin.next_id(), plugin.next_id(), plugin.next_id()};
  std::string bytes;
  for (const std::string& id : ids) {
    const bool would_end_it = plugin.idle_is_shutdown() && id != ids.back();
    bytes += plugin.frame(would_end_it ? wire::encode_request(id, kUnknownMethod, "{}") : plugin.idle_message(id));
  }
  plugin.collect_strays();
  plugin.write(bytes);
  for (const std::string& id : ids) await_understood(plugin, id, "three requests in one write");
  return pass();
}

Verdict takes_largest_input(Probe& plugin) {
  plugin.open();
  const std::string id = plugin.next_id();
  const auto padded = [&](std::size_t bytes) {
    return plugin.idle_message(id, wire::ObjectWriter().string("padding", std::string(bytes, 'p')).finish());
  };
  const std::size_t size = std::max(plugin.conversation<Conversation>().largest_request(plugin), padded(0).size());
  plugin.collect_strays();
  plugin.write(plugin.frame(padded(size - padded(0).size())));
  await_understood(plugin, id, fmt::format("a request of {} bytes", size), /*patience=*/3);
  return pass();
}

enum class Cut { none, inside_character };

// Null where the sign that it was understood is the exit.
const Message* echo(Probe& plugin, Cut cut) {
  const SafeCall request = plugin.conversation<Conversation>().echo_request(plugin, fmt::format("{}→", kNonAscii));
  plugin.provoke();
  const std::string id = plugin.next_id();
  const bool is_shutdown = plugin.idle_is_shutdown();
  std::string payload =
      is_shutdown ? plugin.idle_message(id, request.params) : wire::encode_request(id, request.method, request.params);
  // Bytes that are read and written in one code page come back whole. A character from an escape does not.
  boost::replace_all(payload, "→", "\\u2192");
  const std::string bytes = plugin.frame(payload);
  const std::size_t at = cut == Cut::inside_character ? bytes.find("😀") + 2 : bytes.size();
  plugin.write_pieces({bytes.substr(0, at), bytes.substr(at)});
  if (!is_shutdown) return &plugin.reply_to(id);
  plugin.await_idle(id);
  return nullptr;
}

Verdict keeps_non_ascii_text(Probe& plugin) {
  echo(plugin, Cut::none);
  return pass();
}

Verdict joins_split_character(Probe& plugin) {
  const auto is_intact = [](const Message* reply) {
    return reply->error["message"].string().find(kNonAscii) != std::string::npos;
  };
  const Message* const reply = echo(plugin, Cut::inside_character);
  if (!reply || is_intact(reply) || !is_intact(echo(plugin, Cut::none))) return pass();
  return fail("it repeats a text that comes whole, but garbles the same text when a read ends inside 😀",
              reply->evidence(reply->error["message"]));
}

}  // namespace

Rules transport_rules(const Milestones& after) {
  return {
      {.id = wire::findings::kTextOnStdout,
       .level = Level::must,
       .clause = "Frames",
       .requirement = "stdout carries protocol messages and nothing else",
       .cause = "the plugin, or a library that it uses, prints to stdout",
       .fix = "write logs to stderr (Python: print(..., file=sys.stderr); JavaScript: console.error)",
       .broken_by = "banner",
       .after = after.has_spoken,
       .causes = {{signs::kUnframedMessage, "it writes its messages as lines, though this dialect has frames",
                   "writes-lines",
                   "put the five bytes of a frame's header before each message, and no line end after it"}}},
      {.id = wire::findings::kTooLarge,
       .level = Level::must,
       .clause = "Frames",
       .requirement = "no message is over the dialect's size limit",
       .usual_cause = "a large result is sent whole",
       .fix = "check the size before writing, and answer with an error or with a reference to the data",
       .broken_by = "oversized",
       .after = after.has_spoken},
      {.id = wire::findings::kCutShort,
       .level = Level::must,
       .clause = "Frames",
       .requirement = "the output ends only between messages",
       .usual_cause = "the process exits while a write is still under way",
       .fix = "write each message whole, and wait for stdout to drain before exiting",
       .broken_by = "cut-short-at-exit",
       .after = after.has_spoken},
      {.id = kUnflushed,
       .level = Level::must,
       .clause = "Frames",
       .requirement = "each answer is sent at once, without waiting for more input or its end",
       .cause = "stdout is buffered when it is a pipe, and is never flushed; or stdin is read to its end first",
       .fix = "flush after every message (Python: sys.stdout.flush(); C: fflush), and read a message at a time",
       .broken_by = "unflushed",
       .after = after.has_spoken},
      {.id = "framing/split-input",
       .level = Level::must,
       .clause = "Frames",
       .requirement = "a message is understood however its bytes are split across reads",
       .usual_cause = "one read is taken for one whole message, or one whole header",
       .fix = "gather input in a buffer, and take a message out only once all of it is there",
       .broken_by = "drops-split-input",
       .after = after.answers_idle,
       .check = takes_split_input,
       .causes = {{signs::kRequestNotRead, "it parses what one read gives, without waiting for the rest of the message",
                   "parses-each-read"}}},
      {.id = kJoinedInput,
       .level = Level::must,
       .clause = "Frames",
       .requirement = "every message is handled when one read holds several",
       .usual_cause = "only the first message of a read is handled, and the rest is dropped or waits for the next read",
       .fix = "after each read, take messages out of the buffer until no whole one is left",
       .broken_by = "drops-joined-input",
       .after = after.answers_idle,
       .check = takes_joined_input,
       .goes_first = true},
      {.id = "framing/large-input",
       .level = Level::must,
       .clause = "Frames",
       .requirement = "a request as large as the dialect's hosts send is answered",
       .usual_cause = "the reader has a smaller limit of its own, or takes a short read for the whole payload",
       .fix = "raise the reader's limit to the dialect's (Go: Scanner.Buffer; Python's asyncio: limit=), and read in a "
              "loop until the message is complete",
       .broken_by = "small-input-buffer",
       .after = "framing/split-input",
       .check = takes_largest_input},
      {.id = kNonAsciiText,
       .level = Level::must,
       .clause = "Frames",
       .requirement = "text outside ASCII is read, and is written back, as UTF-8 of the right length",
       .usual_cause = "a length counts characters instead of bytes, or a stream uses the locale's encoding",
       .fix = "read and write bytes, decode and encode as UTF-8, and take any length after encoding",
       .broken_by = "length-in-characters",
       .after = kUnknownMethodAnswered,
       .check = keeps_non_ascii_text,
       .causes = {{signs::kReadAsCodePage,
                   "stdin is decoded with the locale's encoding, such as the code page of Windows, or as Latin-1",
                   "decodes-as-latin1", "read bytes and decode them as UTF-8 (Python: sys.stdin.buffer)"},
                  {signs::kReadAsAscii, "stdin is decoded as ASCII, as it is in the C locale", "decodes-as-ascii",
                   "read bytes and decode them as UTF-8 (Python: sys.stdin.buffer)"},
                  {signs::kCodePageError, "stdout uses the code page of Windows, which lacks most characters",
                   "cannot-encode", kUseUtf8},
                  {signs::kQuestionMarks,
                   "its text passes through ASCII or a code page, such as that of a Windows console",
                   "writes-question-marks", kUseUtf8},
                  {signs::kWrittenInCodePage, "stdout is written in a code page, such as that of a Windows console",
                   "writes-code-page", kUseUtf8},
                  {signs::kDecodeError,
                   "stdin is decoded with an encoding other than UTF-8, such as the code page of Windows",
                   "cannot-decode", "read bytes and decode them as UTF-8 (Python: sys.stdin.buffer)"},
                  {signs::kCountsCharacters, "the frame's length is taken from the text, before it is encoded",
                   "length-in-characters", "encode the JSON as UTF-8 first, and take the length from those bytes"}}},
      {.id = "framing/split-character",
       .level = Level::must,
       .clause = "Frames",
       .requirement = "a character whose bytes come in two reads stays intact",
       .cause = "each read is decoded as text on its own",
       .fix = "gather a whole message as bytes, and only then decode it",
       .broken_by = "garbles-split-characters",
       .after = kNonAsciiText,
       .check = joins_split_character,
       .follows_from = {"framing/split-input"}},
  };
}

}  // namespace plugboard::conformance::common
