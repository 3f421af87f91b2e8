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

constexpr std::size_t kListEnvelopeBytes = 64;
constexpr std::size_t kShortErrorBytes = 400;
constexpr std::size_t kMaxFailureTextBytes = 4096;

// An error's message must be 1 to 512 bytes. It is cut twice, since the escapes of the first pass make it longer.
std::string short_error(int code, std::string_view message) {
  const std::string escaped = wire::printable(message.empty() ? "failed" : message, kShortErrorBytes);
  return wire::error_object(code, wire::printable(escaped, kShortErrorBytes));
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

// By the host's own checks.
webcodex::Catalogue admit(const Definition& definition, const std::string& list) {
  std::size_t bytes = kListEnvelopeBytes;
  for (const auto& [name, tool] : definition.tools) {
    bytes += to_text(tool.as_webcodex_lists_it()).size() + 1;
    if (bytes > webcodex::host_protocol().max_message_bytes)
      throw cannot_carry(tool, "the list of tools would be over 1 MiB");
  }
  auto admitted = webcodex::Catalogue::admit(wire::JsonView(list));
  const auto* const rejection = std::get_if<webcodex::Rejection>(&admitted);
  if (!rejection) return std::get<webcodex::Catalogue>(std::move(admitted));
  if (rejection->finding.code == webcodex::findings::kTooManyTools)
    throw cannot_carry(definition.tools.rbegin()->second, rejection->finding.message);
  // The message starts with the tool.
  throw std::invalid_argument("this dialect cannot carry the " + rejection->finding.message);
}

class Provider final : public Server {
 public:
  explicit Provider(Service& service)
      : Server(service.loop, std::move(service.streams), webcodex::plugin_protocol()),
        runner(service.loop, *this, service.definition),
        definition_(service.definition),
        list_(to_text(definition_.webcodex_list())),
        catalogue_(admit(definition_, list_)) {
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

  // One result that the host rejects would retire the plugin, so each is held to its checks first.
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
      if (fault && !ending.text && ending.value.is_object()) {
        result = result_of("See structuredContent.", ending.value, /*is_error=*/false);
        fault = fault_in(result);
      }
      if (!fault) return respond(id, result);
      reason = fault->message;
    }

    const std::string problem = is_error ? wire::printable(text, kMaxFailureTextBytes)
                                         : "the tool ran, but its result cannot be sent: " + reason;
    runner.log(LogLevel::error, tool + ": " + problem);
    const std::string result = result_of(problem, {}, /*is_error=*/true);
    if (!fault_in(result)) return respond(id, result);
    respond_error(id, short_error(is_error ? ending.code : codes::kInternalError, problem));
  }

  const Definition& definition_;
  std::string list_;
  webcodex::Catalogue catalogue_;
};

}  // namespace

Json RegisteredTool::as_webcodex_lists_it() const {
  Json listed{{"name", name}, {"description", description}, {"inputSchema", schema}};
  if (!title.empty()) listed["title"] = title;
  if (!output_schema.is_null()) listed["outputSchema"] = output_schema;
  if (!annotations.is_null()) listed["annotations"] = annotations;
  return listed;
}

Json Definition::webcodex_list() const {
  Json list = Json::array();
  for (const auto& [name, tool] : tools) list.push_back(tool.as_webcodex_lists_it());
  return {{"tools", std::move(list)}};
}

int serve_webcodex(Service service) { return Provider(service).runner.serve(); }

}  // namespace plugboard::sdk
