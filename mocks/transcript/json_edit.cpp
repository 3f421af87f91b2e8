#include "plugboard/transcript/json_edit.hpp"

#include "plugboard/wire/json_writer.hpp"

namespace plugboard::transcript {

using wire::JsonView;

std::string with_member(JsonView json, std::string_view path, std::string_view value) {
  const std::string_view key = path.substr(0, path.find('.'));
  const JsonView old = json[key];
  const bool is_last = key.size() == path.size();
  if (!is_last && !old.present() && value.empty()) return std::string(json.raw());
  const std::string changed = is_last ? std::string(value) : with_member(old, path.substr(key.size() + 1), value);
  wire::ObjectWriter object;
  for (const auto& [name, member] : json.members())
    object.json(name.string(), name.equals(key) ? changed : member.raw());
  if (!old.present()) object.json(key, changed);
  return object.finish();
}

std::string with_part_replaced(JsonView json, JsonView part, std::string_view value) {
  std::string text(json.raw());
  text.replace(part.raw().data() - json.raw().data(), part.raw().size(), value);
  return text;
}

}  // namespace plugboard::transcript
