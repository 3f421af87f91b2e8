#include "plugboard/dialects/acp/protocol.hpp"

#include <fmt/core.h>

#include "plugboard/dialects/agent.hpp"
#include "plugboard/wire/json_writer.hpp"
#include "plugboard/wire/version.hpp"

namespace plugboard::dialects::acp {

using wire::JsonView;
using wire::ObjectWriter;

const rpc::Protocol& protocol() {
  static const rpc::Protocol acp{.framing = wire::Framing::lines,
                                 .max_message_bytes = 32 * 1024 * 1024,
                                 .json = {},
                                 .validate = wire::check_plain_jsonrpc,
                                 .bad_message = rpc::Protocol::BadMessage::is_skipped};
  return acp;
}

std::string initialize_params() { return initialize_params_with("{}"); }

std::string initialize_params_with(std::string_view capabilities) {
  return ObjectWriter()
      .integer("protocolVersion", kProtocolVersion)
      .json("clientCapabilities", capabilities)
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
