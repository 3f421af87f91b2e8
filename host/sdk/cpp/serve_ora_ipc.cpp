#include "plugboard/dialects/ora_ipc/protocol.hpp"
#include "plugboard/sdk/dialects.hpp"
#include "plugboard/sdk/ora_ipc_server.hpp"
#include "plugboard/sdk/runner.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::sdk {
namespace {

// Each tool is a method, whose params are its arguments.
class ToolsAsMethods final : public OraIpcServer {
 public:
  explicit ToolsAsMethods(Service& service)
      : OraIpcServer(service.loop, std::move(service.streams)),
        runner(service.loop, *this, service.definition),
        definition_(service.definition) {}

  Runner runner;

 private:
  void on_initialize(wire::JsonView params) override {
    const auto [plugin, paths, session] = params.pick("plugin", "paths", "sessionId");
    runner.set_identity(
        {plugin["id"].string(), paths["extensionPath"].string(), paths["storagePath"].string(), session.string()});
  }

  void activate(std::function<void(std::string_view)> done) override {
    runner.activate([done = std::move(done)](const sdk::Ending& ending) {
      done(ending.kind == sdk::Ending::Kind::value ? "" : ending.error());
    });
  }

  void serve(const wire::Envelope& request) override {
    const std::string method = request.method.string();
    const Runner::EndingHandler answer = plain_answer(*this, request);
    if (const RegisteredTool* tool = definition_.find(method)) return runner.call(*tool, request.params, {}, answer);
    if (runner.call_handler(method, request.params, answer)) return;
    if (method == "ping") return answer_ping(request);
    respond_error(request.id.raw(), wire::method_not_found(method));
  }

  void answer_ping(const wire::Envelope& request) {
    const auto now = std::chrono::system_clock::now().time_since_epoch() / std::chrono::milliseconds(1);
    respond(request.id.raw(), wire::ObjectWriter().boolean("pong", true).integer("timestamp", now).finish());
    connection().notify("$/hello", wire::ObjectWriter()
                                       .string("message", "Hello from " + runner.identity().extension_id)
                                       .integer("timestamp", now)
                                       .finish());
  }

  const Definition& definition_;
};

}  // namespace

int serve_ora_ipc(Service service) {
  for (const auto& [name, tool] : service.definition.tools) {
    if (name.starts_with("$/") || name.size() > dialects::ora_ipc::kMaxMethodBytes)
      throw cannot_carry(tool, "a name must be up to 256 bytes, and must not start with $/");
  }
  return ToolsAsMethods(service).runner.serve();
}

}  // namespace plugboard::sdk
