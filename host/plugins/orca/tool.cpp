#include "plugboard/orca/tool.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "plugboard/orca/documents.hpp"
#include "plugboard/orca/reply.hpp"

namespace plugboard::orca {
namespace {

bool is_uuid(const std::string& text) {
  return std::ranges::equal(text, std::string_view("xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx"), [](char given, char form) {
    return form == '-' ? given == '-' : std::isxdigit(static_cast<unsigned char>(given)) != 0;
  });
}

Json value_of(const Argument& argument, const Json& given) {
  if (given.is_null()) return argument.default_value;
  if (given.is_string() && in_words(given).find('\0') != std::string::npos)
    throw Failure("invalid_arguments", argument.name + " has a NUL, which no command line can carry");
  if (!argument.range) return given;
  const auto [least, most] = *argument.range;
  if (given.get<double>() < least || given.get<double>() > most)
    throw Failure("invalid_arguments", fmt::format("{} must be {} to {}", argument.name, least, most));
  return given.get<int>();
}

Json answer(const Tool& tool, CliSettings& settings, sdk::Call& call) {
  try {
    Request request{tool.operation, Json::object(), Cli(settings)};
    for (const Argument& argument : tool.arguments)
      request.arguments[argument.name] = value_of(argument, at(call.arguments, argument.name));
    Reply reply = reply_with(tool.handler(request));
    call.text = std::move(reply.text);
    return std::move(reply.structured);
  } catch (const Failure& failure) {
    throw to_tool_failure(failure);
  } catch (const std::exception& error) {
    if (tool.kind == Kind::read_only) throw to_tool_failure({"process_failure", error.what()});
    throw sdk::OutcomeUnknown(error.what());
  }
}

}  // namespace

Argument text(std::string name, int max_length, const std::string& description) {
  return {.name = std::move(name),
          .schema = {{"type", "string"}, {"minLength", 1}, {"maxLength", max_length}, {"description", description}},
          .required = true};
}

Argument optional(Argument argument) {
  argument.required = false;
  return argument;
}

Argument number(std::string name, std::pair<int, int> range, const Json& default_value,
                const std::string& description) {
  const Json schema{{"type", "integer"},
                    {"description", fmt::format("{}, from {} to {}", description, range.first, range.second)}};
  return {.name = std::move(name), .schema = schema, .default_value = default_value, .range = range};
}

Argument choice(std::string name, const std::vector<std::string>& words, const Json& default_value,
                const std::string& description) {
  return {.name = std::move(name),
          .schema = {{"type", "string"}, {"enum", words}, {"description", description}},
          .default_value = default_value};
}

Argument run_id() { return text("runId", 128, "The id of the Run"); }

Argument dispatch_id() { return text("dispatchId", 128, "The id of the worker's Dispatch"); }

Argument from_terminal() { return text("fromTerminal", 128, "The handle of the Run's coordinator terminal"); }

Argument worktree() { return text("worktree", 1024, "A selector for one of orca_list_workspaces, such as id:<id>"); }

Argument retry_request() {
  return optional(
      text("retryRequest", 128, "Only to recover: the request UUID that Orca gave for the first try of this call"));
}

const Json& Request::retry_id() const {
  const Json& retry = at(arguments, "retryRequest");
  if (!retry.is_null() && !is_uuid(retry))
    throw Failure("invalid_retry_request", "retryRequest must be the UUID that Orca gave for the first try");
  return retry;
}

Json Request::mutate(Command command) const {
  command.flags.emplace_back("retry-request", retry_id());
  return stamped(cli.mutate(command));
}

Json Request::stamped(Json value) const {
  value.update({{"ok", true}, {"operation", operation}});
  return value;
}

sdk::Tool to_sdk(Tool tool, std::shared_ptr<CliSettings> settings) {
  Json schema{
      {"type", "object"}, {"properties", Json::object()}, {"required", Json::array()}, {"additionalProperties", false}};
  for (const Argument& argument : tool.arguments) {
    Json& property = schema["properties"][argument.name];
    property = argument.schema;
    if (argument.required) schema["required"].push_back(argument.name);
    if (!argument.default_value.is_null())
      property["description"] = in_words(property["description"]) + ". Default: " + in_words(argument.default_value);
  }
  const bool reads = tool.kind == Kind::read_only;
  sdk::Tool declared{.name = "orca_" + tool.operation,
                     .description = tool.description,
                     .input_schema = schema,
                     .annotations = {{"readOnlyHint", reads},
                                     {"destructiveHint", tool.kind == Kind::destructive},
                                     {"idempotentHint", reads},
                                     {"openWorldHint", !reads}}};
  declared.handler = [tool = std::move(tool), settings = std::move(settings)](sdk::Call& call) {
    return answer(tool, *settings, call);
  };
  return declared;
}

}  // namespace plugboard::orca
