#include "plugboard/sdk/mcp/tools.hpp"

#include <fmt/core.h>

#include "plugboard/dialects/mcp/protocol.hpp"
#include "plugboard/sdk/dialects.hpp"
#include "plugboard/sdk/json.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::sdk::mcp {
namespace {

namespace revisions = dialects::mcp::revisions;

// Clients on the TypeScript SDK give up on a longer line.
constexpr std::size_t kMaxResultBytes = 10 * 1024 * 1024 - 4096;
constexpr std::size_t kMaxNameBytes = 128;

std::string text_blocks(const std::vector<std::string>& texts) {
  std::string blocks = "[";
  for (const std::string& text : texts) {
    blocks += blocks.size() > 1 ? R"(,{"type":"text","text":)" : R"({"type":"text","text":)";
    wire::append_json_string(blocks, text);
    blocks += '}';
  }
  blocks += ']';
  return blocks;
}

// Only the modern era has structured output that is no object.
bool lists_output_schema(const RegisteredTool& tool, std::string_view revision) {
  if (!tool.output_schema.is_object() || revision < revisions::kWithStructuredOutput) return false;
  return revision == revisions::kModern || tool.output_schema.value("type", Json()) == "object";
}

Tools::Result cannot_send(std::string_view reason) {
  const std::string problem = fmt::format("the tool ran, but its result cannot be sent: {}", reason);
  return {.content = text_blocks({problem}), .data = "", .is_error = true, .problem = problem};
}

}  // namespace

Tools::Tools(const Definition& definition) : definition_(definition) {
  constexpr std::string_view kAllowed = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_.-";
  for (const auto& [name, tool] : definition.tools) {
    if (name.size() > kMaxNameBytes || name.find_first_not_of(kAllowed) != std::string::npos)
      throw cannot_carry(tool, "a name must be 1 to 128 of A-Z a-z 0-9 _ . -");
    if (tool.output_schema.is_null()) continue;
    if (!tool.output_schema.is_object()) throw cannot_carry(tool, "its output_schema must be an object");
    output_schemas_.try_emplace(name, wire::JsonView(to_text(tool.output_schema)));
  }
}

std::string Tools::list(std::string_view revision) const {
  Json all = Json::array();
  for (const auto& [name, tool] : definition_.tools) {
    Json listed{{"name", name}, {"description", tool.description}, {"inputSchema", tool.schema}};
    listed["inputSchema"]["type"] = "object";
    if (!tool.title.empty()) listed["title"] = tool.title;
    if (!tool.annotations.is_null()) listed["annotations"] = tool.annotations;
    if (lists_output_schema(tool, revision)) listed["outputSchema"] = tool.output_schema;
    all.push_back(std::move(listed));
  }
  return to_text(all);
}

Tools::Result Tools::result_of(const RegisteredTool& tool, const Ending& ending, std::string_view revision) const {
  const bool is_error = ending.kind != Ending::Kind::value;
  const std::string json = to_text(ending.value);
  bool has_data =
      lists_output_schema(tool, revision) || (ending.value.is_object() && revision >= revisions::kWithStructuredOutput);
  if (const auto schema = output_schemas_.find(tool.name); schema != output_schemas_.end()) {
    const auto judgement = schema->second.check(wire::JsonView(json), "structuredContent", std::chrono::seconds(1));
    if (judgement.is_mismatch() && !is_error) return cannot_send(judgement.message);
    // Clients hold the details of a failure to the schema too.
    if (judgement.is_mismatch()) has_data = false;
  }
  // Some clients show a model only the content, so that has the data as well as the words.
  std::vector<std::string> texts;
  if (ending.text) texts.push_back(*ending.text);
  if (!ending.text || !ending.value.is_null())
    texts.push_back(ending.value.is_string() ? ending.value.get<std::string>() : json);
  Result result{text_blocks(texts), has_data ? json : "", is_error};
  if (const std::size_t size = result.content.size() + result.data.size(); size > kMaxResultBytes)
    return cannot_send(fmt::format("it has {} bytes, over the limit of {}", size, kMaxResultBytes));
  return result;
}

}  // namespace plugboard::sdk::mcp
