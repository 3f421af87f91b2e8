#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace plugboard::wire {

// One way in which a peer broke its protocol. The host acts on findings and the checker reports them.
struct Finding {
  std::string_view code;  // A literal: the id of the conformance rule that was broken.
  std::string message;
  std::optional<std::size_t> offset = {};  // In the payload, where one byte is to blame.
  // For programs, which must not read `message`: which case of `code` this is, or the name to blame. Often empty.
  std::string detail = {};
};

// The findings of this layer. Dialects add their own.
namespace findings {
inline constexpr std::string_view kTextOnStdout = "framing/no-stray-text";
inline constexpr std::string_view kLengthNotPositive = "framing/length-positive";
inline constexpr std::string_view kLengthByteOrder = "framing/length-big-endian";
inline constexpr std::string_view kTooLarge = "framing/size-limit";
inline constexpr std::string_view kUnknownFrameType = "framing/type-known";
inline constexpr std::string_view kCutShort = "framing/complete-at-exit";
inline constexpr std::string_view kBadJson = "json/well-formed";
inline constexpr std::string_view kBadUtf8 = "json/utf-8";
inline constexpr std::string_view kByteOrderMark = "json/no-bom";
inline constexpr std::string_view kDuplicateKey = "json/unique-keys";
inline constexpr std::string_view kTooDeep = "json/nesting-limit";
inline constexpr std::string_view kHugeNumber = "json/portable-numbers";
inline constexpr std::string_view kLoneSurrogate = "json/portable-strings";
inline constexpr std::string_view kNotAnObject = "jsonrpc/single-object";
inline constexpr std::string_view kBadVersion = "jsonrpc/version";
inline constexpr std::string_view kBadId = "jsonrpc/id/valid";
inline constexpr std::string_view kBadMethod = "jsonrpc/method/valid";
inline constexpr std::string_view kBadParams = "jsonrpc/params/valid";
inline constexpr std::string_view kResultOrError = "jsonrpc/response/result-or-error";
inline constexpr std::string_view kBadError = "jsonrpc/response/error-shape";
inline constexpr std::string_view kUnknownId = "jsonrpc/response/known-id";
inline constexpr std::string_view kAnsweredTwice = "jsonrpc/response/only-once";
inline constexpr std::string_view kUnexpectedMessage = "jsonrpc/nothing-unasked";
}  // namespace findings

}  // namespace plugboard::wire
