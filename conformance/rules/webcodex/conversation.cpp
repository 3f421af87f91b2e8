#include "plugboard/conformance/rules/webcodex/conversation.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "plugboard/conformance/dice.hpp"
#include "plugboard/conformance/rules/common/tool_calls.hpp"
#include "plugboard/dialects/webcodex/json_limits.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::conformance::webcodex {

using wire::JsonView;

std::string call_params(const SafeCall& call) {
  return wire::ObjectWriter().json("arguments", call.params).string("name", call.method).finish();
}

void WebCodexConversation::open(Probe& plugin) {
  plugin.succeed(spec::kInitialize, spec::greeting(), kRunnerPatience);
  plugin.succeed(spec::kListTools, "{}", kRunnerPatience);
  plugin.check_unbroken();
}

// The Runner sends nothing else, and no call that its own checks refuse.
void WebCodexConversation::send_random_message(Probe& plugin, Dice& dice) {
  const auto call = dice.tool_call(plugin.options(), tools());
  if (!call) return;
  if (!plugin.ledger().tools().contains(call->method))
    throw CannotRun("--calls lists " + wire::quote(call->method) + ", which is none of the plugin's tools");
  if (catalogue().has(call->method) && !refusal_of(*call)) plugin.request(spec::kCallTool, call_params(*call));
}

// The Runner checks a call's arguments against the schema, so it sends none larger than that allows.
std::size_t WebCodexConversation::largest_request(Probe& /*plugin*/) {
  constexpr std::size_t kEnvelopeBytes = 200;
  std::size_t largest = 0;
  for (const JsonView tool : tools().elements())
    largest = std::max(largest, largest_value(tool["inputSchema"], spec::kMaxDefinitionBytes));
  return largest + kEnvelopeBytes;
}

std::vector<SafeCall> WebCodexConversation::allowed_calls(Probe& plugin) {
  const std::size_t listed = plugin.options().calls ? plugin.options().calls->size() : 0;
  std::vector<SafeCall> sendable;
  std::size_t seen = 0;
  for (SafeCall& call : common::allowed_calls(plugin, tools())) {
    const bool is_listed = seen++ < listed;
    if (!catalogue().has(call.method)) continue;
    const auto refusal = refusal_of(call);
    if (refusal && is_listed)
      throw CannotRun(
          fmt::format("the Runner would refuse the call of {} in --calls: {}", wire::quote(call.method), *refusal));
    if (!refusal) sendable.push_back(std::move(call));
  }
  return sendable;
}

const Message& WebCodexConversation::make_call(Probe& plugin, const SafeCall& call) {
  return plugin.call(spec::kCallTool, call_params(call), kRunnerPatience);
}

bool WebCodexConversation::has_succeeded(const Message& reply) const {
  return reply.result.present() && !reply.result["isError"].is_true();
}

std::optional<std::string> WebCodexConversation::refusal_of(const SafeCall& call) const {
  if (const auto finding = wire::find_unportable(call.params)) return finding->message;
  if (auto problem = spec::check_argument_limits(JsonView(call.params))) return problem;
  return catalogue().check_arguments(call.method, JsonView(call.params));
}

void WebCodexConversation::on_answer(Probe& plugin, const Message& request, const Message& response) {
  const std::string tool = request.params["name"].string();
  if (request.method.equals(spec::kCallTool) && catalogue().has(tool)) return on_result(plugin, tool, response);
  if (!response.result.present()) return;
  // The Runner asks once, so only the first answer counts.
  if (request.method.equals(spec::kListTools) && !std::exchange(has_listed_, true)) return on_list(plugin, response);
  if (!request.method.equals(spec::kInitialize)) return;
  auto finding = spec::check_initialize_result(response.result);
  if (!finding) return;
  if (response.result["protocolVersion"].string().starts_with("20")) finding->detail = signs::kDateAsVersion;
  plugin.observe(std::move(*finding), response, response.result);
}

void WebCodexConversation::on_list(Probe& plugin, const Message& response) {
  listing_ = read_listing(plugin, response);
  common::declare_tools(plugin, tools());
  for (const JsonView tool : response.result["tools"].elements()) {
    const auto [name, description, bound] = tool.pick("name", "description", "projectBound");
    if (description.string().empty())
      plugin.observe({findings::kUndescribed, fmt::format("the tool {} has no description", describe(name))}, response,
                     tool);
    if (bound.present())
      plugin.observe({findings::kProjectBound, fmt::format(R"(the tool {} has "projectBound")", describe(name))},
                     response, bound);
  }
}

void WebCodexConversation::on_result(Probe& plugin, const std::string& tool, const Message& response) const {
  const auto observe = [&](std::string_view code, const std::string& problem) {
    plugin.observe({code, fmt::format("tool {}: {}", wire::quote(tool), problem)}, response, response.result);
  };
  if (response.error.present())
    return observe(findings::kFailureAsError, "a valid call got " + response.describe_answer());
  plugin.saw(common::kToolResult);
  if (const auto finding = catalogue().check_result(tool, response.result))
    return observe(finding->code, finding->message);
  const auto [content, structured] = response.result.pick("content", "structuredContent");
  const bool has_long_text =
      std::ranges::any_of(content.elements(), [](JsonView item) { return item["text"].string().size() > 64 * 1024; });
  if (has_long_text || wire::compact(structured.raw()).size() > 128 * 1024 ||
      wire::compact(response.result.raw()).size() > 256 * 1024) {
    observe(findings::kEarlyLimits, fmt::format("the result has {} bytes", response.result.raw().size()));
  }
}

}  // namespace plugboard::conformance::webcodex
