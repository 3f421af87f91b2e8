#include <array>

#include <fmt/core.h>

#include "plugboard/conformance/move_choices.hpp"
#include "plugboard/conformance/rules/mcp/conversation.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::conformance::mcp {

void McpConversation::send_random_message(Probe& server, MoveChoices& choices) {
  enum class Move { idle, call, list, cancelled_call, late_cancel, read, prompt, listen_or_set_level, count };
  const auto move = static_cast<Move>(choices.move(static_cast<std::size_t>(Move::count)));
  const auto cancel = [&](const std::string& id) {
    if (server.options().seeks_races) send_cancel(server, id);
  };

  if (move == Move::call || move == Move::cancelled_call) {
    const auto call = choices.tool_call(server.options(), wire::JsonView(tools_));
    if (call && !server.ledger().tools().contains(call->method))
      throw CannotRun("--calls lists " + wire::quote(call->method) + ", which is none of the server's tools");
    const std::string id = call ? send_call(server, *call) : server.request(server.idle_method(), "{}");
    if (move == Move::cancelled_call) cancel(id);
  } else if (move == Move::list) {
    constexpr std::array kLists{kTools, kPrompts, kResources, kTemplates};
    const List& which = kLists[choices.below(kLists.size())];
    server.request(declares(which.feature) ? which.method : server.idle_method(), "{}");
  } else if (move == Move::late_cancel) {
    // It may cross the answer.
    cancel(server.request(server.idle_method(), "{}"));
  } else if (move == Move::read && declares("resources")) {
    server.request(spec::kReadResource,
                   fmt::format(R"({{"uri":"plugboard://no-such-resource/{}"}})", choices.below(1000)));
  } else if (move == Move::prompt && declares("prompts")) {
    server.request(spec::kGetPrompt, wire::ObjectWriter().json("name", choices.any_text()).finish());
  } else if (move == Move::listen_or_set_level && is_modern(server)) {
    const std::string id = server.request(spec::kListen, R"({"notifications":{"toolsListChanged":true}})");
    if (choices.below(2) == 0) cancel(id);
  } else if (move == Move::listen_or_set_level && declares("logging")) {
    server.request(spec::kSetLevel, choices.below(2) == 0 ? R"({"level":"debug"})" : R"({"level":"error"})");
  } else {
    server.request(server.idle_method(), "{}");
  }
}

}  // namespace plugboard::conformance::mcp
