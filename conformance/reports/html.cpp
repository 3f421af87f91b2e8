#include <map>

#include <boost/algorithm/string/replace.hpp>

#include "plugboard/conformance/reports/markup.hpp"
#include "plugboard/conformance/reports/page_data.hpp"
#include "plugboard/conformance/reports/reports.hpp"
#include "plugboard/conformance/reports/wording.hpp"

namespace plugboard::conformance {
namespace {

std::string escaped(std::string_view text) {
  pugi::xml_document document;
  add_text(document.root(), text);
  return serialised(document, pugi::format_raw | pugi::format_no_declaration);
}

}  // namespace

std::string html_report(const Report& report) {
  static const std::map<std::string_view, std::string_view> files{
#include "page.inc"
  };
  // None of the three has a "<" left, so none can end its element, or be taken for a later placeholder.
  std::string page(files.at("report.html"));
  boost::replace_first(page, "<!-- title -->", escaped(title_of(report)));
  boost::replace_first(page, "<!-- text -->", escaped(terminal_report(report, {})));
  boost::replace_first(page, "<!-- data -->", boost::replace_all_copy(page_data(report), "<", "\\u003c"));
  return page;
}

}  // namespace plugboard::conformance
