#include "plugboard/conformance/rules/webcodex/conversation.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "plugboard/conformance/dice.hpp"
#include "plugboard/dialects/webcodex/schema.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::conformance::webcodex {

using wire::JsonView;

namespace {

// The Runner stops at the first keyword that it refuses, but an author wants to remove them all at once.
wire::Finding with_all_keywords(wire::Finding finding, const std::vector<JsonView>& tools) {
  std::set<std::string> keywords;
  for (const JsonView tool : tools) {
    for (const JsonView schema : tool.pick("inputSchema", "outputSchema")) {
      for (const JsonView key : spec::find_foreign_keywords(schema)) keywords.insert(wire::quote(key.string(), 40));
    }
  }
  if (keywords.size() > 1)
    finding.message += wire::printable(fmt::format("; in all, the tools use {}", fmt::join(keywords, ", ")), 400);
  return finding;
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
void WebCodexConversation::improvise(Probe& plugin, Dice& dice) {
  const auto call = dice.tool_call(plugin.options(), JsonView(catalogue_.json()));
  if (!call) return;
  if (!catalogue_.has(call->method))
    throw CannotRun("--calls lists " + wire::quote(call->method) + ", which is none of the plugin's tools");
  if (!refusal_of(*call)) plugin.request(spec::kCallTool, call_params(*call));
}

std::optional<std::string> WebCodexConversation::refusal_of(const SafeCall& call) const {
  if (const auto finding = wire::find_unportable(call.params)) return finding->message;
  if (auto problem = spec::check_argument_limits(JsonView(call.params))) return problem;
  return catalogue_.check_arguments(call.method, JsonView(call.params));
}

void WebCodexConversation::on_answer(Probe& plugin, const Message& request, const Message& response) {
  const std::string tool = request.params["name"].string();
  if (request.method.equals(spec::kCallTool) && catalogue_.has(tool)) return on_result(plugin, tool, response);
  if (!response.result.present()) return;
  // The Runner asks once, so only the first answer counts.
  if (request.method.equals(spec::kListTools) && !std::exchange(has_listed_, true)) return on_list(plugin, response);
  if (!request.method.equals(spec::kInitialize)) return;
  if (auto finding = spec::check_initialize_result(response.result))
    plugin.observe(std::move(*finding), response, response.result);
}

void WebCodexConversation::on_list(Probe& plugin, const Message& response) {
  auto admitted = spec::Catalogue::admit(response.result);
  const std::vector<JsonView> tools = response.result["tools"].elements();
  if (const auto* rejection = std::get_if<spec::Rejection>(&admitted)) {
    const auto named = std::ranges::find_if(tools, [&](JsonView tool) { return tool["name"].equals(rejection->tool); });
    const JsonView part = named == tools.end() ? response.result : (*named)[rejection->field];
    if (rejection->finding.code != spec::findings::kSchemaKeyword)
      return plugin.break_off(rejection->finding, response, part);
    const std::vector<JsonView> keys = spec::find_foreign_keywords(part);
    const auto blamed = std::ranges::find_if(keys, [&](JsonView key) {
      return rejection->finding.message.find(wire::quote(key.string())) != std::string::npos;
    });
    return plugin.break_off(with_all_keywords(rejection->finding, tools), response,
                            blamed == keys.end() ? part : *blamed);
  }
  catalogue_ = std::get<spec::Catalogue>(std::move(admitted));
  for (const JsonView tool : tools) {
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
  if (const auto finding = catalogue_.check_result(tool, response.result))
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
