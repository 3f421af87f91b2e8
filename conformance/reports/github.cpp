#include "plugboard/conformance/reports/github.hpp"

#include <sstream>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include "plugboard/conformance/reports/markup.hpp"
#include "plugboard/conformance/reports/wording.hpp"

namespace plugboard::conformance {
namespace {

std::string percent_encoded(std::string_view text, std::string_view reserved) {
  std::string encoded;
  for (const char each : text) {
    const bool is_reserved = reserved.find(each) != std::string_view::npos;
    encoded += is_reserved ? fmt::format("%{:02X}", static_cast<unsigned char>(each)) : std::string(1, each);
  }
  return encoded;
}

std::string annotation(std::string_view kind, std::string_view title, std::string_view message) {
  return fmt::format("::{} title={}::{}\n", kind, percent_encoded(title, "%\r\n:,"), percent_encoded(message, "%\r\n"));
}

// A repeat command may have blank lines. Their line ends become character references.
std::string without_blank_lines(const std::string& html) {
  std::string joined;
  std::istringstream lines(html);
  for (std::string line; std::getline(lines, line);)
    joined.append(line).append(line.find_first_not_of(' ') == std::string::npos ? "&#10;" : "\n");
  return joined.substr(0, joined.size() - 1);
}

// Empty for a result that needs no attention.
std::string details_of(const Report& report, const RuleResult& result) {
  if (result.is_stale) return stale_entry(*result.rule);
  if (result.verdict.status == Status::fail && !result.is_known) return failure_in_lines(report, result);
  const bool is_shown_elsewhere = report.shows(result.verdict.blocked_by);
  return report.is_failed_by(result) && !is_shown_elsewhere ? wire::printable(result.verdict.message) : "";
}

}  // namespace

bool is_under_github_actions() { return process::variable("GITHUB_ACTIONS") == "true"; }

std::string github_annotations(const Report& report) {
  const std::string plugin = wire::printable(report.plugin);
  std::string commands;
  for (const RuleResult& result : report.results) {
    const std::string details = details_of(report, result);
    if (details.empty()) continue;
    const std::string_view harmless_kind = result.rule->level == Level::info ? "notice" : "warning";
    commands += annotation(report.is_failed_by(result) ? "error" : harmless_kind,
                           fmt::format("{} in {}", result.rule->id, plugin), details);
  }
  if (report.is_failed_by_untested())
    commands += github_error("Left untested in " + plugin, fmt::format("{}", fmt::join(report.untested, "\n")));
  return commands;
}

std::string github_error(std::string_view title, std::string_view message) {
  return annotation("error", title, message);
}

// One block of HTML with no empty line in it, so that none of a plugin's text is read as Markdown.
std::string github_summary(const Report& report) {
  pugi::xml_document document;
  add_text(document.append_child("h3"), title_of(report));
  add_text(document.append_child("p"), summary_of(report));
  for (const RuleResult& result : report.results) {
    const std::string details = details_of(report, result);
    if (details.empty()) continue;
    pugi::xml_node section = document.append_child("details");
    if (report.is_failed_by(result)) set_attribute(section, "open", "open");
    add_text(section.append_child("summary"),
             fmt::format("{} {} ({})", to_string(label_of(result)), result.rule->id, to_string(result.rule->level)));
    add_text(section.append_child("pre"), details);
  }
  return without_blank_lines(serialised(document, pugi::format_raw | pugi::format_no_declaration)) + "\n\n";
}

// The runner looks for "::" after a line's indentation, and for the older "##[" anywhere in it.
std::string without_workflow_commands(std::string_view text) {
  std::string harmless;
  std::istringstream lines(boost::replace_all_copy(std::string(text), "##[", "## ["));
  for (std::string line; std::getline(lines, line);) {
    // Its idea of indentation takes in spaces outside ASCII.
    const auto first = std::ranges::find_if(line, [](unsigned char each) { return each > ' ' && each < 0x80; });
    if (std::string_view(first, line.end()).starts_with("::")) line.insert(first, '\\');
    harmless += line + (lines.eof() ? "" : "\n");
  }
  return harmless;
}

}  // namespace plugboard::conformance
