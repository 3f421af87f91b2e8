#include "plugboard/dialects/ora_ipc/protocol.hpp"

#include <fmt/core.h>

namespace plugboard::dialects::ora_ipc {
namespace {

using wire::Envelope;
using wire::Finding;
using wire::JsonView;
using wire::MessageKind;

bool is_valid_name(JsonView value, std::size_t max_bytes) {
  if (!value.is_string()) return false;
  // Every message comes here. Without an escape there is nothing to decode, and no NUL.
  if (const std::string_view quoted = value.raw(); quoted.find('\\') == std::string_view::npos)
    return quoted.size() > 2 && quoted.size() - 2 <= max_bytes;
  const std::string text = value.string();
  return text.size() <= max_bytes && text.find('\0') == std::string::npos;
}

std::optional<Finding> check_name(const Envelope& message, std::string_view name, JsonView value, std::size_t max_bytes,
                                  std::string_view code) {
  if (is_valid_name(value, max_bytes)) return std::nullopt;
  return finding_at(message, value, code,
                    fmt::format(R"("{}" must be a string of 1 to {} bytes without NUL, but is {})", name, max_bytes,
                                describe(value)));
}

std::optional<Finding> check_shape(const Envelope& message, MessageKind framed_as) {
  const auto mismatch = [&](JsonView member, std::string_view what) {
    return finding_at(message, member, findings::kShapeMismatch,
                      fmt::format("a frame of type {} ({}) holds a message {}", static_cast<int>(framed_as),
                                  to_string(framed_as), what));
  };
  if (framed_as == MessageKind::response) {
    return message.method.present() ? std::optional(mismatch(message.method, R"(with a "method")")) : std::nullopt;
  }
  if (message.result.present()) return mismatch(message.result, R"(with a "result")");
  if (message.error.present()) return mismatch(message.error, R"(with an "error")");
  if (message.id.present() == (framed_as == MessageKind::request)) return std::nullopt;
  return mismatch(message.id, message.id.present() ? R"(with an "id")" : R"(without an "id")");
}

std::optional<Finding> validate(const Envelope& message, std::optional<MessageKind> framed_as) {
  const MessageKind kind = framed_as.value_or(message.kind());
  if (auto finding = wire::check_version(message)) return finding;
  if (auto finding = check_shape(message, kind)) return finding;
  if (kind != MessageKind::notification) {
    if (auto finding = check_name(message, "id", message.id, kMaxIdBytes, wire::findings::kBadId)) return finding;
  }
  if (kind == MessageKind::response) return wire::check_result_or_error(message);
  if (auto finding = check_name(message, "method", message.method, kMaxMethodBytes, wire::findings::kBadMethod)) {
    return finding;
  }
  if (!message.params.present() || message.params.is_object()) return std::nullopt;
  return finding_at(message, message.params, wire::findings::kBadParams,
                    fmt::format(R"("params" must be an object or absent, but is {})", describe(message.params.kind())));
}

rpc::Protocol with_ids(std::string_view prefix) {
  return {.framing = wire::Framing::typed_frames,
          .max_message_bytes = kMaxPayloadBytes,
          .json = {.max_depth = kMaxDepth, .unique_keys = true},
          .validate = validate,
          .id_prefix = prefix};
}

}  // namespace

const rpc::Protocol& host_protocol() {
  static const rpc::Protocol protocol = with_ids("h:");
  return protocol;
}

const rpc::Protocol& plugin_protocol() {
  static const rpc::Protocol protocol = with_ids("p:");
  return protocol;
}

}  // namespace plugboard::dialects::ora_ipc
