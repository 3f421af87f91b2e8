#include "plugboard/conformance/rules/executa/conversation.hpp"

#include <cmath>

#include <fmt/core.h>

#include "plugboard/conformance/move_choices.hpp"
#include "plugboard/conformance/rules/common/tool_calls.hpp"
#include "plugboard/conformance/rules/executa/suite.hpp"
#include "plugboard/dialects/executa/dialect.hpp"
#include "plugboard/dialects/executa/file_transport.hpp"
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
  const bool is_valid = !wire::parse_envelope(text, {}, inside) && !wire::check_plain_jsonrpc(inside);
  if (!is_valid || inside.method.present() || !same_value(inside.id, id)) return std::nullopt;
  return text;
}

void observe_missing_tool(Probe& plugin, JsonView tool, const Message& response) {
  const std::string words = response.error["message"].string();
  const bool blames_method =
      words.find(spec::kInvoke) != std::string::npos && words.find(tool.string()) == std::string::npos;
  plugin.observe(
      {findings::kListedToolMissing,
       fmt::format("it lists the tool {}, but answered its call with {}{}", describe(tool), response.describe_answer(),
                   blames_method ? ", which names the method, not the tool" : ""),
       std::nullopt, blames_method ? signs::kMethodNotFound : ""},
      response, response.error);
}

void check_invoke_result(Probe& plugin, const Message& response) {
  const auto [success, data, error] = response.result.pick("success", "data", "error");
  if (!success.is_boolean()) {
    plugin.observe({findings::kSuccessFlag, R"("success" must be true or false, but is )" + describe(success),
                    std::nullopt, success.present() ? "" : signs::kAbsent},
                   response, response.result);
  } else if (success.is_true() && !data["error"].string().empty()) {
    plugin.observe({findings::kErrorInSuccess, "a success has the data.error " + describe(data["error"])}, response,
                   response.result["data"]["error"]);
  } else if (!success.is_true() && error.string().empty()) {
    plugin.observe({findings::kFailureText, R"(the "error" of a failure is )" + describe(error)}, response,
                   error.present() ? error : response.result);
  }
}

}  // namespace

ExecutaConversation& described(Probe& plugin) {
  plugin.open();
  auto& conversation = plugin.conversation<ExecutaConversation>();
  plugin.set_up([&] { conversation.warm_up(plugin); });
  return conversation;
}

SafeCall unknown_tool_call() { return {std::string(common::kUnknownTool), "{}"}; }

const Message& invoke(Probe& plugin, const SafeCall& call, std::string_view context) {
  const ExecutaConversation& conversation = described(plugin);
  try {
    return conversation.invoke(plugin, call, context);
  } catch (Interrupted& interrupted) {
    interrupted.verdict.message.insert(0, fmt::format("for {}, ", common::describe_call(call)));
    throw;
  }
}

const Message& invoke(Probe& plugin, const SafeCall& call) {
  return invoke(plugin, call, described(plugin).full_context(plugin, call));
}

std::vector<SafeCall> one_call_of_each(Probe& plugin) {
  std::vector<SafeCall> calls;
  std::map<std::string, ToolRecord> tools = plugin.ledger().tools();
  for (const SafeCall& call : described(plugin).allowed_calls(plugin)) {
    const auto tool = tools.extract(call.method);
    if (tool && tool.mapped().calls > 0 && !tool.mapped().is_broken)
      calls.push_back(tool.mapped().good_call.value_or(call));
  }
  return calls;
}

// A host goes on as version 1 after a silence.
void ExecutaConversation::open(Probe& plugin) {
  if (!plugin.ledger().has(kInitializeAnswered))
    plugin.call(spec::kInitialize, spec::initialize_params(/*offers_sampling=*/true));
}

void ExecutaConversation::warm_up(Probe& plugin) {
  if (plugin.ledger().has(kDescribeAnswered) || has_described_) return;
  has_described_ = true;
  plugin.succeed(spec::kDescribe, "{}");
}

void ExecutaConversation::send_random_message(Probe& plugin, MoveChoices& choices) {
  switch (choices.move(5)) {
    case 0: plugin.request(spec::kHealth, choices.below(2) == 0 ? "{}" : ""); return;
    case 1: plugin.request(spec::kDescribe, choices.below(2) == 0 ? "{}" : ""); return;
    case 2: plugin.request(kUnknownMethod, choices.any_object()); return;
    default: break;
  }
  const auto call = choices.tool_call(plugin.options(), tools());
  if (!call) return;
  const bool has_context = choices.below(4) != 0;
  const std::string context = has_context ? full_context(plugin, *call) : "";
  plugin.request(spec::kInvoke, invoke_params(*call, context));
}

std::vector<SafeCall> ExecutaConversation::allowed_calls(Probe& plugin) {
  return common::allowed_calls(plugin, described(plugin).tools());
}

const Message& ExecutaConversation::make_call(Probe& plugin, const SafeCall& call) {
  described(plugin);
  return invoke(plugin, call, full_context(plugin, call));
}

// A result with no flag at all is another rule's to report.
bool ExecutaConversation::has_succeeded(const Message& reply) const {
  const auto [success, data] = reply.result.pick("success", "data");
  return reply.result.present() && success.raw() != "false" && data["error"].string().empty();
}

std::string ExecutaConversation::invoke_params(const SafeCall& call, std::string_view context) const {
  const auto tool = description_.tools.find(call.method);
  const std::string arguments =
      tool == description_.tools.end() ? call.params : tool->second.with_defaults(JsonView(call.params));
  return wire::ObjectWriter()
      .string("tool", call.method)
      .json("arguments", arguments)
      .json("context", context)
      .finish();
}

const Message& ExecutaConversation::invoke(Probe& plugin, const SafeCall& call, std::string_view context) const {
  const std::size_t asked_before = plugin.requests_received().size();
  const auto has_asked = [&] { return plugin.requests_received().size() > asked_before; };
  const std::string id = plugin.request(spec::kInvoke, invoke_params(call, context));
  if (description_.tools.contains(call.method)) return plugin.reply_to(id, patience_for(call.method));
  // To refuse an unknown tool takes no time, unless the plugin sets to work first.
  plugin.happens_within([&] { return plugin.reply_so_far(id) || has_asked(); }, plugin.options().timeout / 10);
  return plugin.reply_to(id, has_asked() ? patience_for(call.method) : 1);
}

std::string ExecutaConversation::send_call(Probe& plugin, const SafeCall& call) {
  described(plugin);
  return plugin.request(spec::kInvoke, invoke_params(call, full_context(plugin, call)));
}

SafeCall ExecutaConversation::request_beside(Probe& plugin, const SafeCall& /*open*/) {
  if (plugin.ledger().has(kUnknownToolAnswered)) return {std::string(spec::kDescribe), "{}"};
  return {std::string(spec::kInvoke), invoke_params(unknown_tool_call(), kBareContext)};
}

int ExecutaConversation::patience_for(const std::string& tool) const {
  const auto found = description_.tools.find(tool);
  Duration limit = *spec::dialect().timeouts.call;
  if (found != description_.tools.end()) limit = found->second.timeout.value_or(limit);
  return static_cast<int>(std::ceil(to_seconds(limit) / to_seconds(CheckOptions().timeout)));
}

std::optional<std::string> ExecutaConversation::resolve_reference(Probe& plugin, const Message& response) {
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
  if (request.method.equals(spec::kInitialize)) {
    on_initialize_answer(plugin, response);
  } else if (request.method.equals(spec::kInvoke)) {
    on_invoke_answer(plugin, request, response);
  } else if (request.method.equals(spec::kDescribe) && response.result.present() &&
             response.result.raw() != description_.manifest) {
    description_ = read_description(plugin, response);
  }
}

void ExecutaConversation::on_initialize_answer(Probe& plugin, const Message& response) {
  if (response.error.present() && !response.is_error(wire::error_codes::kMethodNotFound)) {
    plugin.observe({findings::kFallbackCode, "it answered initialize with " + response.describe_answer()}, response,
                   response.error["code"]);
  }
  plugin.saw(kHandshake);
  handshake_ = response.result.raw();
}

void ExecutaConversation::on_invoke_answer(Probe& plugin, const Message& request, const Message& response) const {
  const JsonView tool = request.params["tool"];
  const bool is_listed = description_.tools.contains(tool.string());
  // A tool may also pass on that error from a reverse call.
  if (is_listed && response.is_error(wire::error_codes::kMethodNotFound) && plugin.requests_received().empty())
    observe_missing_tool(plugin, tool, response);
  look_for_secrets(plugin, request, response);
  if (!response.result.present()) return;
  if (is_listed) plugin.saw(common::kToolResult);
  check_invoke_result(plugin, response);
}

}  // namespace plugboard::conformance::executa
