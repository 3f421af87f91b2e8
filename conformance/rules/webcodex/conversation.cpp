#include "plugboard/conformance/rules/webcodex/conversation.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "plugboard/conformance/move_choices.hpp"
#include "plugboard/conformance/rules/common/tool_calls.hpp"
#include "plugboard/dialects/webcodex/json_limits.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::conformance::webcodex {
namespace {

using wire::JsonView;

// The most bytes that arguments within this schema can have, up to `limit`.
std::size_t largest_value(JsonView schema, std::size_t limit) {
  constexpr std::size_t kLongestScalar = 32;
  constexpr std::size_t kLongestEscape = 6;
  const auto [type, choices, constant, properties] = schema.pick("type", "enum", "const", "properties");
  const auto most = [&](std::string_view keyword) {
    const std::optional<std::int64_t> stated = schema[keyword].integer();
    return stated ? std::min(limit, static_cast<std::size_t>(*stated)) : limit;
  };
  std::size_t size = limit;
  if (choices.present() || constant.present()) {
    size = choices.raw_or(constant.raw()).size();
  } else if (type.equals("string")) {
    size = 2 + kLongestEscape * most("maxLength");
  } else if (type.equals("array")) {
    size = 2 + most("maxItems") * (largest_value(schema["items"], limit) + 1);
  } else if (type.equals("object") && schema["additionalProperties"].raw() == "false") {
    size = 2;
    for (const auto& [name, member] : properties.members())
      size += name.raw().size() + 2 + largest_value(member, limit);
  } else if (type.is_string() && !type.equals("object")) {
    size = kLongestScalar;
  }
  return std::min(size, limit);
}

bool fits_early_runners(JsonView result) {
  constexpr std::size_t kMostTextBytes = 64 * 1024;
  constexpr std::size_t kMostStructuredBytes = 128 * 1024;
  constexpr std::size_t kMostResultBytes = 256 * 1024;
  const auto [content, structured] = result.pick("content", "structuredContent");
  const auto has_short_text = [](JsonView item) { return item["text"].string().size() <= kMostTextBytes; };
  return std::ranges::all_of(content.elements(), has_short_text) &&
         wire::compact(structured.raw()).size() <= kMostStructuredBytes &&
         wire::compact(result.raw()).size() <= kMostResultBytes;
}

}  // namespace

std::string call_params(const SafeCall& call) {
  return wire::ObjectWriter().json("arguments", call.params).string("name", call.method).finish();
}

void WebCodexConversation::open(Probe& plugin) {
  plugin.succeed(spec::kInitialize, spec::greeting(), kRunnerPatience);
  plugin.succeed(spec::kListTools, "{}", kRunnerPatience);
  plugin.check_unbroken();
}

// The Runner sends nothing else, and no call that its own checks refuse.
void WebCodexConversation::send_random_message(Probe& plugin, MoveChoices& choices) {
  const auto call = choices.tool_call(plugin.options(), tools());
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
    // Those of --calls come first.
    const bool is_listed = seen < listed;
    ++seen;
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
  if (request.method.equals(spec::kListTools) && !has_listed_) return on_list(plugin, response);
  if (!request.method.equals(spec::kInitialize)) return;
  auto finding = spec::check_initialize_result(response.result);
  if (!finding) return;
  const bool is_date = response.result["protocolVersion"].string().starts_with("20");
  if (is_date) finding->detail = signs::kDateAsVersion;
  plugin.observe(std::move(*finding), response, response.result);
}

void WebCodexConversation::on_list(Probe& plugin, const Message& response) {
  has_listed_ = true;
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
  if (!fits_early_runners(response.result))
    observe(findings::kEarlyLimits, fmt::format("the result has {} bytes", response.result.raw().size()));
}

}  // namespace plugboard::conformance::webcodex
