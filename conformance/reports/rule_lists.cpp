#include <algorithm>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>

#include "plugboard/conformance/reports/reports.hpp"
#include "plugboard/conformance/reports/wording.hpp"

namespace plugboard::conformance {
namespace {

std::string markdown_cell(std::string_view text) {
  std::string cell(text);
  for (const std::string special : {"\\", "|", "<", "*", "_", "$", "["})
    boost::replace_all(cell, special, "\\" + special);
  return cell;
}

std::string level_link(const Suite& suite, const Rule& rule) {
  const std::string revisions = revisions_of(rule);
  return fmt::format("[{}]({}){}", to_string(rule.level),
                     clause_of(suite, rule).substr(std::string_view("docs/").size()),
                     revisions.empty() ? "" : "; " + revisions);
}

// Null unless the suite has a rule with the same id and requirement.
const Rule* same_rule_in(const Suite& suite, const Rule& rule) {
  const Rule* const other = suite.find(rule.id);
  return other && other->requirement == rule.requirement ? other : nullptr;
}

// The head of a table with a column for each dialect.
std::string head_of_shared_rules(const std::vector<const Suite*>& dialects) {
  std::string titles = "| Rule | Requires that |";
  std::string rulers = "|---|---|";
  for (const Suite* suite : dialects) {
    titles += fmt::format(" `{}` |", suite->name);
    rulers += "---|";
  }
  return titles + "\n" + rulers;
}

// The rule's cells in those columns.
std::string levels_in(const std::vector<const Suite*>& dialects, const Rule& rule) {
  std::string cells;
  for (const Suite* suite : dialects) {
    const Rule* const same = same_rule_in(*suite, rule);
    cells += same ? " " + level_link(*suite, *same) + " |" : " |";
  }
  return cells;
}

}  // namespace

std::string terminal_rule_list(const std::vector<const Suite*>& suites) {
  std::string text;
  for (const Suite* suite : suites) {
    for (const Rule& rule : suite->rules)
      text += fmt::format("{:11}{:7}{:42} {}\n", suite->name, to_string(rule.level), rule.id, rule.requirement);
  }
  return text;
}

std::string terminal_explanation(const Suite& suite, const Rule& rule) {
  const std::string mock = suite.mock.empty() ? fmt::format("plugboard-mock {}", suite.name) : std::string(suite.mock);
  std::string causes =
      labelled_line("cause:", rule.cause.empty() ? fmt::format("often {}", rule.usual_cause) : std::string(rule.cause));
  for (const Cause& cause : rule.causes)
    causes += labelled_line("or:", fmt::format("{} (--fault {})", cause.text, cause.broken_by));
  return fmt::format("{} ({}; {})\n", rule.id, to_string(rule.level), clause_of(suite, rule)) +
         labelled_line("expected:", rule.requirement) +
         (revisions_of(rule).empty() ? "" : labelled_line("when:", revisions_of(rule))) + causes +
         labelled_line("fix:", rule.fix) +
         labelled_line("fails on:", fmt::format("{} --fault {}", mock, rule.broken_by));
}

std::string markdown_rule_list(const std::vector<const Suite*>& suites) {
  std::string text =
      "# The rules\n\nWritten by `plugboard-check rules --markdown`. Each level links to the clause behind it, and "
      "`plugboard-check explain RULE`\n"
      "gives the usual causes and the fix.\n\n| Of | Rules |\n|---|---|\n";
  for (const Suite* suite : suites) text += fmt::format("| `{}` | {} |\n", suite->name, suite->rules.size());

  std::vector<const Suite*> dialects;
  std::ranges::copy_if(suites, std::back_inserter(dialects), [](const Suite* suite) { return suite->mock.empty(); });
  std::string shared = "\n## Shared by dialects\n\n" + head_of_shared_rules(dialects);
  std::string own;
  for (const Suite* suite : suites) {
    own += fmt::format("\n## `{}`\n\n| Rule | Requires that | Level |\n|---|---|---|\n", suite->name);
    for (const Rule& rule : suite->rules) {
      const auto has_same_rule = [&](const Suite* other) { return same_rule_in(*other, rule) != nullptr; };
      const std::string row = fmt::format("| `{}` | {} |", rule.id, markdown_cell(rule.requirement));
      if (std::ranges::count_if(dialects, has_same_rule) < 2) {
        own += fmt::format("{} {} |\n", row, level_link(*suite, rule));
      } else if (*std::ranges::find_if(dialects, has_same_rule) == suite) {
        shared += "\n" + row + levels_in(dialects, rule);
      }
    }
  }
  return text + shared + "\n" + own;
}

}  // namespace plugboard::conformance
