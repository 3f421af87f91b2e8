#include "plugboard/dialects/ora/protocol.hpp"

#include <algorithm>
#include <cctype>

#include <fmt/core.h>

#include "plugboard/wire/json_writer.hpp"

namespace plugboard::dialects::ora {
namespace {

constexpr std::size_t kMaxPathBytes = 4096;
constexpr std::size_t kMaxPathNames = 128;

std::optional<wire::Finding> validate(const wire::Envelope& message, std::optional<wire::MessageKind> /*framed_as*/) {
  if (auto finding = wire::check_plain_jsonrpc(message)) return finding;
  const bool is_response = message.kind() == wire::MessageKind::response;
  if (is_response ? host_protocol().id_number(message.id).has_value() : !message.id.is_null()) return std::nullopt;
  return finding_at(message, message.id, wire::findings::kBadId,
                    fmt::format(R"("id" must be {}, but is {})",
                                is_response ? "the request's integer" : "a number or a string", describe(message.id)));
}

rpc::Protocol with_validators(rpc::Protocol::Validator received, rpc::Protocol::Validator sent) {
  return {.framing = wire::Framing::counted_frames,
          .max_message_bytes = 16 * 1024 * 1024 - 1,
          .json = {.portable = true},
          .validate = received,
          .stray_reply = rpc::Protocol::BadMessage::ends_connection,
          .validate_sent = sent};
}

bool is_device_name(std::string_view name) {
  std::string stem(name.substr(0, name.find('.')));
  std::ranges::transform(stem, stem.begin(), [](unsigned char c) { return std::toupper(c); });
  const bool is_numbered =
      stem.size() == 4 && (stem.starts_with("COM") || stem.starts_with("LPT")) && stem[3] >= '1' && stem[3] <= '9';
  return is_numbered || stem == "CON" || stem == "PRN" || stem == "AUX" || stem == "NUL";
}

}  // namespace

const rpc::Protocol& host_protocol() {
  static const rpc::Protocol protocol = with_validators(validate, wire::check_plain_jsonrpc);
  return protocol;
}

const rpc::Protocol& plugin_protocol() {
  static const rpc::Protocol protocol = with_validators(wire::check_plain_jsonrpc, validate);
  return protocol;
}

ReverseAnswer host_error(std::string_view kind, std::string_view message) {
  int code = wire::error_codes::kInvalidParams;
  if (kind == "not_found") code = -32004;
  if (kind == "too_large") code = -32005;
  if (kind == "program_not_found" || kind == "io") code = -32000;
  return ReverseAnswer::error(code, message, wire::ObjectWriter().string("kind", kind).finish());
}

std::optional<std::vector<std::string>> safe_path(std::string_view path) {
  const bool has_drive = path.size() >= 2 && path[1] == ':' && std::isalpha(static_cast<unsigned char>(path[0]));
  if (has_drive || path.starts_with('/') || path.starts_with('\\') || path.size() > kMaxPathBytes) return std::nullopt;
  std::vector<std::string> names;
  while (!path.empty()) {
    const std::string_view name = path.substr(0, path.find_first_of("/\\"));
    path.remove_prefix(std::min(path.size(), name.size() + 1));
    if (name == ".." || name.find('\0') != std::string_view::npos || is_device_name(name)) return std::nullopt;
    if (!name.empty() && name != ".") names.emplace_back(name);
  }
  return names.size() <= kMaxPathNames ? std::optional(std::move(names)) : std::nullopt;
}

}  // namespace plugboard::dialects::ora
