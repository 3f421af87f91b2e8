#include "plugboard/conformance/repair.hpp"

#include "plugboard/transcript/json_edit.hpp"
#include "plugboard/wire/json_writer.hpp"
#include "plugboard/wire/text.hpp"

namespace plugboard::conformance {
namespace {

using transcript::with_member;
using wire::JsonView;

// With null for each NaN and Infinity outside the strings.
std::string with_finite_numbers(std::string_view text) {
  std::string mended;
  bool is_in_string = false;
  while (!text.empty()) {
    std::string_view token = text.substr(0, is_in_string && text.front() == '\\' ? 2 : 1);
    std::string_view replacement = token;
    for (const std::string_view word : {"NaN", "Infinity", "-Infinity"}) {
      if (is_in_string || !text.starts_with(word)) continue;
      token = word;
      replacement = "null";
    }
    if (token == "\"") is_in_string = !is_in_string;
    mended += replacement;
    text.remove_prefix(token.size());
  }
  return mended;
}

std::string in_ascii(std::string_view text) {
  std::string mended(text);
  for (char& byte : mended) {
    if (static_cast<unsigned char>(byte) >= 0x80) byte = '?';
  }
  return mended;
}

std::optional<std::string> mend(std::string_view payload, std::string_view code) {
  namespace found = wire::findings;
  if (code == found::kByteOrderMark) return std::string(wire::without_byte_order_mark(payload));
  if (code == found::kBadUtf8) return in_ascii(payload);
  if (code == found::kBadJson) return with_finite_numbers(payload);
  if (code != found::kBadVersion && code != found::kResultOrError) return std::nullopt;
  const JsonView message(payload);
  if (code == found::kBadVersion) return with_member(message, "jsonrpc", R"("2.0")");
  if (message["error"].is_null()) return with_member(message, "error", "");
  if (message["result"].is_null()) return with_member(message, "result", "");
  return std::nullopt;
}

}  // namespace

std::optional<std::string> repaired(std::string_view payload, const wire::Finding& finding) {
  auto mended = mend(payload, finding.code);
  return mended == payload ? std::nullopt : mended;
}

std::optional<std::string> unwrapped(const wire::Envelope& response) {
  const auto [version, id, result, error] = response.result.pick("jsonrpc", "id", "result", "error");
  if (!version.equals("2.0") || (id.present() && !same_value(id, response.id))) return std::nullopt;
  if (error.is_object()) return wire::encode_error(response.id.raw(), error.raw());
  return result.present() ? std::optional(wire::encode_result(response.id.raw(), result.raw())) : std::nullopt;
}

}  // namespace plugboard::conformance
