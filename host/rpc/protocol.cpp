#include "plugboard/rpc/protocol.hpp"

#include <charconv>

#include <fmt/format.h>

#include "plugboard/wire/json_string.hpp"
#include "plugboard/wire/json_writer.hpp"
#include "plugboard/wire/text.hpp"

namespace plugboard::rpc {
namespace {

std::optional<std::uint64_t> number_after(std::string_view prefix, std::string_view text) {
  if (!text.starts_with(prefix)) return std::nullopt;
  const std::string_view digits = text.substr(prefix.size());
  std::uint64_t number = 0;
  const auto [stop, error] = std::from_chars(digits.begin(), digits.end(), number);
  const bool is_as_written = error == std::errc() && stop == digits.end() && (digits[0] != '0' || digits.size() == 1);
  return is_as_written ? std::optional(number) : std::nullopt;
}

// The findings that have a failure code of their own. The codes are those of the WebCodex Runner.
constexpr std::pair<std::string_view, std::string_view> kOwnCodes[] = {
    {wire::findings::kTooLarge, failure_codes::kMessageTooLarge},
    {wire::findings::kBadId, "plugin_response_id_invalid"},
    {wire::findings::kUnknownId, "plugin_unknown_response_id"},
    {wire::findings::kAnsweredTwice, "plugin_duplicate_response_id"},
    {wire::findings::kUnexpectedMessage, "plugin_unexpected_message"}};

}  // namespace

std::optional<wire::Finding> Protocol::read(const wire::Frame& frame, wire::Envelope& envelope) const {
  if (auto finding = wire::parse_envelope(frame.payload, json, envelope)) return finding;
  return validate(envelope, frame.kind);
}

std::string Protocol::id_text(std::uint64_t number) const {
  const fmt::format_int digits(number);
  std::string text(id_prefix);
  text.append(digits.data(), digits.size());
  return text;
}

std::string Protocol::id_json(std::uint64_t number) const {
  if (id_prefix.empty()) return id_text(number);
  const fmt::format_int digits(number);
  std::string quoted = "\"";
  quoted += id_prefix;
  quoted.append(digits.data(), digits.size());
  quoted += '"';
  return quoted;
}

std::optional<std::uint64_t> Protocol::id_number(wire::JsonView id) const {
  const std::string_view raw = id.raw();
  if (id_prefix.empty()) return number_after(id_prefix, raw);
  if (!id.is_string()) return std::nullopt;
  // Nearly every id comes back as it was written, and then needs no decoding.
  if (const auto number = number_after(id_prefix, wire::string_body(raw))) return number;
  return number_after(id_prefix, id.string());
}

std::string describe(const wire::Finding& finding) {
  const std::string_view topic = finding.code == wire::findings::kBadJson ? "invalid JSON: " : "";
  return finding.offset ? fmt::format("{}{} (at byte offset {})", topic, finding.message, *finding.offset)
                        : finding.message;
}

Failure protocol_failure(std::string_view peer, const wire::Finding& finding) {
  std::string_view code = failure_codes::kProtocolError;
  if (finding.code.starts_with("json/")) code = failure_codes::kMalformedJson;
  for (const auto& [found, its_code] : kOwnCodes) {
    if (finding.code == found) code = its_code;
  }
  return {FailureKind::plugin, std::string(code), fmt::format("{} broke the protocol: {}", peer, describe(finding))};
}

std::string describe_error(wire::JsonView error) {
  const auto [code, message, data] = error.pick("code", "message", "data");
  std::string text = fmt::format("error {}: {}", code.raw(), wire::printable(message.string(), 4096));
  // Many put only "Internal error" in the message, and the reason here.
  if (data.has_value()) text += "; its data: " + wire::printable(wire::compact(data.raw()), 1024);
  return text;
}

Result<Reply> to_reply(std::string_view peer, std::string_view method, std::string request_id,
                       const wire::Envelope& response) {
  if (response.result.present()) return Reply{std::move(request_id), std::string(response.result.raw())};
  return Failure{FailureKind::plugin, std::string(failure_codes::kRpcError),
                 fmt::format("{} answered {} with {}", peer, wire::quote(method), describe_error(response.error)),
                 Outcome::completed, std::string(response.error.raw())};
}

}  // namespace plugboard::rpc
