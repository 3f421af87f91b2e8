#pragma once

#include "plugboard/conformance/rules/common/pairing.hpp"
#include "plugboard/conformance/rules/mcp/audit.hpp"

namespace plugboard::conformance::mcp {

// In timeouts. Clients wait 30 s for a start, and a minute for a call.
inline constexpr int kStartPatience = 3;
inline constexpr int kCallPatience = 6;

inline constexpr std::string_view kAllCapabilities = R"({"roots":{},"sampling":{},"elicitation":{}})";
// No server speaks it.
inline constexpr std::string_view kFutureRevision = "2999-01-01";

// One of a server's lists.
struct List {
  std::string_view feature;
  std::string_view method;
  std::string_view member;
};
inline constexpr List kTools{"tools", spec::kListTools, "tools"};
inline constexpr List kPrompts{"prompts", "prompts/list", "prompts"};
inline constexpr List kResources{"resources", "resources/list", "resources"};
inline constexpr List kTemplates{"resources", "resources/templates/list", "resourceTemplates"};

// A client of the revision that is being checked.
class McpConversation final : public PairingConversation {
 public:
  // Before it opens. Otherwise it offers only what --reverse has answers for.
  void offer(std::string_view capabilities) { offered_ = capabilities; }
  // Sends `initialize` or `server/discover`, and gives the answer, which is a result.
  const Message& greet(Probe& server);
  void open(Probe& server) override;

  [[nodiscard]] bool declares(std::string_view feature) const {
    return audit.server_capabilities()[feature].is_object();
  }
  // From all pages. Throws Interrupted if one is refused, or they do not end.
  std::vector<wire::JsonView> list(Probe& server, const List& which);
  // The tools that can be called, as a JSON array. They are listed only once.
  wire::JsonView tools(Probe& server);
  // Sends the call of a tool, with a progress token, and returns its id.
  std::string send_call(Probe& server, const SafeCall& call);
  // Repeats the request for as long as the answer asks for input that the client has offered.
  const Message& call_in_rounds(Probe& server, std::string_view method, const std::string& params);
  // `params` again, with the answers to an input_required result. Empty if the client refuses a question.
  std::string with_input(Probe& server, wire::JsonView params, wire::JsonView result) const;

  [[nodiscard]] std::string with_dialect_members(std::string payload) const override;
  [[nodiscard]] bool allows_batches() const override { return audit.revision() == spec::revisions::kWithBatches; }
  SafeCall echo_request(Probe& server, std::string_view text) override;
  void warm_up(Probe& server) override { tools(server); }
  void send_random_message(Probe& server, MoveChoices& choices) override;
  std::vector<SafeCall> allowed_calls(Probe& server) override;
  const Message& make_call(Probe& server, const SafeCall& call) override;
  [[nodiscard]] bool has_succeeded(const Message& reply) const override;

  Audit audit;

 private:
  void on_said(Probe& server, const Message& message) override { audit.on_said(server, message); }
  void on_answer(Probe& server, const Message& request, const Message& response) override {
    audit.on_answer(server, request, response);
  }
  void on_request_or_notification(Probe& server, const Message& message) override;
  [[nodiscard]] std::string capabilities(const Probe& server) const;
  std::string call_params(const SafeCall& call);

  std::string offered_;
  std::string meta_;  // For each request. Empty in the legacy era.
  std::string tools_;
  std::size_t tokens_ = 0;
};

// The conversation of a server that is open.
McpConversation& opened(Probe& server);
inline bool is_modern(const Probe& server) { return is_modern(server.run_context().suite.revision); }
// The params of a modern request that has nothing else.
std::string modern_params(std::string_view revision = spec::revisions::kModern);
void send_cancel(Probe& server, const std::string& id);
// Passes if the request, which is wrong on purpose, gets the error -32602. `what` names it in the failure.
Verdict refuses_params(Probe& server, std::string_view method, const std::string& params, std::string_view what);

}  // namespace plugboard::conformance::mcp
