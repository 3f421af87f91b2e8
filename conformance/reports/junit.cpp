#include <algorithm>

#include <fmt/format.h>

#include "plugboard/conformance/reports/markup.hpp"
#include "plugboard/conformance/reports/reports.hpp"
#include "plugboard/conformance/reports/survey.hpp"
#include "plugboard/conformance/reports/wording.hpp"

namespace plugboard::conformance {
namespace {

// A test fails exactly where the checker's exit status would. A warning passes, and shows in the test's output.
void add_outcome(pugi::xml_node test, const Report& report, const RuleResult& result) {
  const Verdict& verdict = result.verdict;
  const auto add = [&](const char* element, const std::string& message) {
    const pugi::xml_node node = test.append_child(element);
    set_attribute(node, "message", wire::printable(message));
    return node;
  };
  const bool fails_run = report.is_failed_by(result);
  if (result.is_stale) {
    add("failure", stale_entry(*result.rule));
  } else if (verdict.status == Status::fail && fails_run) {
    add_text(add("failure", verdict.message), "\n" + failure_in_lines(report, result));
  } else if (verdict.status == Status::fail && !result.is_known) {
    add_text(test.append_child("system-out"),
             fmt::format("{}\n{}", to_string(label_of(result)), failure_in_lines(report, result)));
  } else if (verdict.status != Status::pass) {
    // One root cause is reported once, but it must be reported.
    const bool cause_is_shown = std::ranges::any_of(report.results, [&](const RuleResult& each) {
      return each.rule == verdict.blocked_by && report.is_failed_by(each);
    });
    add(fails_run && !cause_is_shown ? "error" : "skipped",
        (verdict.status == Status::fail ? "in the baseline: " : "") + verdict.message);
  }
}

void add_totals(pugi::xml_node node, Duration time) {
  for (const auto& [name, path] : {std::pair{"tests", ".//testcase"},
                                   {"failures", ".//failure"},
                                   {"errors", ".//error"},
                                   {"skipped", ".//skipped"}}) {
    set_attribute(node, name, std::to_string(node.select_nodes(path).size()));
  }
  set_attribute(node, "time", decimal_seconds(time));
}

void add_suite(pugi::xml_node all, const Report& report) {
  pugi::xml_node suite = all.append_child("testsuite");
  set_attribute(suite, "name", wire::printable(report.plugin));
  for (const RuleResult& result : report.results) {
    const pugi::xml_node test = suite.append_child("testcase");
    set_attribute(test, "classname", fmt::format("{}.{}", report.suite->name, to_string(result.rule->level)));
    set_attribute(test, "name", result.rule->id);
    set_attribute(test, "time", decimal_seconds(result.time));
    add_outcome(test, report, result);
  }
  if (report.is_failed_by_untested()) {
    pugi::xml_node test = suite.append_child("testcase");
    set_attribute(test, "classname", report.suite->name);
    set_attribute(test, "name", "--fail-on untested");
    set_attribute(test.append_child("failure"), "message", fmt::format("{}", fmt::join(report.untested, ", ")));
  }
  if (const std::string others = faults_in_other_revisions(report); !others.empty())
    add_text(suite.append_child("system-out"), others);
  add_totals(suite, report.time);
}

void add_unchecked(pugi::xml_node all, const SurveyRow& row) {
  pugi::xml_node suite = all.append_child("testsuite");
  set_attribute(suite, "name", wire::printable(row.name));
  pugi::xml_node test = suite.append_child("testcase");
  set_attribute(test, "name", "check");
  set_attribute(test.append_child(row.outcome == SurveyRow::Outcome::skipped ? "skipped" : "error"), "message",
                wire::printable(row.reason));
  add_totals(suite, {});
}

}  // namespace

std::string junit_report(const Report& report) {
  pugi::xml_document document;
  const pugi::xml_node all = document.append_child("testsuites");
  add_suite(all, report);
  add_totals(all, report.time);
  return serialised(document, pugi::format_default);
}

std::string junit_survey(const Survey& survey) {
  pugi::xml_document document;
  const pugi::xml_node all = document.append_child("testsuites");
  Duration time = {};
  for (const SurveyRow& row : survey) {
    if (row.report) {
      add_suite(all, *row.report);
      time += row.report->time;
    } else {
      add_unchecked(all, row);
    }
  }
  add_totals(all, time);
  return serialised(document, pugi::format_default);
}

}  // namespace plugboard::conformance
