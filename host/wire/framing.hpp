#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "plugboard/wire/envelope.hpp"
#include "plugboard/wire/finding.hpp"

namespace plugboard::wire {

enum class Framing {
  typed_frames,    // [payload length: i32 big-endian][MessageKind: i8][payload]
  counted_frames,  // [payload length + 1: u32 big-endian][0x01][payload]
  lines,           // The payload, then LF. CRLF is read too.
  values,          // Written as lines. In reading, an object may also span lines, as pretty-printed JSON does.
};

inline constexpr std::size_t kFrameHeaderBytes = 5;

constexpr bool has_header(Framing framing) {
  return framing == Framing::typed_frames || framing == Framing::counted_frames;
}

struct Frame {
  std::string_view payload;
  std::optional<MessageKind> kind = {};  // Where the framing states one.
};

// Turns a payload into the bytes that carry it. For a line framing the payload must be compact.
std::string encode_frame(Framing framing, MessageKind kind, std::string payload);

// The size of the payload according to the first four bytes of a header.
std::uint32_t announced_payload(Framing framing, std::string_view header);

// Cuts a byte stream into frames. Any split of the same bytes gives the same frames and the same finding code.
// Time is linear, and memory is bounded by the limit and by what has really arrived.
class FrameDecoder {
 public:
  struct NeedMore {};
  using Event = std::variant<NeedMore, Frame, Finding>;

  FrameDecoder(Framing framing, std::size_t max_payload_bytes);

  // Consumes from the front of `input`. A frame stays valid until the next call, and as long as `input` does.
  // After a finding the stream cannot be followed, and nothing more is decoded.
  [[nodiscard]] Event next(std::string_view& input);
  // Call at the end of the stream, to learn of a frame that was cut short.
  [[nodiscard]] std::optional<Finding> finish() const;
  // What has arrived of the frame that is not yet complete, header included.
  [[nodiscard]] std::string_view unfinished() const { return delivered_ ? std::string_view() : buffer_; }

 private:
  // How far the current line or value has got, for Framing::values.
  struct ValueTracker {
    enum class In { leading_space, text, opening, object, string, escape };

    // Takes the next byte. True if that is the value's last.
    bool advance(char c);

    In in = In::leading_space;
    std::size_t depth = 0;
  };

  Event next_frame(std::string_view& input);
  Event next_line(std::string_view& input);
  std::size_t find_end_of_value(std::string_view input);
  [[nodiscard]] std::optional<Finding> check_header(std::string_view header, std::string_view following) const;
  [[nodiscard]] Finding too_large(std::string_view subject) const;
  void take(std::string_view& input, std::size_t up_to_size);

  Framing framing_;
  std::size_t max_payload_bytes_;
  std::string buffer_;
  bool delivered_ = false;  // The buffer holds the frame returned last.
  bool has_failed_ = false;
  ValueTracker value_;
};

}  // namespace plugboard::wire
