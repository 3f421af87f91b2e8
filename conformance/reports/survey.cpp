#include "plugboard/conformance/reports/survey.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "plugboard/conformance/reports/reports.hpp"
#include "plugboard/conformance/reports/wording.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::conformance {
namespace {

std::string_view outcome_of(const SurveyRow& row) {
  if (row.report) return row.report->conformant() ? "conformant" : "not conformant";
  return row.outcome == SurveyRow::Outcome::skipped ? "skipped" : "could not run";
}

// The rules that it failed, or why there is no report.
std::string details_in(const SurveyRow& row) {
  if (!row.report) return wire::printable(row.reason.substr(0, row.reason.find('\n')), 300);
  std::vector<std::string_view> failed;
  for (const RuleResult& result : row.report->results) {
    if (label_of(result) == Label::fail) failed.push_back(result.rule->id);
  }
  return fmt::format("{}", fmt::join(failed, ", "));
}

}  // namespace

std::string terminal_survey(const Survey& survey) {
  std::size_t width = std::string_view("SERVER").size();
  for (const SurveyRow& row : survey) width = std::max(width, wire::printable(row.name).size());
  std::string table;
  const auto add_line = [&](const std::array<std::string, 6>& cells) {
    const std::string line = fmt::format("{:{}}  {:14}  {:10}  {:>6}  {:>6}  {}", cells[0], width, cells[1], cells[2],
                                         cells[3], cells[4], cells[5]);
    table += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  };
  add_line({"SERVER", "VERDICT", "REVISION", "FAILED", "WARNED", "WHY"});
  for (const SurveyRow& row : survey) {
    const auto count = [&](Label label) {
      return row.report ? std::to_string(count_labelled(*row.report, label)) : "";
    };
    add_line({wire::printable(row.name), std::string(outcome_of(row)),
              std::string(row.report ? row.report->suite->revision : ""), count(Label::fail), count(Label::warn),
              details_in(row)});
  }
  return table;
}

std::string json_survey(const Survey& survey) {
  wire::ArrayWriter servers;
  bool is_conformant = std::ranges::any_of(survey, [](const SurveyRow& row) { return row.report.has_value(); });
  for (const SurveyRow& row : survey) {
    wire::ObjectWriter server;
    server.string("name", row.name).string("verdict", outcome_of(row));
    if (row.report) {
      server.json("report", json_report(*row.report));
    } else {
      server.string("reason", row.reason);
    }
    servers.json(server.finish());
    is_conformant &= row.report ? row.report->conformant() : row.outcome == SurveyRow::Outcome::skipped;
  }
  return wire::ObjectWriter().boolean("conformant", is_conformant).json("servers", servers.finish()).finish() + '\n';
}

}  // namespace plugboard::conformance
