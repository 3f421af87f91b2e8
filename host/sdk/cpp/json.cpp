#include "plugboard/sdk/json.hpp"

#include "plugboard/wire/json_tree.hpp"

namespace plugboard::sdk {

Json to_tree(wire::JsonView json) {
  try {
    return wire::to_tree(json);
  } catch (const std::range_error& error) {
    throw InvalidArguments(error.what());
  }
}

std::string to_text(const Json& json, int indent) {
  return indent < 0 ? wire::to_text(json) : json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

}  // namespace plugboard::sdk
