#include "plugboard/conformance/rules/executa/conversation.hpp"

#include <cmath>

#include <fmt/core.h>

#include "plugboard/conformance/dice.hpp"
#include "plugboard/conformance/rules/executa/manifest_advice.hpp"
#include "plugboard/dialects/executa/dialect.hpp"
#include "plugboard/dialects/executa/file_transport.hpp"
#include "plugboard/dialects/executa/storage.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::conformance::executa {
namespace {

using wire::JsonView;

// The official host takes a file from anywhere. The checker deletes one only where our host would, and reads any other.
std::optional<std::string> read_in_place(const std::filesystem::path& file, JsonView id) {
  std::error_code unreadable;
  if (!is_regular_file(file, unreadable) || file_size(file, unreadable) > spec::kMaxResponseFileBytes)
    return std::nullopt;
  std::string text = dialects::read_file(file, spec::kMaxResponseFileBytes);
  wire::Envelope inside;
  const bool is_the_response = !wire::parse_envelope(text, {}, inside) && !wire::check_plain_jsonrpc(inside) &&
                               !inside.method.present() && same_value(inside.id, id);
  return is_the_response ? std::optional(std::move(text)) : std::nullopt;
}

void check_invoke_result(Probe& plugin, const Message& response, JsonView result) {
  const auto [success, data, error] = result.pick("success", "data", "error");
  if (!success.is_boolean()) {
    plugin.observe({findings::kSuccessFlag, R"("success" must be true or false, but is )" + describe(success)},
                   response, response.result);
  } else if (success.is_true() && !data["error"].string().empty()) {
    plugin.observe({findings::kErrorInSuccess, "a success has the data.error " + describe(data["error"])}, response,
                   response.result["data"]["error"]);
  } else if (!success.is_true() && error.string().empty()) {
    plugin.observe({findings::kFailureText, R"(the "error" of a failure is )" + describe(error)}, response,
                   response.result);
  }
}

}  // namespace

const Message& initialize(Probe& plugin) { return plugin.call(spec::kInitialize, spec::initialize_params(true)); }

void ExecutaConversation::open(Probe& plugin) {
  initialize(plugin);
  const Message& manifest = plugin.call(spec::kDescribe, "{}");
  plugin.check_unbroken();
  if (manifest.error.present()) throw Interrupted{expect_answer(false, "describe", manifest)};
}

void ExecutaConversation::improvise(Probe& plugin, Dice& dice) {
  switch (dice.move(5)) {
    case 0: plugin.request(spec::kHealth, dice.below(2) == 0 ? "{}" : ""); return;
    case 1: plugin.request(spec::kDescribe, dice.below(2) == 0 ? "{}" : ""); return;
    case 2: plugin.request(kUnknownMethod, dice.any_object()); return;
    default: break;
  }
  if (const auto call = dice.tool_call(plugin.options(), JsonView(catalogue_.json)))
    invoke(plugin, *call, dice.below(2) == 0 ? "" : kUsualContext);
}

std::string ExecutaConversation::invoke(Probe& plugin, const SafeCall& call, std::string_view context) const {
  const auto tool = catalogue_.tools.find(call.method);
  const std::string arguments =
      tool == catalogue_.tools.end() ? call.params : tool->second.with_defaults(JsonView(call.params));
  return plugin.request(
      spec::kInvoke,
      wire::ObjectWriter().string("tool", call.method).json("arguments", arguments).json("context", context).finish());
}

int ExecutaConversation::patience_for(const std::string& tool) const {
  const Duration limit = catalogue_.tools.at(tool).timeout.value_or(*spec::dialect().timeouts.call);
  return static_cast<int>(std::ceil(to_seconds(limit) / to_seconds(CheckOptions().timeout)));
}

std::optional<std::string> ExecutaConversation::follow(Probe& plugin, const Message& response) {
  if (response.payload.size() > spec::kSoftResponseBytes) {
    plugin.observe(
        {findings::kLargeLine, fmt::format("a response of {} bytes is sent as a line", response.payload.size())},
        response);
  }
  const JsonView file = response.whole[spec::kFilePointer];
  if (!file.present() || plugin.is_offline()) return std::nullopt;
  const dialects::Manifest& manifest = plugin.target().manifest;
  const auto reply = spec::collect({"it", "a request", std::string(response.id.raw()), manifest.cwd, file.string()},
                                   {std::filesystem::temp_directory_path(), manifest.folder, manifest.cwd});
  if (reply) return wire::encode_result(response.id.raw(), reply->result);
  if (!reply.failure().rpc.empty()) return wire::encode_error(response.id.raw(), reply.failure().rpc);
  auto elsewhere = read_in_place(manifest.cwd / file.string(), response.id);
  if (!elsewhere)
    plugin.break_off({findings::kBadFile, "its pointer leads to no readable file with a whole response of that id"},
                     response, file);
  return elsewhere;
}

void ExecutaConversation::on_answer(Probe& plugin, const Message& request, const Message& response) {
  std::string json(response.result.raw());
  // A tool may also pass on that error from a reverse call.
  if (request.method.equals(spec::kInvoke) && response.is_error(wire::error_codes::kMethodNotFound) &&
      catalogue_.tools.contains(request.params["tool"].string()) && plugin.requests_received().empty()) {
    plugin.observe(
        {findings::kListedToolMissing, fmt::format("it lists the tool {}, but answered its call with {}",
                                                   describe(request.params["tool"]), response.describe_answer())},
        response, response.error);
  }
  if (request.method.equals(spec::kInitialize)) {
    if (response.error.present() && !response.is_error(wire::error_codes::kMethodNotFound)) {
      plugin.observe({findings::kFallbackCode, "it answered initialize with " + response.describe_answer()}, response,
                     response.error["code"]);
    }
    handshake_ = std::move(json);
  } else if (request.method.equals(spec::kInvoke) && !json.empty()) {
    check_invoke_result(plugin, response, JsonView(json));
  } else if (request.method.equals(spec::kDescribe) && !json.empty()) {
    manifest_ = std::move(json);
    auto read = spec::Catalogue::read(manifest());
    if (const auto* finding = std::get_if<wire::Finding>(&read)) return plugin.break_off(*finding, response, {});
    catalogue_ = std::get<spec::Catalogue>(std::move(read));
    for (wire::Finding& finding : advice_on(manifest())) plugin.record({std::move(finding), {}});
  }
}

void ExecutaConversation::on_initiative(Probe& plugin, const Message& message) {
  if (message.kind() != wire::MessageKind::request) return;
  check_reverse_call(plugin, message);
  if (reverse_calls == ReverseCalls::left_open) return;
  const std::string method = message.method.string();
  const bool is_served = reverse_calls == ReverseCalls::served && is_v2() && spec::is_storage_method(method);
  has_refused |= !is_served;
  plugin.answer(
      (is_served ? spec::serve_storage(plugin.scratch(), method, message.params) : spec::refusal_of(method, is_v2()))
          .to(message.id.raw()));
}

void ExecutaConversation::check_reverse_call(Probe& plugin, const Message& request) const {
  const std::string method = request.method.string();
  const auto observe = [&](std::string_view code, const std::string& problem) {
    plugin.observe({code, fmt::format("it called {}{}", wire::quote(method), problem)}, request, request.method);
  };
  if (!is_v2())
    return observe(findings::kNotNegotiated, R"( without having answered initialize with "protocolVersion": "2.0")");
  if (JsonView(spec::refusal_of(method, true).json)["code"].integer() == wire::error_codes::kMethodNotFound) {
    return observe(findings::kUnknownReverse, ", which no host has");
  }
  const std::string_view key = spec::capability_for(method);
  const auto [plain, prefixed] = JsonView(handshake_).pick("capabilities", "client_capabilities");
  if (!key.empty() && !plain[key].has_value() && !prefixed[key].has_value()) {
    observe(findings::kUndeclared, fmt::format(R"(, but its answer to initialize does not name "{}")", key));
  }
  if (has_invoke_id_ && !request.params["context"]["invoke_id"].is_string())
    observe(findings::kUntagged, " with no context.invoke_id");
}

}  // namespace plugboard::conformance::executa
