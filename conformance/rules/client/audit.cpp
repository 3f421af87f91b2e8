#include "plugboard/conformance/rules/client/audit.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "plugboard/conformance/rules/acp/shapes.hpp"
#include "plugboard/dialects/acp/protocol.hpp"

namespace plugboard::conformance::client {
namespace {

using Messages = std::vector<const Message*>;

void observe_shape(Subject& client, const Message& message, const std::string& shape, wire::JsonView value) {
  acp::observe_faults(client, message, acp::check_shape(shape, value),
                      {findings::kShape, findings::kCustomMember, findings::kRelativePath});
}

void audit_response(Subject& client, const Message& response, const Messages& from_client, const Messages& from_agent) {
  // The id null is how a line that could not be read is answered.
  if (response.id.is_null() && response.is_error(wire::error_codes::kParseError)) return;
  const auto is_request = [&](const Message* each) {
    return each->method.present() && same_value(each->id, response.id);
  };
  const auto is_answer = [&](const Message* each) {
    return !each->method.present() && same_value(each->id, response.id);
  };
  const auto request = std::ranges::find_if(from_agent, is_request);
  if (request == from_agent.end() || std::ranges::any_of(from_client, is_answer)) {
    return client.observe(
        {findings::kUnasked,
         fmt::format("it sent a response with the id {}, which no open request has", describe(response.id))},
        response, response.id);
  }
  if (!response.result.present()) return;
  observe_shape(client, response, (*request)->method.string() + " result", response.result);
  const wire::JsonView outcome = response.result["outcome"];
  if (!(*request)->method.equals("session/request_permission") || !outcome["optionId"].is_string()) return;
  if (const auto problem = dialects::acp::check_outcome(outcome, (*request)->params))
    client.observe({findings::kNotOffered, *problem}, response, outcome);
}

}  // namespace

void audit(Subject& client, const Message& message, const Messages& from_client, const Messages& from_agent) {
  if (!message.method.present()) return audit_response(client, message, from_client, from_agent);
  const std::string method = message.method.string();
  // A client that speaks a later version too opens in the shape of that one.
  if (method == "initialize" && message.params["protocolVersion"].integer() > dialects::acp::kProtocolVersion) return;
  observe_shape(client, message, method + " params", message.params);
  if (method == "initialize" && !message.params["clientInfo"].has_value()) {
    client.observe({findings::kNoInfo, R"(its initialize has no "clientInfo")"}, message, message.params);
  }
  const auto agent_has_given = [&](std::string_view member, wire::JsonView value) {
    return std::ranges::any_of(from_agent, [&](const Message* each) {
      return value.present() ? same_value(each->result[member], value) : each->result[member].present();
    });
  };
  if (method.starts_with("session/") && !agent_has_given("protocolVersion", {})) {
    client.observe(
        {findings::kTooEarly, fmt::format("it sent {} before initialize had been answered", wire::quote(method))},
        message, message.method);
  }
  const wire::JsonView session = message.params["sessionId"];
  if (method == "session/prompt" && session.is_string() && !agent_has_given("sessionId", session)) {
    client.observe({findings::kUnknownSession,
                    fmt::format("it prompts the session {}, which the agent never gave it", describe(session))},
                   message, session);
  }
}

}  // namespace plugboard::conformance::client
