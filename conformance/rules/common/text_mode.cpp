#include <fmt/core.h>

#include "plugboard/conformance/probe.hpp"
#include "plugboard/conformance/rules/common/common.hpp"
#include "plugboard/conformance/stream_diagnosis.hpp"

// Streams in text mode spoil only the frames whose length has a certain byte, so a plugin may seem sound for long.
namespace plugboard::conformance::common {
namespace {

constexpr std::size_t kOrdinaryLength = 0x120;
constexpr std::size_t kLengthWithControlZ = 0x11A;
constexpr std::size_t kLengthWithCrLf = 0x0D0A;

// As the header has it, which may count the type byte.
std::size_t length_in_header(Probe& plugin, const std::string& payload) {
  return plugin.protocol().framing == wire::Framing::counted_frames ? payload.size() + 1 : payload.size();
}

const Message& ask_with_length(Probe& plugin, std::size_t length) {
  const std::string id = plugin.next_id();
  const auto padded = [&](std::size_t bytes) {
    return wire::encode_request(id, kUnknownMethod, fmt::format(R"({{"padding":"{}"}})", std::string(bytes, 'p')));
  };
  plugin.write(plugin.frame(padded(length - length_in_header(plugin, padded(0)))));
  return plugin.reply_to(id);
}

void expect_answer_with_length(Probe& plugin, std::size_t length, std::string_view bytes) {
  try {
    ask_with_length(plugin, length);
  } catch (Interrupted& interrupted) {
    if (interrupted.finding) throw;
    Verdict& verdict = interrupted.verdict;
    verdict.message.insert(0, fmt::format("sent a frame with {} in its length, ", bytes));
    if (length == kLengthWithControlZ && verdict.has_exited()) verdict.signs.insert(signs::kEndsAtControlZ);
    throw;
  }
}

// Most plugins name the method that they do not know, so its name can set the length of their answer.
bool draw_out_line_feed(Probe& plugin) {
  std::string method(kUnknownMethod);
  // The first try may miss, as when the id gains a digit.
  for (int tries = 0; tries < 4; ++tries) {
    const std::size_t missing = ('\n' - length_in_header(plugin, plugin.call(method, "{}").payload)) % 256;
    if (missing == 0) return true;
    // A name has from 1 to 256 bytes.
    method.resize((method.size() + missing - 1) % 256 + 1, 'x');
  }
  return false;
}

Verdict passes_bytes_unchanged(Probe& plugin) {
  plugin.open();
  plugin.provoke();
  ask_with_length(plugin, kOrdinaryLength);
  expect_answer_with_length(plugin, kLengthWithControlZ, "the byte 1A");
  expect_answer_with_length(plugin, kLengthWithCrLf, "the bytes 0D 0A");
  if (draw_out_line_feed(plugin)) return pass();
  return gap("stdout is tried only if the error for an unknown method names that method");
}

}  // namespace

Rule text_mode_rule() {
  return {
      .id = kBytesUnchanged,
      .level = Level::must,
      .clause = "Frames",
      .requirement = "a frame passes unchanged, whichever bytes its length has",
      .usual_cause = "stdin or stdout is in text mode, as on Windows it is by default",
      .fix = "put both streams in binary mode (C: _setmode(_fileno(stdout), _O_BINARY); Python: sys.stdout.buffer)",
      .broken_by = "text-mode",
      .after = kUnknownMethodAnswered,
      .check = passes_bytes_unchanged,
      .causes = {{signs::kCarriageReturnAdded, "stdout is in text mode, in which Windows writes CR LF for each LF",
                  "text-mode"},
                 {signs::kEndsAtControlZ, "it takes Ctrl-Z for the end of input, as stdin in text mode does on Windows",
                  "ends-at-ctrl-z"}}};
}

}  // namespace plugboard::conformance::common
