#include "plugboard/gateway/tools.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "plugboard/dialects/failures.hpp"
#include "plugboard/gateway/failures.hpp"
#include "plugboard/gateway/gathering.hpp"
#include "plugboard/gateway/relay.hpp"
#include "plugboard/gateway/results.hpp"
#include "plugboard/gateway/server_result.hpp"
#include "plugboard/wire/text.hpp"

namespace plugboard::gateway {
namespace {

using wire::JsonView;
using wire::ObjectWriter;

// For the model to read, so that it can choose what to do.
void fail_as_tool(Request& request, const Failure& failure) {
  request.succeed(ObjectWriter()
                      .json("content", wire::ArrayWriter().json(text_block(explain(failure))).finish())
                      .boolean("isError", true)
                      .json("_meta", ObjectWriter().json("plugboard/failure", facts_of(failure)).finish())
                      .finish());
}

std::string hint_for(const Roster& roster, const std::string& name) {
  // Among more, the nearest may well be far.
  constexpr std::size_t kMostToSuggestFrom = 16;
  std::vector<std::string_view> known;
  for (const PluginPtr& plugin : roster.all()) {
    for (const auto& [offered_name, tool] : plugin->tools().all()) {
      if (name == tool->own_name || name == plugin->id() + std::string(kPrefixSeparator) + tool->own_name)
        return fmt::format(" (did you mean {}?)", wire::quote(offered_name));
      known.push_back(offered_name);
    }
  }
  return known.size() > kMostToSuggestFrom ? "; tools/list has the names" : wire::suggest(name, known);
}

void refuse_unknown_tool(const Roster& roster, Request& request, const std::string& name) {
  request.fail(wire::error_codes::kInvalidParams, "there is no tool " + wire::quote(name) + hint_for(roster, name));
}

void fail_call(const Roster& roster, const SharedPlugin& plugin, Request& request, const Failure& failure) {
  if (failure.code == failure_codes::kUnknownTool)
    return refuse_unknown_tool(roster, request, request.params()["name"].string());
  const bool is_servers_error = plugin.speaks_mcp() && !failure.rpc.empty();
  const bool is_early_mistake =
      failure.kind == FailureKind::bad_request && request.revision() < mcp::revisions::kLastLegacy;
  if (is_servers_error || is_early_mistake) return fail_request(request, failure);
  fail_as_tool(request, failure);
}

std::optional<std::string> find_mismatch_in_headers(const Request& request, const OfferedTool& tool) {
  if (!request.channel()->mirrors_arguments()) return std::nullopt;
  for (const MirroredArgument& argument : tool.mirrored) {
    JsonView value = request.params()["arguments"];
    for (const std::string& member : argument.path) value = value[member];
    if (auto mismatch = find_header_mismatch(argument.header, request.channel()->header(argument.header), value))
      return mismatch;
  }
  return std::nullopt;
}

JsonView arguments_of(const Request& request) {
  const JsonView arguments = request.params()["arguments"];
  return arguments.has_value() ? arguments : JsonView("{}");
}

// An MCP server must check its input, and a plugin of another dialect may count on its host for that.
// Gives the arguments to send in place of the client's, or an empty text if those will do.
Result<std::string> check_arguments(const SharedPlugin& plugin, JsonView arguments, OfferedTool* tool) {
  if (plugin.speaks_mcp()) return std::string();
  const auto find_mismatch = [&](JsonView value) {
    return tool->input.find_mismatch(value, "arguments", [&](const std::string& what) {
      plugin.context().warn(fmt::format("in a call of {} of {}, {}", wire::quote(tool->own_name), plugin.name(), what));
    });
  };
  if (!find_mismatch(arguments)) return std::string();
  // Models often write null for an option that they do not use.
  ObjectWriter without_nulls;
  for (const auto& [key, value] : arguments.members())
    without_nulls.verbatim(key.string(), value.is_null() ? "" : value.raw());
  std::string rest = without_nulls.finish();
  auto mismatch = find_mismatch(JsonView(rest));
  if (!mismatch) return rest;
  return dialects::arguments_mismatch(std::move(*mismatch));
}

// A tool that the last call has added may be called before the new list has come. The host then waits for that.
std::optional<std::string> own_name_if_new(const SharedPlugin& plugin, const std::string& offered_name) {
  const std::string own_name(*plugin.naming().without_prefix(offered_name));
  const bool may_be_new = plugin.speaks_mcp() && plugin.naming().offered_name(own_name) == offered_name &&
                          plugin.naming().is_chosen(own_name);
  return may_be_new ? std::optional(own_name) : std::nullopt;
}

void call_on(const std::shared_ptr<Roster>& roster, const PluginPtr& plugin, const RequestPtr& request,
             const std::string& name) {
  const std::shared_ptr<OfferedTool> tool = plugin->tools().find(name);
  const auto own_name = tool ? tool->own_name : own_name_if_new(*plugin, name);
  if (!own_name) return refuse_unknown_tool(*roster, *request, name);
  if (const auto mismatch = tool ? find_mismatch_in_headers(*request, *tool) : std::nullopt)
    return request->fail(mcp::error_codes::kHeaderMismatch, *mismatch);
  auto mended = check_arguments(*plugin, arguments_of(*request), tool.get());
  if (!mended) return fail_call(*roster, *plugin, *request, mended.failure());

  auto send = [own_name, mended = std::move(*mended)](runtime::Instance& instance, const Request& asked,
                                                      std::string extras, const std::shared_ptr<CallHandle>& handle,
                                                      ReplyHandler on_reply) {
    std::string arguments = mended.empty() ? std::string(arguments_of(asked).raw()) : mended;
    instance.call_tool({.tool = *own_name,
                        .arguments = std::move(arguments),
                        .handle = handle,
                        .extras = std::move(extras),
                        .has_scanned_arguments = asked.has_unique_keys()},
                       std::move(on_reply));
  };
  const auto finish = [&called = *plugin, wraps_output = tool && tool->wraps_output](
                          Roster& all, const RequestPtr& asked, Result<Reply>&& reply) {
    if (!reply) return fail_call(all, called, *asked, reply.failure());
    if (called.speaks_mcp())
      return pass_result_on(all, called.shared_from_this(), asked, std::move(reply->result), wraps_output);
    const dialects::ToolResult read = called.instance()->tool_result(reply->result);
    asked->succeed(result_of_other_dialect(*asked, JsonView(reply->result), read, wraps_output));
  };
  Relay::start(plugin, request, std::move(send), while_alive(std::weak_ptr(roster), finish));
}

}  // namespace

void list_tools(const std::shared_ptr<Roster>& roster, const RequestPtr& request) {
  const auto answer = [request](Roster& all, const std::vector<Part>& parts) {
    wire::ArrayWriter tools;
    for (const Part& part : parts) {
      if (!part.items) continue;
      for (const auto& [name, tool] : part.plugin->tools().all())
        tools.json(tool_for(request->revision(), JsonView(tool->definition), name));
    }
    if (std::ranges::all_of(parts, [](const Part& part) { return bool(part.items); })) all.warn_of_unmatched_globs();
    answer_list(all, *request, "tools", tools.finish(), parts);
  };
  gather_list(roster, &Roster::all, read_nothing, answer);
}

void call_tool(const std::shared_ptr<Roster>& roster, const RequestPtr& request) {
  const auto [name, arguments] = request->params().pick("name", "arguments");
  if (!name.is_string()) return request->fail(wire::error_codes::kInvalidParams, must_be("name", "a string", name));
  if (arguments.has_value() && !arguments.is_object())
    return request->fail(wire::error_codes::kInvalidParams, must_be("arguments", "an object", arguments));
  const std::string offered_name = name.string();
  if (const PluginPtr owner = roster->owner_of(offered_name); owner && owner->check_started() && request->is_open())
    return call_on(roster, owner, request, offered_name);
  auto call = [request, offered_name](Roster& all, const PluginPtr& plugin, const std::optional<Failure>& failure) {
    if (!request->is_open()) return;
    if (!plugin) return refuse_unknown_tool(all, *request, offered_name);
    if (failure) return fail_as_tool(*request, *failure);
    call_on(all.shared_from_this(), plugin, request, offered_name);
  };
  roster->start_owner_of(offered_name, while_alive(std::weak_ptr(roster), std::move(call)));
}

}  // namespace plugboard::gateway
