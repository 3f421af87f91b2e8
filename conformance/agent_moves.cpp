#include "plugboard/conformance/agent_moves.hpp"

#include "plugboard/conformance/suite.hpp"
#include "plugboard/dialects/acp/protocol.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::conformance {

namespace acp = dialects::acp;

dialects::AgentRequest AgentMoves::choose(Probe& plugin, MoveChoices& choices) {
  enum Move { open, cancel, prompt, custom, count };
  const std::size_t move = choices.move(count);
  if (move == custom) return {"", std::string(kUnknownMethod), choices.any_object()};
  if (move == open || sessions_.empty()) return {"", "session/new", acp::new_session_params(plugin.scratch().string())};
  const std::string& session = sessions_[choices.below(sessions_.size())];
  if (move == prompt && plugin.options().exercise && busy_.insert(session).second) {
    const std::string text = std::string(kShortPrompt) + " " + wire::JsonView(choices.any_text()).string();
    return dialects::AgentRequest::prompt(session, acp::text_content(wire::json_string(text)));
  }
  return {session, "session/cancel", wire::ObjectWriter().string("sessionId", session).finish()};
}

void AgentMoves::on_answer(wire::JsonView request, wire::JsonView result) {
  if (request["method"].equals("session/new") && result["sessionId"].is_string())
    sessions_.push_back(result["sessionId"].string());
  if (request["method"].equals("session/prompt")) busy_.erase(request["params"]["sessionId"].string());
}

std::string refusal_for_agent(const wire::Envelope& request) {
  if (!request.method.equals("session/request_permission"))
    return wire::encode_error(request.id.raw(), wire::method_not_found(request.method.string()));
  return wire::encode_result(
      request.id.raw(),
      wire::ObjectWriter().json("outcome", acp::choose_outcome(request.params, acp::Decision::reject)).finish());
}

}  // namespace plugboard::conformance
