#include <algorithm>

#include <fmt/core.h>

#include "plugboard/conformance/conversations/conversations.hpp"
#include "plugboard/conformance/generated/agent_moves.hpp"
#include "plugboard/dialects/acp/protocol.hpp"
#include "plugboard/dialects/ora/inner_acp.hpp"
#include "plugboard/dialects/ora/protocol.hpp"
#include "plugboard/dialects/ora/registration.hpp"
#include "plugboard/dialects/ora/storage.hpp"
#include "plugboard/wire/json_writer.hpp"
#include "plugboard/wire/version.hpp"

namespace plugboard::conformance {
namespace {

namespace spec = dialects::ora;

class OraConversation final : public PairingConversation {
 public:
  void await_greeting(Probe& plugin) override {
    plugin.wait_until([this] { return registration_.has_value(); }, "sending ora/register");
  }

  void open(Probe& plugin) override {
    await_greeting(plugin);
    if (!registration_->methods.contains(spec::kAgentStart)) return;
    const std::string params =
        wire::ObjectWriter().string("cwd", plugin.scratch().string()).string("hostVersion", version()).finish();
    // An agent that is not installed, or that needs the host to run it, leaves the plugin's other methods to try.
    has_agent_ = plugin.call(spec::kAgentStart, params, kAgentPatience).result.present();
    if (!has_agent_) return;
    carry(plugin, {"", "initialize", dialects::acp::initialize_params()});
    plugin.await_all(kAgentPatience);
  }

  void take_leave(Probe& plugin) override {
    if (has_agent_) plugin.call(spec::kAgentStop, "{}");
    plugin.notify(spec::kShutdown);
  }

  void improvise(Probe& plugin, Dice& dice) override {
    if (dice.move(3) != 0 && has_agent_) return carry(plugin, agent_.choose(plugin, dice));
    std::vector<std::string> own;
    std::ranges::copy_if(registration_->methods, std::back_inserter(own),
                         [](const std::string& name) { return !name.starts_with("agent/"); });
    const SafeCall* const listed = dice.safe_call(plugin.options());
    if (plugin.options().exercise && !own.empty() && (!listed || dice.move(2) == 0)) {
      plugin.request(own[dice.move(own.size())], dice.any_object());
    } else if (listed) {
      plugin.request(listed->method, listed->params);
    }
  }

 private:
  void carry(Probe& plugin, const dialects::AgentRequest& request) {
    const std::string id = request.method == "session/cancel" ? "" : std::to_string(++carried_);
    plugin.notify(spec::kAgentAcp, wire::encode_request(id, request.method, request.params));
  }

  // False if the message has ended the conversation.
  bool is_allowed(Probe& plugin, const Message& message) const {
    const std::string method = message.method.string();
    const auto inner = transcript::carried_by(message);
    std::optional<wire::Finding> finding = inner ? spec::inner_protocol().validate(*inner, std::nullopt) : std::nullopt;
    if (!registration_) {
      finding = {spec::findings::kRegisterFirst,
                 fmt::format("it sent {} before {}", wire::quote(method), spec::kRegister)};
    } else if (message.kind() == wire::MessageKind::notification && !registration_->emits.contains(method)) {
      finding = {spec::findings::kUndeclaredEmit,
                 fmt::format(R"(it sent {}, which is not in its "emits")", wire::quote(method))};
    }
    if (finding) plugin.break_off(std::move(*finding), message, message.method);
    return !finding;
  }

  void on_answer(Probe& plugin, const Message& request, const Message& response) override {
    if (!is_allowed(plugin, response)) return;
    const wire::Envelope asked = transcript::innermost(request);
    const wire::JsonView result = transcript::innermost(response).result;
    agent_.on_answer(asked.whole, result);
    auto finding = transcript::carried_by(request) ? check_agent_result(asked.method, result) : std::nullopt;
    if (request.method.equals(spec::kAgentStart) && result.present()) finding = spec::check_agent_start_result(result);
    if (finding) plugin.observe(std::move(*finding), response, result);
  }

  void on_initiative(Probe& plugin, const Message& message) override {
    if (message.method.equals(spec::kRegister)) return on_register(plugin, message);
    if (!is_allowed(plugin, message) || transcript::innermost(message).kind() != wire::MessageKind::request) return;
    if (const auto inner = transcript::carried_by(message))
      return plugin.answer(wire::encode_notification(spec::kAgentAcp, refusal_for_agent(*inner)));
    const std::string method = message.method.string();
    const dialects::ReverseAnswer answer =
        spec::is_storage_method(method)      ? spec::serve_storage(plugin.scratch(), method, message.params)
        : method == "ora/childprocess/spawn" ? spec::host_error("io", "the checker runs no programs")
                                             : dialects::ReverseAnswer{wire::method_not_found(method), true};
    plugin.answer(answer.to(message.id.raw()));
  }

  void on_register(Probe& plugin, const Message& message) {
    if (message.id.present())
      return plugin.break_off({spec::findings::kRegisterWithId, "its ora/register has an id"}, message, message.id);
    if (registration_)
      return plugin.break_off({spec::findings::kRegisterOnce, "it registered a second time"}, message, message.method);
    auto read = spec::Registration::read(message.params);
    if (const auto* finding = std::get_if<wire::Finding>(&read))
      return plugin.break_off(*finding, message, message.params);
    registration_ = std::get<spec::Registration>(std::move(read));
  }

  std::optional<spec::Registration> registration_;
  AgentMoves agent_;
  std::uint64_t carried_ = 0;
  bool has_agent_ = false;
};

}  // namespace

std::unique_ptr<Conversation> make_ora_conversation() { return std::make_unique<OraConversation>(); }

}  // namespace plugboard::conformance
