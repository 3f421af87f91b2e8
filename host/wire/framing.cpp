#include "plugboard/wire/framing.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>

#include <fmt/core.h>

#include "plugboard/wire/byte_search.hpp"
#include "plugboard/wire/text.hpp"

namespace plugboard::wire {
namespace {

constexpr std::size_t kLengthBytes = 4;
// A length that is too large is taken for little-endian if, read that way, it has the size of a first message.
constexpr std::uint32_t kShortestFirstMessage = 65;
constexpr std::uint32_t kLongestFirstMessage = 1023;
constexpr std::size_t kKeptBufferBytes = 16 * 1024;

std::uint32_t read_length(std::string_view header) {
  std::uint32_t length = 0;
#pragma GCC unroll 4
  for (std::size_t i = 0; i < kLengthBytes; ++i) {
    if (i < header.size()) length = length << 8 | static_cast<unsigned char>(header[i]);
  }
  return length;
}

std::uint32_t counted_header_bytes(Framing framing) { return framing == Framing::counted_frames ? 1 : 0; }

// Whether bytes that fail as a length are what a print statement leaves: a short line, or the start of a longer one.
bool looks_like_text(std::string_view length) {
  const std::string_view line = length.substr(0, length.find('\n'));
  const auto is_text = [](char c) {
    return (static_cast<unsigned char>(c) >= ' ' && static_cast<unsigned char>(c) < 0xf5) || is_json_space(c) ||
           c == '\x1b';
  };
  return std::ranges::all_of(line, is_text);
}

Finding stray_text(std::string_view start, std::string_view following) {
  std::string text = std::string(start).append(following.substr(0, 200));
  if (const std::size_t line_end = text.find('\n'); line_end != std::string::npos) text.resize(line_end + 1);
  return {findings::kTextOnStdout, fmt::format("where a frame's length should be, there is text: {}", quote(text))};
}

}  // namespace

std::uint32_t announced_payload(Framing framing, std::string_view header) {
  return read_length(header) - counted_header_bytes(framing);
}

std::string encode_frame(Framing framing, MessageKind kind, std::string payload) {
  if (!has_header(framing)) {
    payload += '\n';
    return payload;
  }
  const std::size_t length = payload.size() + counted_header_bytes(framing);
  if (framing == Framing::counted_frames) kind = MessageKind::request;  // Its one type byte is 1.
  payload.insert(0, {static_cast<char>(length >> 24), static_cast<char>(length >> 16), static_cast<char>(length >> 8),
                     static_cast<char>(length), static_cast<char>(kind)});
  return payload;
}

FrameDecoder::FrameDecoder(Framing framing, std::size_t max_payload_bytes)
    : framing_(framing), max_payload_bytes_(max_payload_bytes) {}

FrameDecoder::Event FrameDecoder::next(std::string_view& input) {
  if (std::exchange(delivered_, false)) {
    buffer_.clear();
    if (buffer_.capacity() > kKeptBufferBytes) buffer_.shrink_to_fit();
  }
  if (has_failed_) input = {};
  if (input.empty()) return NeedMore{};
  Event event = has_header(framing_) ? next_frame(input) : next_line(input);
  has_failed_ = std::holds_alternative<Finding>(event);
  delivered_ = !std::holds_alternative<NeedMore>(event);
  return event;
}

void FrameDecoder::take(std::string_view& input, std::size_t up_to_size) {
  const std::size_t count = std::min(input.size(), up_to_size - std::min(up_to_size, buffer_.size()));
  buffer_ += input.substr(0, count);
  input.remove_prefix(count);
}

FrameDecoder::Event FrameDecoder::next_frame(std::string_view& input) {
  // A frame that lies whole in the input is not copied.
  const bool in_place = buffer_.empty() && input.size() >= kFrameHeaderBytes &&
                        input.size() - kFrameHeaderBytes >= announced_payload(framing_, input);
  if (!in_place) take(input, kFrameHeaderBytes);
  const std::string_view header = (in_place ? input : std::string_view(buffer_)).substr(0, kFrameHeaderBytes);
  if (auto finding = check_header(header, in_place ? input.substr(kFrameHeaderBytes) : input)) return *finding;
  if (header.size() < kFrameHeaderBytes) return NeedMore{};

  const auto kind = static_cast<MessageKind>(header[kLengthBytes]);
  const std::size_t size = kFrameHeaderBytes + announced_payload(framing_, header);
  std::string_view bytes = input.substr(0, size);
  if (in_place) {
    input.remove_prefix(size);
  } else {
    // Growing in a few long strides saves copies, and a mere header still reserves next to nothing.
    const std::size_t arrived = std::min(size, buffer_.size() + input.size());
    if (buffer_.capacity() < arrived) buffer_.reserve(std::min(size, 32 * arrived));
    take(input, size);
    if (buffer_.size() < size) return NeedMore{};
    bytes = buffer_;
  }
  bytes.remove_prefix(kFrameHeaderBytes);
  return framing_ == Framing::typed_frames ? Frame{bytes, kind} : Frame{bytes};
}

// The length is judged as soon as its bytes are in, so that a peer that stops there is not waited for.
std::optional<Finding> FrameDecoder::check_header(std::string_view header, std::string_view following) const {
  if (header.size() < kLengthBytes) return std::nullopt;
  const std::uint32_t length = read_length(header);
  if (length == 0) return Finding{findings::kLengthNotPositive, "a frame's length is 0"};
  if (announced_payload(framing_, header) > max_payload_bytes_) {
    if (looks_like_text(header.substr(0, kLengthBytes))) return stray_text(header, following);
    const std::uint32_t reversed = __builtin_bswap32(length);
    if (reversed >= kShortestFirstMessage && reversed <= kLongestFirstMessage) {
      return Finding{
          findings::kLengthByteOrder,
          fmt::format("a frame's length reads as {}, outside the size limit; it looks like {} written little-endian",
                      static_cast<std::int32_t>(length), reversed)};
    }
    if (static_cast<std::int32_t>(length) < 0) {
      return Finding{findings::kLengthNotPositive,
                     fmt::format("a frame's length is negative ({})", static_cast<std::int32_t>(length))};
    }
    return too_large(fmt::format("a frame of {} bytes", length));
  }
  if (header.size() < kFrameHeaderBytes) return std::nullopt;
  const int type = static_cast<unsigned char>(header[kLengthBytes]);
  const bool is_typed = framing_ == Framing::typed_frames;
  if (type >= 1 && type <= (is_typed ? 3 : 1)) return std::nullopt;
  return Finding{findings::kUnknownFrameType,
                 fmt::format("a frame's type is {}, not {}{}", type,
                             is_typed ? "1 (request), 2 (response) or 3 (notification)" : "1",
                             type == '{' ? "; the type byte seems to be missing" : "")};
}

// A value ends at its closing brace if it starts as an object does, and otherwise, as a log line does, at the line end.
[[gnu::always_inline]] inline bool FrameDecoder::ValueTracker::advance(char c) {
  switch (in) {
    case In::leading_space:
      if (c == '{') {
        in = In::opening;
        depth = 1;
      } else if (!is_json_space(c)) {
        in = In::text;
      }
      return c == '\n';
    case In::opening:
      if (!is_json_space(c)) in = c == '"' ? In::string : In::text;
      return c == '}';
    case In::object:
      if (c == '"') in = In::string;
      if (c == '{') ++depth;
      if (c == '}') --depth;
      return depth == 0;
    case In::string:
      if (c == '"') in = In::object;
      if (c == '\\') in = In::escape;
      return c == '\n';
    case In::escape: in = In::string; break;
    case In::text: break;
  }
  return c == '\n';
}

std::size_t FrameDecoder::find_end_of_value(std::string_view input) {
  for (std::size_t at = 0; at < input.size(); ++at) {
    if (value_.advance(input[at])) {
      value_ = {};
      return at;
    }
  }
  return std::string_view::npos;
}

FrameDecoder::Event FrameDecoder::next_line(std::string_view& input) {
  const std::size_t line_end = framing_ == Framing::values ? find_end_of_value(input) : input.find('\n');
  const bool is_complete = line_end != std::string_view::npos;
  std::string_view line = is_complete ? input.substr(0, line_end + 1) : input;
  input.remove_prefix(line.size());
  if (is_complete && line.ends_with('\n')) line.remove_suffix(1);
  // One byte more may be the CR of a CRLF.
  if (buffer_.size() + line.size() > max_payload_bytes_ + 1) return too_large("a line");
  if (!is_complete || !buffer_.empty()) {
    buffer_ += line;
    line = buffer_;
  }
  if (line.ends_with('\r')) line.remove_suffix(1);
  if (line.size() > max_payload_bytes_) return too_large("a line");
  if (!is_complete) return NeedMore{};
  return Frame{line};
}

Finding FrameDecoder::too_large(std::string_view subject) const {
  return {findings::kTooLarge,
          fmt::format("{} is over the dialect's message size limit of {} bytes", subject, max_payload_bytes_)};
}

std::optional<Finding> FrameDecoder::finish() const {
  const std::string_view rest = unfinished();
  if (rest.empty()) return std::nullopt;
  if (!has_header(framing_)) {
    return Finding{findings::kCutShort, fmt::format("the output ends with no line end, after {}", quote(rest))};
  }
  if (rest.size() >= kFrameHeaderBytes) {
    return Finding{findings::kCutShort,
                   fmt::format("the output ends after {} of the {} bytes that a frame announced",
                               rest.size() - kFrameHeaderBytes, announced_payload(framing_, rest))};
  }
  if (looks_like_text(rest)) return stray_text(rest, {});
  return Finding{findings::kCutShort, "the output ends inside a frame's header"};
}

}  // namespace plugboard::wire
