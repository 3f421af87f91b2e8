#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "plugboard/http/exchange.hpp"
#include "plugboard/wire/json_members.hpp"

// A member that a route does not know is ignored, and is most often a misspelt one. So the client is told.
namespace plugboard::http {

// The first few, each made printable. In `known`, "a.b" is a member of the member "a", whose others are then unknown.
std::vector<std::string> find_unknown_members(const wire::JsonMembers& body,
                                              const std::vector<std::string_view>& known);

// A responder that names them in a header, and in the body or the first line of the stream.
std::shared_ptr<Responder> naming_unknown_members(std::shared_ptr<Responder> responder, std::vector<std::string> names);

}  // namespace plugboard::http
