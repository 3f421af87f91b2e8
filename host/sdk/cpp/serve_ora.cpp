#include "plugboard/dialects/ora/protocol.hpp"
#include "plugboard/dialects/ora/registration.hpp"
#include "plugboard/sdk/dialects.hpp"
#include "plugboard/sdk/runner.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::sdk {
namespace {

namespace ora = dialects::ora;

// A workbench, whose methods are the tools.
class Workbench final : public Server {
 public:
  Workbench(Service& service, std::string_view methods)
      : Server(service.loop, std::move(service.streams), ora::plugin_protocol()),
        runner(service.loop, *this, service.definition),
        definition_(service.definition) {
    runner.can_notify = false;
    connection().notify(ora::kRegister, wire::ObjectWriter().json("methods", methods).json("emits", "[]").finish());
  }

  Runner runner;

 private:
  void on_notification(const wire::Envelope& notification) override {
    if (notification.method.equals(ora::kShutdown)) exit_now();
  }

  void on_request(const wire::Envelope& request) override {
    const RegisteredTool* const tool = definition_.find(request.method.string());
    if (!tool) return respond_error(request.id.raw(), wire::method_not_found(request.method.string()));
    // Ora wraps what a page sends; other hosts pass params on as they are.
    const auto [surface, input] = request.params.pick("surface", "input");
    if (!surface["instance_id"].present()) return runner.call(*tool, request.params, {}, plain_answer(*this, request));
    runner.call(*tool, input, wire::JsonView(wire::ObjectWriter().json("surface", surface.raw()).finish()),
                plain_answer(*this, request));
  }

  const Definition& definition_;
};

}  // namespace

int serve_ora(Service service) {
  wire::ArrayWriter methods;
  for (const auto& [name, tool] : service.definition.tools) {
    if (!ora::is_workbench_method(name))
      throw cannot_carry(tool, "under Ora a name must be up to 128 of a-z 0-9 _, in parts joined by /, outside ora/");
    methods.string(name);
  }
  return Workbench(service, methods.finish()).runner.serve();
}

}  // namespace plugboard::sdk
