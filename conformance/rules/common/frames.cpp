#include "plugboard/conformance/frame_diagnosis.hpp"
#include "plugboard/conformance/probe.hpp"
#include "plugboard/conformance/rules/common/common.hpp"

namespace plugboard::conformance::common {
namespace {

std::string any_frame(Probe& plugin) {
  return plugin.frame(wire::encode_request(plugin.next_id(), kUnknownMethod, "{}"));
}

Verdict exits_after(Probe& plugin, std::string_view what) {
  Verdict verdict = exits_soon_after(plugin, what);
  plugin.discard_provoked_findings();
  return verdict;
}

Verdict gives_up_on_unknown_type(Probe& plugin) {
  plugin.open();
  plugin.provoke();
  std::string frame = any_frame(plugin);
  frame[wire::kFrameHeaderBytes - 1] = 9;
  plugin.write(frame);
  return exits_after(plugin, "a frame of type 9");
}

Verdict refuses_oversized_frame(Probe& plugin) {
  plugin.open();
  plugin.provoke();
  const std::string too_long(plugin.protocol().max_message_bytes + 1, ' ');
  plugin.write(wire::encode_frame(plugin.protocol().framing, wire::MessageKind::request, too_long)
                   .substr(0, wire::kFrameHeaderBytes));
  return exits_after(plugin, "a header that announces one byte more than the limit");
}

Verdict exits_on_cut_frame(Probe& plugin) {
  plugin.open();
  plugin.provoke();
  plugin.write(any_frame(plugin).substr(0, 20));
  plugin.close_stdin();
  return exits_after(plugin, "its stdin ended inside a frame");
}

}  // namespace

Rules frame_rules(const Milestones& after) {
  return {
      {.id = wire::findings::kLengthNotPositive,
       .level = Level::must,
       .clause = "Frames",
       .requirement = "a frame's length is at least 1",
       .usual_cause = "an empty payload was framed, or the length was never filled in",
       .fix = "serialise the message first, then write its size in bytes",
       .broken_by = "zero-length",
       .after = after.has_spoken},
      {.id = wire::findings::kLengthByteOrder,
       .level = Level::must,
       .clause = "Frames",
       .requirement = "a frame's length is big-endian",
       .cause = "the length was written in the machine's own byte order",
       .fix = "write the most significant byte first (Python: struct.pack(\">i\", n); Node: writeInt32BE)",
       .broken_by = "little-endian",
       .after = after.has_spoken},
      {.id = kWrongLength,
       .level = Level::must,
       .clause = "Frames",
       .requirement = "a frame's length is the exact number of bytes that the dialect counts",
       .usual_cause = "the length counts characters instead of bytes, or counts the wrong part of the frame",
       .fix = "encode the JSON as UTF-8 first, and take the length from those bytes",
       .broken_by = "length-too-short",
       .after = after.has_spoken,
       .causes = {{signs::kCountsTypeByte, "the length counts the type byte", "length-too-long"}}},
      {.id = wire::findings::kUnknownFrameType,
       .level = Level::must,
       .clause = "Frames",
       .requirement = "a frame's type byte is one that the dialect defines",
       .usual_cause = "the type byte is missing, comes before the length, or is written as a digit character",
       .fix = "write the four length bytes, then the type as one raw byte, then the payload",
       .broken_by = "unknown-frame-type",
       .after = after.has_spoken},
      {.id = "host-error/unknown-frame-type",
       .level = Level::should,
       .clause = "Frames",
       .requirement = "after a frame of an unknown type, the plugin exits",
       .usual_cause =
           "the reader skips what it does not know, though a stream cannot be followed after a framing error",
       .fix = "log the fault on stderr and exit with a non-zero status",
       .broken_by = "survives-bad-frame-type",
       .after = after.is_open,
       .check = gives_up_on_unknown_type},
      {.id = "host-error/oversized-frame",
       .level = Level::should,
       .clause = "Frames",
       .requirement = "a length over the limit is refused from the header alone",
       .usual_cause = "the reader allocates, or waits for, whatever a header announces",
       .fix = "check the length against the limit before reading the payload, and exit if it is over",
       .broken_by = "awaits-oversized-frame",
       .after = after.is_open,
       .check = refuses_oversized_frame},
      {.id = "host-error/cut-frame",
       .level = Level::should,
       .clause = "Frames",
       .requirement = "the plugin exits when stdin ends inside a frame, as it does when a host is killed",
       .usual_cause = "the loop that fills a payload takes an empty read for \"try again\"",
       .fix = "treat a read of 0 bytes as the end of input, wherever it comes",
       .broken_by = "hangs-on-cut-frame",
       .after = kExitsAtEof,
       .check = exits_on_cut_frame},
  };
}

}  // namespace plugboard::conformance::common
