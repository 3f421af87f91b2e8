#include "plugboard/dialects/mcp/catalogue.hpp"

#include <fmt/core.h>

#include "plugboard/wire/json_writer.hpp"

namespace plugboard::dialects::mcp {
namespace {

using wire::JsonView;

std::optional<std::string> find_fault_in_tool(JsonView tool) {
  const auto [name, description, input, output] = tool.pick("name", "description", "inputSchema", "outputSchema");
  if (!name.is_string()) return "a tool's " + must_be("name", "a string", name);
  const std::string subject = fmt::format("in the tool {}, ", describe(name));
  if (description.present() && !description.is_string())
    return subject + must_be("description", "a string", description);
  if (!input.is_object()) return subject + must_be("inputSchema", "an object", input);
  if (!input["type"].equals("object")) return subject + must_be("inputSchema.type", R"("object")", input["type"]);
  if (output.present() && !output.is_object()) return subject + must_be("outputSchema", "an object", output);
  return std::nullopt;
}

std::optional<std::string> find_fault_in_block(JsonView block) {
  const auto [type, own_text, data, mime_type, link, name, resource] =
      block.pick("type", "text", "data", "mimeType", "uri", "name", "resource");
  const auto needs =
      [](std::initializer_list<std::pair<std::string_view, JsonView>> members) -> std::optional<std::string> {
    for (const auto& [key, member] : members) {
      if (!member.is_string()) return must_be(key, "a string", member);
    }
    return std::nullopt;
  };
  if (type.equals("text")) return needs({{"text", own_text}});
  if (type.equals("image") || type.equals("audio")) return needs({{"data", data}, {"mimeType", mime_type}});
  if (type.equals("resource_link")) return needs({{"uri", link}, {"name", name}});
  if (!type.equals("resource")) return must_be("type", "text, image, audio, resource_link or resource", type);
  const auto [uri, text, blob] = resource.pick("uri", "text", "blob");
  if (uri.is_string() && (text.is_string() || blob.is_string())) return std::nullopt;
  return R"("resource" must have a "uri", and a "text" or a "blob")";
}

}  // namespace

std::optional<std::string> ToolSchema::find_mismatch(JsonView value, std::string_view name,
                                                     const std::function<void(const std::string&)>& on_unchecked) {
  // The host's one thread does this.
  constexpr schema::TimeLimit kTimeLimit(50);
  if (!validator_) validator_.emplace(JsonView(json_));
  schema::Judgement judgement = validator_->check(value, name, kTimeLimit);
  if (judgement.is_mismatch()) return std::move(judgement.message);
  if (judgement.is_unchecked() && !has_warned_) {
    has_warned_ = true;
    on_unchecked(fmt::format("{} went unchecked: {}", name, judgement.message));
  }
  return std::nullopt;
}

std::optional<std::string> Catalogue::add_page(JsonView result, const Settings& settings) {
  const auto [tools, cursor] = result.pick("tools", "nextCursor");
  if (!tools.is_array()) return must_be("tools", "an array", tools);
  if (cursor.present() && !cursor.is_string()) return must_be("nextCursor", "a string", cursor);
  listed_bytes_ += result.raw().size();
  if (listed_bytes_ > kMaxCatalogueBytes)
    return fmt::format("it is over the limit of {} MiB", kMaxCatalogueBytes >> 20);
  for (const JsonView tool : tools.elements()) {
    if (auto fault = find_fault_in_tool(tool)) return fault;
    const auto [name, input, output, execution] = tool.pick("name", "inputSchema", "outputSchema", "execution");
    if (!settings.allows(name.string()) || tools_.contains(name.string())) continue;
    tools_[name.string()] = std::make_shared<Tool>(
        Tool{ToolSchema(input), ToolSchema(output), execution["taskSupport"].equals("required")});
    listed_[name.string()] = wire::compact(tool.raw());
  }
  return std::nullopt;
}

void Catalogue::finish() {
  wire::ArrayWriter sorted;
  for (const auto& [name, tool] : std::exchange(listed_, {})) sorted.json(tool);
  json_ = sorted.finish();
}

std::shared_ptr<Tool> Catalogue::find(const std::string& name) const {
  const auto found = tools_.find(name);
  return found == tools_.end() ? nullptr : found->second;
}

std::optional<std::string> find_fault_in_result(const wire::JsonMembers& result) {
  const auto [content, is_error] = result.pick("content", "isError");
  if (content.present() && !content.is_array()) return must_be("content", "an array", content);
  if (is_error.present() && !is_error.is_boolean()) return must_be("isError", "true or false", is_error);
  for (const JsonView block : content.elements()) {
    if (const auto fault = find_fault_in_block(block)) return "in a block of its content, " + *fault;
  }
  return std::nullopt;
}

}  // namespace plugboard::dialects::mcp
