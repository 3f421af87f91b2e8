#include "plugboard/orca/documents.hpp"

#include <algorithm>

#include "plugboard/sdk/json.hpp"
#include "plugboard/wire/json_writer.hpp"
#include "plugboard/wire/scanner.hpp"
#include "plugboard/wire/text.hpp"

namespace plugboard::orca {
namespace {

const Json kAbsent;

}  // namespace

std::optional<Json> parse_document(std::string_view text) {
  text = wire::without_byte_order_mark(text);
  if (!wire::is_valid_json(text)) return std::nullopt;
  try {
    return sdk::to_tree(wire::JsonView(wire::compact(text)));
  } catch (const sdk::InvalidArguments&) {
    return std::nullopt;
  }
}

const Json& at(const Json& json, std::string_view path) {
  const std::size_t dot = path.find('.');
  const auto found = json.find(path.substr(0, dot));
  if (found == json.end()) return kAbsent;
  return dot == std::string_view::npos ? *found : at(*found, path.substr(dot + 1));
}

const Json& first_of(const Json& json, std::initializer_list<std::string_view> paths) {
  for (const std::string_view path : paths) {
    if (const Json& value = at(json, path); !value.is_null()) return value;
  }
  return kAbsent;
}

bool is_one_of(const Json& value, std::initializer_list<const char*> words) {
  return std::ranges::any_of(words, [&](const char* word) { return value == word; });
}

bool is_text(const Json& value) { return value.is_string() && !value.get_ref<const std::string&>().empty(); }

std::string in_words(const Json& value) { return value.is_string() ? value.get<std::string>() : sdk::to_text(value); }

}  // namespace plugboard::orca
