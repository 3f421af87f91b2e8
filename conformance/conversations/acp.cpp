#include <algorithm>

#include "plugboard/conformance/conversations/conversations.hpp"
#include "plugboard/conformance/generated/agent_moves.hpp"
#include "plugboard/dialects/acp/protocol.hpp"

namespace plugboard::conformance {
namespace {

class AcpConversation final : public PairingConversation {
 public:
  void open(Probe& plugin) override {
    plugin.succeed("initialize", dialects::acp::initialize_params(), kAgentPatience);
  }

  void improvise(Probe& plugin, Dice& dice) override {
    const dialects::AgentRequest request = agent_.choose(plugin, dice);
    request.method == "session/cancel" ? plugin.notify(request.method, request.params)
                                       : static_cast<void>(plugin.request(request.method, request.params));
  }

 private:
  void on_answer(Probe& plugin, const Message& request, const Message& response) override {
    agent_.on_answer(request.whole, response.result);
    if (auto finding = check_agent_result(request.method, response.result))
      plugin.observe(std::move(*finding), response, response.result);
  }

  void on_initiative(Probe& plugin, const Message& message) override {
    if (message.kind() == wire::MessageKind::request) plugin.answer(refusal_for_agent(message));
  }

  AgentMoves agent_;
};

}  // namespace

std::optional<wire::Finding> check_agent_result(wire::JsonView method, wire::JsonView result) {
  constexpr std::string_view kStopReasons[] = {"end_turn", "max_tokens", "max_turn_requests", "refusal", "cancelled"};
  if (!result.present()) return std::nullopt;
  const auto [version, session, reason] = result.pick("protocolVersion", "sessionId", "stopReason");
  if (method.equals("initialize") && !version.integer()) {
    return wire::Finding{"initialize/protocol-version",
                         R"("protocolVersion" must be an integer, but is )" + describe(version)};
  }
  if (method.equals("session/new") && !session.is_string()) {
    return wire::Finding{"session/new/gives-id", R"("sessionId" must be a string, but is )" + describe(session)};
  }
  if (method.equals("session/prompt") && std::ranges::count(kStopReasons, reason.string()) == 0) {
    return wire::Finding{"prompt/stop-reason", R"("stopReason" must be one of ACP's five, but is )" + describe(reason)};
  }
  return std::nullopt;
}

std::unique_ptr<Conversation> make_acp_conversation() { return std::make_unique<AcpConversation>(); }

}  // namespace plugboard::conformance
