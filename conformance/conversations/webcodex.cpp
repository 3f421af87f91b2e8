#include "plugboard/conformance/conversations/conversations.hpp"
#include "plugboard/conformance/generated/dice.hpp"
#include "plugboard/dialects/webcodex/catalogue.hpp"
#include "plugboard/dialects/webcodex/protocol.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::conformance {
namespace {

namespace spec = dialects::webcodex;
using wire::JsonView;

class WebCodexConversation final : public PairingConversation {
 public:
  void open(Probe& plugin) override {
    plugin.succeed(spec::kInitialize, wire::ObjectWriter().string("protocolVersion", spec::kProtocolVersion).finish());
    plugin.succeed(spec::kListTools, "{}");
  }

  // The Runner sends nothing else, and no call that its own checks refuse.
  void improvise(Probe& plugin, Dice& dice) override {
    const auto call = dice.tool_call(plugin.options(), JsonView(catalogue_.json()));
    if (!call) return;
    if (!catalogue_.has(call->method))
      throw CannotRun("--calls lists " + wire::quote(call->method) + ", which is none of the plugin's tools");
    const JsonView arguments(call->params);
    if (wire::find_unportable(call->params) || spec::check_argument_limits(arguments) ||
        catalogue_.check_arguments(call->method, arguments))
      return;
    plugin.request(spec::kCallTool,
                   wire::ObjectWriter().json("arguments", call->params).string("name", call->method).finish());
  }

  [[nodiscard]] bool allows_overlap() const override { return false; }

 private:
  void on_answer(Probe& plugin, const Message& request, const Message& response) override {
    if (!response.result.present()) return;
    std::optional<wire::Finding> finding;
    if (request.method.equals(spec::kInitialize)) {
      finding = spec::check_initialize_result(response.result);
    } else if (request.method.equals(spec::kListTools)) {
      auto admitted = spec::Catalogue::admit(response.result);
      if (const auto* rejection = std::get_if<spec::Rejection>(&admitted))
        return plugin.break_off(rejection->finding, response, {});
      catalogue_ = std::get<spec::Catalogue>(std::move(admitted));
    } else if (const std::string tool = request.params["name"].string(); catalogue_.has(tool)) {
      finding = catalogue_.check_result(tool, response.result);
    }
    if (finding) plugin.observe(std::move(*finding), response, response.result);
  }

  // The validator lets none through.
  void on_initiative(Probe& /*plugin*/, const Message& /*message*/) override {}

  spec::Catalogue catalogue_;
};

}  // namespace

std::unique_ptr<Conversation> make_webcodex_conversation() { return std::make_unique<WebCodexConversation>(); }

}  // namespace plugboard::conformance
