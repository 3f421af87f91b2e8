#include "plugboard/inspector/fault_finder.hpp"

namespace plugboard::inspector {
namespace {

// `payload_start` is where the frame's payload lies in its entry.
std::optional<pages::Fault> fault_in(const rpc::Protocol& protocol, const wire::Frame& frame,
                                     std::size_t payload_start) {
  wire::Envelope envelope;
  const auto finding = protocol.read(frame, envelope);
  if (!finding) return std::nullopt;
  // A lenient host passes over a blank line.
  const bool is_lenient = protocol.bad_message == rpc::Protocol::BadMessage::is_skipped;
  if (is_lenient && !wire::JsonView(frame.payload).present()) return std::nullopt;
  const std::string message = (finding->code == wire::findings::kBadJson ? "invalid JSON: " : "") + finding->message;
  if (!finding->offset) return pages::Fault{message};
  return pages::Fault{message, payload_start + *finding->offset};
}

}  // namespace

std::optional<pages::Fault> FaultFinder::take(const rpc::Protocol& protocol, const rpc::Traffic& entry) {
  if (entry.from != rpc::Side::plugin || entry.kind == rpc::Traffic::Kind::end) return std::nullopt;
  if (entry.kind == rpc::Traffic::Kind::bytes) return take_bytes(protocol, entry.data);
  // The tap gives a message only if its frame's type agrees with it.
  return fault_in(protocol, {entry.data, entry.envelope().kind()}, 0);
}

std::optional<pages::Fault> FaultFinder::take_bytes(const rpc::Protocol& protocol, std::string_view bytes) {
  if (has_lost_framing_) return std::nullopt;
  const std::size_t size = bytes.size();
  wire::FrameDecoder decoder(protocol.framing, protocol.max_message_bytes);
  const auto event = decoder.next(bytes);
  if (const auto* frame = std::get_if<wire::Frame>(&event))
    return fault_in(protocol, *frame, has_header(protocol.framing) ? wire::kFrameHeaderBytes : 0);

  has_lost_framing_ = true;
  if (const auto* finding = std::get_if<wire::Finding>(&event)) return pages::Fault{finding->message, 0};
  // The tap hands over a line that is past the limit in pieces, of which the first is just under it.
  if (!has_header(protocol.framing) && size > protocol.max_message_bytes / 2)
    return pages::Fault{"a long line has not ended here"};
  const auto cut_short = decoder.finish();
  return cut_short ? std::optional(pages::Fault{cut_short->message, size}) : std::nullopt;
}

}  // namespace plugboard::inspector
