#include "plugboard/transcript/json_edit.hpp"

#include "plugboard/wire/byte_search.hpp"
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

std::string with_strings(JsonView json, const std::function<std::string(std::string)>& change) {
  std::string edited;
  std::string_view rest = json.raw();
  for (std::size_t quote = 0; (quote = rest.find('"')) != std::string_view::npos;) {
    const char* const end = rest.data() + rest.size();
    const JsonView token({rest.data() + quote, wire::skip_string(rest.data() + quote, end)});
    edited += rest.substr(0, quote);
    rest.remove_prefix(quote + token.raw().size());
    const char* const next = wire::skip_space(rest.data(), end);
    const std::string text = token.string();
    const std::string changed = next != end && *next == ':' ? text : change(text);
    edited += changed == text ? std::string(token.raw()) : wire::json_string(changed);
  }
  return edited.append(rest);
}

}  // namespace plugboard::transcript
