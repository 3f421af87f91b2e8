#include <fmt/core.h>

#include "plugboard/dialects/webcodex/catalogue.hpp"
#include "plugboard/dialects/webcodex/json_limits.hpp"
#include "plugboard/dialects/webcodex/protocol.hpp"
#include "plugboard/sdk/dialects.hpp"
#include "plugboard/sdk/json.hpp"
#include "plugboard/sdk/runner.hpp"
#include "plugboard/wire/json_writer.hpp"
#include "plugboard/wire/text.hpp"

namespace plugboard::sdk {
namespace {

namespace webcodex = dialects::webcodex;
namespace codes = wire::error_codes;

// An error's message must be 1 to 512 bytes, and escapes make a text longer.
std::string short_error(int code, std::string_view message) {
  return wire::error_object(code, wire::printable(wire::printable(message.empty() ? "failed" : message, 400), 400));
}

std::string result_of(std::string_view text, const Json& structured, bool is_error) {
  const std::string item =
      wire::ObjectWriter().string("type", "text").string("text", wire::printable_but(text, "\n\r\t")).finish();
  return wire::ObjectWriter()
      .json("content", "[" + item + "]")
      .json("structuredContent", structured.is_object() ? to_text(structured) : "")
      .boolean("isError", is_error)
      .finish();
}

class Provider final : public Server {
 public:
  explicit Provider(Service& service)
      : Server(service.loop, std::move(service.streams), webcodex::plugin_protocol()),
        runner(service.loop, *this, service.definition),
        definition_(service.definition),
        list_(to_text(definition_.webcodex_list())),
        catalogue_(std::get<webcodex::Catalogue>(webcodex::Catalogue::admit(wire::JsonView(list_)))) {
    runner.can_notify = false;
    runner.obstacle_to_request = [](const std::string& /*method*/) { return "a WebCodex host takes no requests"; };
  }

  Runner runner;

 private:
  void on_request(const wire::Envelope& request) override {
    const std::string id(request.id.raw());
    const auto [version, name, arguments] = request.params.pick("protocolVersion", "name", "arguments");
    if (request.method.equals(webcodex::kListTools)) return respond(id, list_);
    if (request.method.equals(webcodex::kInitialize)) {
      if (!version.equals(webcodex::kProtocolVersion))
        return refuse(request, codes::kInvalidParams,
                      "this plugin speaks only " + std::string(webcodex::kProtocolVersion));
      return respond(id, webcodex::greeting());
    }
    if (!request.method.equals(webcodex::kCallTool))
      return respond_error(id, short_error(codes::kMethodNotFound, "method not found: " + request.method.string()));
    const RegisteredTool* const tool = definition_.find(name.string());
    if (!tool) return respond_error(id, short_error(codes::kInvalidParams, "there is no tool " + describe(name)));
    runner.call(*tool, arguments, {}, [this, id, tool](const sdk::Ending& ending) { answer(id, tool->name, ending); });
  }

  // One result that the Runner rejects would retire the plugin, so each is held to its checks first.
  void answer(const std::string& id, const std::string& tool, const sdk::Ending& ending) {
    const bool is_error = ending.kind != sdk::Ending::Kind::value;
    const auto fault_in = [&](const std::string& result) {
      const auto finding = wire::scan(result);
      return finding ? finding : catalogue_.check_result(tool, wire::JsonView(result));
    };
    const std::string text =
        ending.text.value_or(ending.value.is_string() ? ending.value.get<std::string>() : to_text(ending.value));
    std::string reason =
        fmt::format("its text is {} bytes, over the limit of {}", text.size(), webcodex::kMaxResultBytes);
    if (text.size() <= webcodex::kMaxResultBytes) {
      std::string result = result_of(text, ending.value, is_error);
      auto fault = fault_in(result);
      if (fault && !ending.text && ending.value.is_object())
        fault = fault_in(result = result_of("See structuredContent.", ending.value, false));
      if (!fault) return respond(id, result);
      reason = fault->message;
    }

    const std::string problem =
        is_error ? wire::printable(text, 4096) : "the tool ran, but its result cannot be sent: " + reason;
    runner.log(LogLevel::error, tool + ": " + problem);
    const std::string result = result_of(problem, {}, true);
    fault_in(result) ? respond_error(id, short_error(is_error ? ending.code : codes::kInternalError, problem))
                     : respond(id, result);
  }

  const Definition& definition_;
  std::string list_;
  webcodex::Catalogue catalogue_;
};

}  // namespace

int serve_webcodex(Service service) { return Provider(service).runner.serve(); }

}  // namespace plugboard::sdk
