#include "plugboard/conformance/reports/markup.hpp"

#include <sstream>

#include <boost/algorithm/string/replace.hpp>

namespace plugboard::conformance {
namespace {

// These two are valid UTF-8, but no XML parser takes them.
std::string without_noncharacters(std::string_view text) {
  return boost::replace_all_copy(boost::replace_all_copy(std::string(text), "\xef\xbf\xbe", "\\ufffe"), "\xef\xbf\xbf",
                                 "\\uffff");
}

}  // namespace

void add_text(pugi::xml_node parent, std::string_view text) {
  parent.append_child(pugi::node_pcdata).set_value(without_noncharacters(text).c_str());
}

void set_attribute(pugi::xml_node element, const char* name, std::string_view text) {
  element.append_attribute(name).set_value(without_noncharacters(text).c_str());
}

std::string serialised(const pugi::xml_document& document, unsigned flags) {
  std::ostringstream text;
  document.save(text, "  ", flags);
  return text.str();
}

}  // namespace plugboard::conformance
