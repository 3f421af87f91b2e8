#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "plugboard/wire/finding.hpp"
#include "plugboard/wire/json_view.hpp"
#include "plugboard/wire/scanner.hpp"

namespace plugboard::wire {

// The values are those of a typed frame's type byte.
enum class MessageKind : std::uint8_t { request = 1, response = 2, notification = 3 };
std::string_view to_string(MessageKind kind);

namespace error_codes {
inline constexpr int kParseError = -32700;
inline constexpr int kInvalidRequest = -32600;
inline constexpr int kMethodNotFound = -32601;
inline constexpr int kInvalidParams = -32602;
inline constexpr int kInternalError = -32603;
inline constexpr int kCancelled = -32800;
}  // namespace error_codes

// The members of a JSON-RPC message, as slices of its payload.
struct Envelope {
  JsonView whole, jsonrpc, id, method, params, result, error;

  // What the members make it, whatever its frame says.
  [[nodiscard]] MessageKind kind() const;
};

// Scans `payload` and slices it. After a finding, `envelope` has the members read so far and no `whole`.
[[nodiscard]] std::optional<Finding> parse_envelope(std::string_view payload, JsonRules rules, Envelope& envelope);

// Checks that the dialects share, for their validators to combine.
[[nodiscard]] std::optional<Finding> check_version(const Envelope& envelope);
[[nodiscard]] std::optional<Finding> check_result_or_error(const Envelope& envelope);
// An id that is a string, a number or null, and a method that is a string. It says nothing of a response's content.
[[nodiscard]] std::optional<Finding> check_addressing(const Envelope& envelope);
// All of the above: JSON-RPC 2.0 with nothing added. It has the form of a dialect's validator.
[[nodiscard]] std::optional<Finding> check_plain_jsonrpc(const Envelope& envelope,
                                                         std::optional<MessageKind> framed_as = {});

// A finding that points at `member`, a slice of the envelope's payload.
Finding finding_at(const Envelope& envelope, JsonView member, std::string_view code, std::string message);

// `id`, `params`, `result`, `error` and `data` are JSON; an empty `params` or `data` is left out. White space in
// them may be kept, so for a line framing the result needs `compact`.
std::string encode_request(std::string_view id, std::string_view method, std::string_view params);
std::string encode_notification(std::string_view method, std::string_view params);
std::string encode_result(std::string_view id, std::string_view result);
std::string encode_error(std::string_view id, std::string_view error);
std::string error_object(std::int64_t code, std::string_view message, std::string_view data = {});
std::string method_not_found(std::string_view method);

}  // namespace plugboard::wire
