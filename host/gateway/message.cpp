#include "plugboard/gateway/message.hpp"

namespace plugboard::gateway {

Message read_message(std::string_view text) {
  const rpc::Protocol& protocol = dialects::mcp::server_protocol();
  // A tool's arguments must have unique keys, so nearly every message is spared a second scan for that.
  rpc::Protocol strict = protocol;
  strict.json.unique_keys = true;
  Message message;
  auto finding = strict.read({text}, message);
  message.has_unique_keys = !finding;
  if (finding && finding->code == wire::findings::kDuplicateKey) finding = protocol.read({text}, message);
  if (finding) {
    const std::string why = rpc::describe(*finding);
    message.fault = finding->code.starts_with("json/") ? wire::error_object(wire::error_codes::kParseError, why)
                                                       : invalid_message(why);
    return message;
  }
  message.kept = std::make_shared<const KeptParams>(message.params);
  return message;
}

std::string invalid_message(std::string_view why) {
  return wire::error_object(wire::error_codes::kInvalidRequest, why);
}

std::int64_t code_of_error(wire::JsonView error) {
  return error["code"].integer().value_or(wire::error_codes::kInternalError);
}

}  // namespace plugboard::gateway
