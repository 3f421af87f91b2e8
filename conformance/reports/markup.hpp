#pragma once

#include <string>
#include <string_view>

#include <pugixml.hpp>

// For XML and HTML, in which pugixml does the escaping.
namespace plugboard::conformance {

// Appends text that `wire::printable` has passed.
void add_text(pugi::xml_node parent, std::string_view text);
void set_attribute(pugi::xml_node element, const char* name, std::string_view text);
std::string serialised(const pugi::xml_document& document, unsigned flags);

}  // namespace plugboard::conformance
