#include "plugboard/sdk/json.hpp"

namespace plugboard::sdk {

Json to_tree(wire::JsonView json) {
  if (!json.present()) return {};
  if (json.is_string()) return json.string();
  if (json.is_number() && !json.number()) throw InvalidArguments("the number " + describe(json) + " is out of range");
  if (!json.is_array() && !json.is_object()) return Json::parse(json.raw());
  Json tree = json.is_array() ? Json::array() : Json::object();
  for (const wire::JsonView element : json.elements()) tree.push_back(to_tree(element));
  for (const auto& [key, member] : json.members()) tree[key.string()] = to_tree(member);
  return tree;
}

std::string to_text(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace plugboard::sdk
