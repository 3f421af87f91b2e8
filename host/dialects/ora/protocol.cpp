#include "plugboard/dialects/ora/protocol.hpp"

#include <fmt/core.h>

#include "plugboard/wire/json_writer.hpp"

namespace plugboard::dialects::ora {
namespace {

std::optional<wire::Finding> validate(const wire::Envelope& message, std::optional<wire::MessageKind> /*framed_as*/) {
  if (auto finding = wire::check_plain_jsonrpc(message)) return finding;
  const bool is_response = message.kind() == wire::MessageKind::response;
  const bool has_valid_id = is_response ? host_protocol().id_number(message.id).has_value() : !message.id.is_null();
  if (has_valid_id) return std::nullopt;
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

}  // namespace plugboard::dialects::ora
