#include "plugboard/dialects/mcp/server_tools.hpp"

#include <fmt/format.h>

#include "plugboard/dialects/failures.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::dialects::mcp {

using wire::JsonView;

void ServerTools::attach(std::shared_ptr<Requests> requests, std::shared_ptr<ToolList> list) {
  requests_ = std::move(requests);
  list_ = std::move(list);
}

const std::string& ServerTools::catalogue() const {
  static const Catalogue empty;
  return list_ ? list_->catalogue().json() : empty.json();
}

std::optional<Failure> ServerTools::check(const ToolCall& call) const {
  if (auto failure = check_call_shape(call)) return failure;
  if (!call.extras.empty()) {
    const JsonView extras = wire::view_if_valid(call.extras);
    const auto [name, arguments] = extras.pick("name", "arguments");
    if (!extras.is_object() || name.present() || arguments.present())
      return invalid_request(R"("extras" must be a JSON object with neither "name" nor "arguments")");
  }
  if (JsonView(call.credentials).members().empty()) return std::nullopt;
  return refusal(FailureKind::bad_request, failure_codes::kUnsupported,
                 "the mcp dialect cannot carry credentials; give them to the server in its environment");
}

// A tool that the last call has added may be called before the new list has come.
void ServerTools::call(const ToolCall& call, ReplyHandler on_reply) {
  if (list_->catalogue().find(call.tool) || !list_->is_stale() || waiting_ >= options_.max_waiting)
    return send(call, std::move(on_reply));
  ++waiting_;
  const auto held = std::make_shared<process::Claim>(process::MemoryBudget::of(requests_->connection().loop()),
                                                     call.arguments.size());
  list_->when_read([self = shared_from_this(), call, held, on_reply = std::move(on_reply)] {
    --self->waiting_;
    self->send(call, on_reply);
  });
}

void ServerTools::send(const ToolCall& call, ReplyHandler on_reply) {
  const std::shared_ptr<Tool> tool = list_->catalogue().find(call.tool);
  if (auto obstacle = obstacle_to(call, tool.get()))
    return fail_later(requests_->connection().loop(), std::move(on_reply), std::move(*obstacle));
  const std::string quoted_name = wire::json_string(call.tool);
  std::vector<wire::JsonMember> params{{JsonView(R"("name")"), JsonView(quoted_name)},
                                       {JsonView(R"("arguments")"), JsonView(call.arguments)}};
  for (const wire::JsonMember& extra : JsonView(call.extras).members()) params.push_back(extra);
  requests_->send(
      kCallTool, wire::JsonMembers(std::move(params)), {options_.deadline, call.handle},
      [self = shared_from_this(), tool, name = call.tool, on_reply = std::move(on_reply)](Result<Reply> reply) {
        const auto fault =
            reply ? self->fault_in(wire::JsonMembers(JsonView(reply->result)), name, *tool) : std::nullopt;
        if (fault) return on_reply(self->requests_->connection().explained(*fault));
        on_reply(std::move(reply));
      });
}

Failure ServerTools::unavailable(const std::string& tool) const {
  Failure unknown = unknown_tool(requests_->connection().peer(), tool, JsonView(catalogue()));
  if (!requests_->agreement().offers("tools").is_object())
    unknown.message += R"(; it does not declare the capability "tools")";
  if (!options_.settings.allows(tool))
    unknown.message += "; its list of enabled or disabled tools leaves that name out";
  return unknown;
}

std::optional<Failure> ServerTools::obstacle_to(const ToolCall& call, Tool* tool) const {
  if (!tool) return unavailable(call.tool);
  if (tool->needs_task) {
    return refusal(
        FailureKind::bad_request, failure_codes::kUnsupported,
        fmt::format("the tool {} runs only as a task; start one with the method tools/call", wire::quote(call.tool)));
  }
  auto mismatch = tool->input.find_mismatch(JsonView(call.arguments), "arguments", warner_for(call.tool));
  if (!mismatch) return std::nullopt;
  return arguments_mismatch(std::move(*mismatch));
}

std::optional<Failure> ServerTools::fault_in(const wire::JsonMembers& result, const std::string& name,
                                             Tool& tool) const {
  const auto invalid = [&](std::string_view code, std::string_view fault) {
    return invalid_tool_result(requests_->connection().peer(), name, code, fault);
  };
  // Only a caller that has declared capabilities of its own gets this.
  if (requests_->agreement().is_modern() && result["resultType"].equals("input_required")) return std::nullopt;
  if (const auto fault = find_fault_in_result(result)) return invalid(failure_codes::kInvalidResult, *fault);
  // Not `reports_failure`, which would walk the result again.
  if (!tool.output.is_declared() || result["isError"].is_true()) return std::nullopt;
  const JsonView structured = result["structuredContent"];
  const auto mismatch = structured.present()
                            ? tool.output.find_mismatch(structured, "structuredContent", warner_for(name))
                            : R"(the tool has an "outputSchema", but the result has no "structuredContent")";
  if (!mismatch) return std::nullopt;
  return invalid(kOutputSchemaViolation, *mismatch);
}

std::function<void(const std::string&)> ServerTools::warner_for(const std::string& tool) const {
  return [this, &tool](const std::string& what) {
    options_.on_warning(fmt::format("in a call of {}, {}", wire::quote(tool), what));
  };
}

ToolResult ServerTools::read_result(JsonView result) const {
  const auto [content, data] = result.pick("content", "structuredContent");
  std::vector<std::string> texts;
  for (const JsonView block : content.elements()) {
    if (block["type"].equals("text")) texts.push_back(block["text"].string());
  }
  return {reports_failure(result), fmt::format("{}", fmt::join(texts, "\n")), std::string(data.raw())};
}

}  // namespace plugboard::dialects::mcp
