#include "plugboard/dialects/webcodex/protocol.hpp"

#include <fmt/core.h>

#include "plugboard/wire/json_writer.hpp"

namespace plugboard::dialects::webcodex {
namespace {

constexpr std::size_t kMaxLineBytes = 1024 * 1024;
constexpr std::size_t kMaxErrorMessageBytes = 512;

std::optional<wire::Finding> validate(const wire::Envelope& message, std::optional<wire::MessageKind> /*framed_as*/) {
  if (auto finding = wire::check_version(message)) return finding;
  if (message.method.present()) {
    return finding_at(
        message, message.method, findings::kNotAResponse,
        fmt::format(R"(a plugin may send only responses, but this has the "method" {})", describe(message.method)));
  }
  if (!host_protocol().id_number(message.id)) {
    return finding_at(message, message.id, wire::findings::kBadId,
                      fmt::format(R"("id" must be the request's integer, but is {})", describe(message.id)));
  }
  if (auto finding = wire::check_result_or_error(message)) return finding;
  const std::size_t size = message.error["message"].string().size();
  if (!message.error.present() || (size >= 1 && size <= kMaxErrorMessageBytes)) return std::nullopt;
  return finding_at(message, message.error["message"], findings::kErrorMessageSize,
                    fmt::format(R"("error.message" must be 1 to {} bytes, but is {})", kMaxErrorMessageBytes, size));
}

}  // namespace

const rpc::Protocol& host_protocol() {
  static const rpc::Protocol protocol{.framing = wire::Framing::lines,
                                      .max_message_bytes = kMaxLineBytes,
                                      .json = {.portable = true},
                                      .validate = validate,
                                      .stray_reply = rpc::Protocol::BadMessage::ends_connection,
                                      .speaks_only_when_asked = true,
                                      .validate_sent = wire::check_plain_jsonrpc};
  return protocol;
}

const rpc::Protocol& plugin_protocol() {
  static const rpc::Protocol protocol{.framing = wire::Framing::lines,
                                      .max_message_bytes = kMaxLineBytes,
                                      .json = {},
                                      .validate = wire::check_plain_jsonrpc,
                                      .bad_message = rpc::Protocol::BadMessage::is_skipped};
  return protocol;
}

std::string greeting(std::string_view version) {
  return wire::ObjectWriter().string("protocolVersion", version).finish();
}

}  // namespace plugboard::dialects::webcodex
