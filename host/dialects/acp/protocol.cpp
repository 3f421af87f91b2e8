#include "plugboard/dialects/acp/protocol.hpp"

#include <fmt/core.h>

#include "plugboard/dialects/agent.hpp"
#include "plugboard/wire/json_writer.hpp"
#include "plugboard/wire/version.hpp"

namespace plugboard::dialects::acp {
namespace {

using wire::JsonView;
using wire::ObjectWriter;

std::optional<wire::Finding> validate(const wire::Envelope& message, std::optional<wire::MessageKind> /*framed_as*/) {
  if (auto finding = wire::check_version(message)) return finding;
  const bool is_response = message.kind() == wire::MessageKind::response;
  if (message.id.has_value() ? !message.id.is_string() && !message.id.is_number()
                             : is_response && !message.id.present()) {
    return finding_at(message, message.id, wire::findings::kBadId,
                      fmt::format(R"("id" must be a string or a number, but is {})", describe(message.id)));
  }
  if (is_response) return wire::check_result_or_error(message);
  if (message.method.is_string()) return std::nullopt;
  return finding_at(message, message.method, wire::findings::kBadMethod,
                    fmt::format(R"("method" must be a string, but is {})", describe(message.method)));
}

}  // namespace

const rpc::Protocol& protocol() {
  static const rpc::Protocol acp{.framing = wire::Framing::lines,
                                 .max_message_bytes = 32 * 1024 * 1024,
                                 .json = {},
                                 .validate = validate,
                                 .bad_message = rpc::Protocol::BadMessage::is_skipped};
  return acp;
}

std::string initialize_params() {
  return ObjectWriter()
      .integer("protocolVersion", kProtocolVersion)
      .json("clientCapabilities", "{}")
      .json("clientInfo", ObjectWriter().string("name", "plugboard").string("version", version()).finish())
      .finish();
}

std::string new_session_params(std::string_view cwd) {
  return ObjectWriter().string("cwd", cwd).json("mcpServers", "[]").finish();
}

std::string text_content(std::string_view text_json) {
  return fmt::format(R"([{{"type":"text","text":{}}}])", text_json);
}

std::string selected_outcome(JsonView option) {
  return ObjectWriter().string("outcome", "selected").json("optionId", option["optionId"].raw()).finish();
}

std::string choose_outcome(JsonView permission, Decision decision) {
  const std::vector<JsonView> options = permission["options"].elements();
  for (const std::string_view duration : {"once", "always"}) {
    const std::string kind = fmt::format("{}_{}", decision == Decision::allow ? "allow" : "reject", duration);
    for (const JsonView option : options) {
      if (option["kind"].equals(kind) && option["optionId"].is_string()) return selected_outcome(option);
    }
  }
  return std::string(kCancelledOutcome);
}

std::optional<std::string> check_outcome(JsonView outcome, JsonView permission) {
  const auto [kind, chosen] = outcome.pick("outcome", "optionId");
  if (kind.equals("cancelled")) return std::nullopt;
  if (!kind.equals("selected")) {
    return fmt::format(
        R"("outcome" must be {{"outcome":"selected","optionId":"..."}} or {{"outcome":"cancelled"}}, but is {})",
        describe(outcome));
  }
  std::string offered;
  for (const JsonView option : permission["options"].elements()) {
    if (chosen.is_string() && same_value(option["optionId"], chosen)) return std::nullopt;
    offered += (offered.empty() ? "" : ", ") + describe(option["optionId"]);
  }
  return fmt::format(R"("outcome.optionId" is {}, but the options on offer are: {})", describe(chosen), offered);
}

}  // namespace plugboard::dialects::acp
