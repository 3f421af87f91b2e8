#include "plugboard/conformance/rules/acp/reading.hpp"

#include <string>

namespace plugboard::conformance::acp {

using wire::JsonView;

bool has_capability(JsonView capabilities, std::string_view dotted_path) {
  const std::string_view key = dotted_path.substr(0, dotted_path.find('.'));
  const JsonView value = capabilities[key];
  if (key == dotted_path) return value.is_true() || value.is_object();
  return has_capability(value, dotted_path.substr(key.size() + 1));
}

bool is_turn_content(JsonView update) {
  const std::string kind = update["sessionUpdate"].string();
  return kind == "user_message_chunk" || kind == "agent_message_chunk" || kind == "agent_thought_chunk" ||
         kind.starts_with("tool_call") || kind == "plan";
}

std::vector<JsonView> values_of(JsonView option) {
  std::vector<JsonView> values;
  for (const JsonView choice : option["options"].elements()) {
    if (choice["value"].is_string()) values.push_back(choice["value"]);
    for (const JsonView grouped : choice["options"].elements()) {
      if (grouped["value"].is_string()) values.push_back(grouped["value"]);
    }
  }
  return values;
}

std::vector<JsonView> sessions_in_tool_call(JsonView params) {
  std::vector<JsonView> ids;
  for (const JsonView call : params.pick("update", "toolCall")) {
    if (!call["toolCallId"].present()) continue;
    for (const JsonView item : call["content"].elements()) {
      if (item["type"].equals("session")) ids.push_back(item["sessionId"]);
    }
  }
  return ids;
}

}  // namespace plugboard::conformance::acp
