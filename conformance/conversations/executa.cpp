#include "plugboard/conformance/conversations/conversations.hpp"
#include "plugboard/conformance/generated/dice.hpp"
#include "plugboard/dialects/executa/catalogue.hpp"
#include "plugboard/dialects/executa/file_transport.hpp"
#include "plugboard/dialects/executa/protocol.hpp"
#include "plugboard/dialects/executa/storage.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::conformance {
namespace {

namespace spec = dialects::executa;
using wire::JsonView;

class ExecutaConversation final : public PairingConversation {
 public:
  void open(Probe& plugin) override {
    plugin.call(spec::kInitialize, spec::initialize_params(false));
    const Message& manifest = plugin.call(spec::kDescribe, "{}");
    if (manifest.error.present()) throw Interrupted{fail("it answered describe with " + manifest.describe_answer())};
  }

  void improvise(Probe& plugin, Dice& dice) override {
    switch (dice.move(5)) {
      case 0: plugin.request(spec::kHealth, dice.below(2) == 0 ? "{}" : ""); return;
      case 1: plugin.request(spec::kDescribe, dice.below(2) == 0 ? "{}" : ""); return;
      case 2: plugin.request(kUnknownMethod, dice.any_object()); return;
      default: break;
    }
    const auto call = dice.tool_call(plugin.options(), JsonView(catalogue_.json));
    if (!call) return;
    const auto tool = catalogue_.tools.find(call->method);
    plugin.request(
        spec::kInvoke,
        wire::ObjectWriter()
            .string("tool", call->method)
            .json("arguments",
                  tool == catalogue_.tools.end() ? call->params : tool->second.with_defaults(JsonView(call->params)))
            .json("context", dice.below(2) == 0 ? "" : R"({"invoke_id":"0123456789abcdef0123456789abcdef"})")
            .finish());
  }

 private:
  // Empty for an error, and for a file that is not there to be read.
  static std::string result_of(Probe& plugin, const Message& request, const Message& response) {
    const JsonView file = response.whole[spec::kFilePointer];
    if (!file.present() || plugin.is_offline()) return std::string(response.result.raw());
    const dialects::Manifest& manifest = plugin.target().manifest;
    const auto reply =
        spec::collect({"it", request.method.string(), std::string(response.id.raw()), manifest.cwd, file.string()},
                      {std::filesystem::temp_directory_path(), manifest.folder});
    if (!reply && reply.failure().rpc.empty())
      plugin.observe({"file-transport/valid", reply.failure().message}, response, file);
    return reply ? reply->result : "";
  }

  void on_answer(Probe& plugin, const Message& request, const Message& response) override {
    const std::string json = result_of(plugin, request, response);
    const JsonView result(json);
    if (!result.present()) return;
    if (request.method.equals(spec::kInitialize)) is_v2_ = result["protocolVersion"].equals(spec::kProtocolVersion);
    if (request.method.equals(spec::kInvoke) && !result["success"].is_boolean()) {
      plugin.observe({"invoke/success", R"("success" must be true or false, but is )" + describe(result["success"])},
                     response, response.result);
    }
    if (!request.method.equals(spec::kDescribe)) return;
    auto read = spec::Catalogue::read(result);
    if (const auto* finding = std::get_if<wire::Finding>(&read)) return plugin.break_off(*finding, response, {});
    catalogue_ = std::get<spec::Catalogue>(std::move(read));
  }

  void on_initiative(Probe& plugin, const Message& message) override {
    if (message.kind() != wire::MessageKind::request) return;
    const std::string method = message.method.string();
    const bool is_served = is_v2_ && spec::is_storage_method(method);
    plugin.answer(
        (is_served ? spec::serve_storage(plugin.scratch(), method, message.params) : spec::refusal_of(method, is_v2_))
            .to(message.id.raw()));
  }

  spec::Catalogue catalogue_;
  bool is_v2_ = false;
};

}  // namespace

std::unique_ptr<Conversation> make_executa_conversation() { return std::make_unique<ExecutaConversation>(); }

}  // namespace plugboard::conformance
