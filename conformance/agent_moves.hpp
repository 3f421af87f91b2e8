#pragma once

#include <set>
#include <string>
#include <vector>

#include "plugboard/conformance/move_choices.hpp"
#include "plugboard/conformance/probe.hpp"
#include "plugboard/dialects/agent.hpp"

namespace plugboard::conformance {

inline constexpr std::string_view kShortPrompt = "Reply with one word, and use no tools.";

// What an ACP client may legally do next, whichever dialect carries it.
class AgentMoves {
 public:
  // A request, or the notification session/cancel.
  dialects::AgentRequest choose(Probe& plugin, MoveChoices& choices);
  // `request` has the method and params that `result` answers. `result` is absent for an error.
  void on_answer(wire::JsonView request, wire::JsonView result);

 private:
  std::vector<std::string> sessions_;
  std::set<std::string> busy_;
};

// The response to an agent's request. The checker never lets an agent act.
std::string refusal_for_agent(const wire::Envelope& request);

}  // namespace plugboard::conformance
