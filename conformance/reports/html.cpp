#include <algorithm>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include "plugboard/conformance/causes.hpp"
#include "plugboard/conformance/embedded.hpp"
#include "plugboard/conformance/reports/markup.hpp"
#include "plugboard/conformance/reports/reports.hpp"
#include "plugboard/conformance/reports/wording.hpp"

namespace plugboard::conformance {
namespace {

using pugi::xml_node;

constexpr std::string_view kLabels[] = {"FAIL", "STALE", "WARN", "NOTE", "KNOWN", "blocked", "skipped", "ok"};

xml_node add(xml_node parent, const char* tag, std::string_view text = {}, std::string_view style = {}) {
  const xml_node element = parent.append_child(tag);
  if (!style.empty()) set_attribute(element, "class", style);
  if (!text.empty()) add_text(element, text);
  return element;
}

void add_fields(xml_node list, const Report& report, const RuleResult& result) {
  const auto field = [&](std::string_view name, std::string_view text, std::string_view style = {}) {
    add(list, "dt", name);
    return add(list, "dd", text, style);
  };
  const Rule& rule = *result.rule;
  const Verdict& verdict = result.verdict;
  field("Expected", rule.requirement);
  if (verdict.status == Status::fail) {
    field("Found", wire::printable(verdict.message));
    if (verdict.evidence && !verdict.evidence->bytes.empty()) {
      const auto [before, from_mark, has_mark] = marked(*verdict.evidence, 200);
      const xml_node bytes = field("Bytes", before, "code");
      if (has_mark) add(bytes, "mark", from_mark.empty() ? " " : from_mark);
    }
    if (!verdict.log.empty()) field("Stderr", fmt::format("{}", fmt::join(verdict.log, "\n")), "code");
    const auto [cause, fix] = advice_on(rule, verdict);
    if (!cause.empty()) field("Cause", cause);
    field("Fix", fix);
    if (!report.command.empty()) field("Repeat", repeat_command(report, rule), "code");
  }
  field("Clause", clause_of(*report.suite, rule));
}

void add_timeline(xml_node table, const Suite& suite, const transcript::Transcript& conversation) {
  for (const auto& [from, seconds, text] : timeline(conversation, 80, 1500)) {
    const bool is_asker = from == transcript::Side::host;
    const bool is_log = from == transcript::Side::log;
    const xml_node row = add(table, "tr", "", is_log ? "log" : is_asker ? "asks" : "answers");
    add(row, "td", fmt::format("{:.3f}", seconds));
    add(row, "th", is_log ? "stderr" : is_asker ? suite.asker : suite.answerer);
    add(row, "td", text, "code");
  }
}

void add_rule(xml_node parent, const Report& report, const RuleResult& result) {
  const std::string_view label = label_of(result);
  const xml_node details = add(parent, "details");
  set_attribute(details, "data-label", label);
  if (label == "FAIL") set_attribute(details, "open", "open");
  const xml_node summary = add(details, "summary");
  add(summary, "b", label, label);
  add(summary, "code", result.rule->id);
  add(summary, "i", to_string(result.rule->level));
  const bool has_passed = result.verdict.status == Status::pass;
  add(summary, "span",
      result.is_stale ? stale_entry(*result.rule)
      : has_passed    ? std::string(result.rule->requirement)
                      : wire::printable(result.verdict.message, 300));
  add_fields(add(details, "dl"), report, result);
  if (result.transcript && !result.transcript->entries.empty()) {
    add_timeline(add(details, "table"), *report.suite, *result.transcript);
  } else if (has_passed && result.rule->only_watches()) {
    add(details, "p", "This rule has no conversation of its own: it watches those of the others.");
  }
}

}  // namespace

std::string html_report(const Report& report) {
  pugi::xml_document document;
  const xml_node header = add(document.root(), "header");
  add(add(header, "h1"), "b", verdict_of(report), report.conformant() ? "ok" : "FAIL");
  add_text(header.first_child(), fmt::format(" {} as {}", wire::printable(report.plugin), report.suite->title()));
  add(header, "p", summary_of(report));
  const xml_node filters = add(document.root(), "nav");
  const xml_node rules = add(document.root(), "main");
  for (const std::string_view label : kLabels) {
    const auto count = std::ranges::count(report.results, label, label_of);
    if (count == 0) continue;
    const xml_node button = add(filters, "button", fmt::format("{} {}", label, count), label);
    set_attribute(button, "value", label);
    for (const RuleResult& result : report.results) {
      if (label_of(result) == label) add_rule(rules, report, result);
    }
  }
  if (const std::string others = faults_in_other_revisions(report); !others.empty()) {
    add(rules, "h2", "In other revisions");
    add(rules, "pre", others, "code");
  }
  return boost::replace_first_copy(
      std::string(embedded_file("report.html")), "<!-- report -->",
      serialised(document, pugi::format_raw | pugi::format_no_declaration | pugi::format_no_empty_element_tags));
}

}  // namespace plugboard::conformance
