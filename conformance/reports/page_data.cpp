#include "plugboard/conformance/reports/page_data.hpp"

#include <map>

#include <fmt/core.h>

#include "plugboard/conformance/causes.hpp"
#include "plugboard/conformance/reports/fault_place.hpp"
#include "plugboard/conformance/reports/manual.hpp"
#include "plugboard/conformance/reports/wording.hpp"
#include "plugboard/conformance/shell.hpp"
#include "plugboard/pages/traffic_rows.hpp"
#include "plugboard/wire/version.hpp"

namespace plugboard::conformance {
namespace {

using wire::ArrayWriter;
using wire::ObjectWriter;

// How much of a conversation goes into the page.
struct Allowance {
  std::size_t entries_at_each_end;
  std::size_t bytes_of_entry;
};
// A transcript has a limit of its own.
constexpr Allowance kForFailure{.entries_at_each_end = std::string::npos, .bytes_of_entry = 16 * 1024};
constexpr Allowance kForOthers{.entries_at_each_end = 40, .bytes_of_entry = 1500};

std::string printable_list(const std::vector<std::string>& texts) {
  ArrayWriter list;
  for (const std::string& text : texts) list.string(wire::printable(text));
  return list.finish();
}

std::string rows_of(const RuleResult& result) {
  const Verdict& verdict = result.verdict;
  const auto [at_each_end, bytes_of_entry] = verdict.status == Status::fail ? kForFailure : kForOthers;
  const std::vector<transcript::Entry>& entries = result.transcript->entries;
  const std::optional<FaultPlace> place = find_fault(result);
  pages::TrafficRows rows(bytes_of_entry);
  ArrayWriter json;
  for (std::size_t index = 0; index < entries.size(); ++index) {
    const bool is_left_out = index >= at_each_end && entries.size() - index > at_each_end;
    if (is_left_out && index == at_each_end) {
      const std::size_t count = entries.size() - 2 * at_each_end;
      json.json(rows.note(entries[index].seconds, fmt::format("Entries left out of this report: {}", count)));
    }
    std::optional<pages::Fault> fault;
    if (place && place->entry == index) fault = {verdict.message, place->offset};
    // Also one that is left out, so that no later reply is paired with the wrong request.
    for (const std::string& row : rows.take(entries[index], fault)) {
      if (!is_left_out) json.json(row);
    }
  }
  if (!result.transcript->stops_early) return json.finish();

  const double last_time = entries.empty() ? 0 : entries.back().seconds;
  const bool adds_evidence = !place && verdict.status == Status::fail && verdict.evidence;
  json.json(rows.note(last_time, fmt::format("The record stops here, at its limit of 1 MiB{}",
                                             adds_evidence ? ". The fault came later, in these bytes:" : "")));
  if (adds_evidence) {
    const transcript::Entry later{transcript::Side::plugin, transcript::Entry::Kind::bytes, verdict.evidence->bytes,
                                  last_time};
    json.json(rows.take(later, pages::Fault{verdict.message, verdict.evidence->offset}).front());
  }
  return json.finish();
}

class PageData {
 public:
  explicit PageData(const Report& report) : report_(report) {}

  std::string json() {
    ArrayWriter others;
    for (const Report& other : report_.other_revisions) {
      const std::string_view revision = other.suite->revision;
      others.json(ObjectWriter().string("revision", revision).json("rules", rules(other.results, revision)).finish());
    }
    ObjectWriter data;
    data.string("plugin", wire::printable(report_.plugin))
        .string("suite", report_.suite->title())
        .boolean("conformant", report_.conformant())
        .json("remarks", printable_list(remarks_on(report_)))
        .json("seconds", decimal_seconds(report_.time))
        .string("checkerVersion", version())
        .string("command", shell_command(report_.command))
        .json("names",
              ObjectWriter().string("host", report_.suite->asker).string("plugin", report_.suite->answerer).finish())
        .json("rules", rules(report_.results))
        .json("blockers", rules(report_.blockers))
        .json("otherRevisions", others.finish());
    ObjectWriter clauses;
    for (const auto& [place, clause] : clauses_) clauses.json(place, clause);
    return data.json("clauses", clauses.finish()).finish();
  }

 private:
  std::string rules(const std::vector<RuleResult>& results, std::string_view revision = {}) {
    ArrayWriter list;
    for (const RuleResult& result : results) list.json(rule(result, revision));
    return list.finish();
  }

  std::string rule(const RuleResult& result, std::string_view revision) {
    const Rule& rule = *result.rule;
    const Verdict& verdict = result.verdict;
    ObjectWriter json;
    json.string("id", rule.id).string("label", label_of(result)).string("level", to_string(rule.level));
    json.string("requirement", rule.requirement).string("clause", note_clause_of(rule));
    json.string("message", verdict.status == Status::pass ? "" : wire::printable(verdict.message));
    json.boolean("onlyWatches", rule.only_watches()).json("rows", result.transcript ? rows_of(result) : "[]");
    if (verdict.blocked_by) json.string("blockedBy", verdict.blocked_by->id);
    if (verdict.status == Status::fail) json.json("failure", failure(result, revision));
    return json.finish();
  }

  [[nodiscard]] std::string failure(const RuleResult& result, std::string_view revision) const {
    const Verdict& verdict = result.verdict;
    const auto [cause, fix] = advice_on(*result.rule, verdict);
    ObjectWriter json;
    json.string("cause", cause).string("fix", fix).json("stderr", printable_list(verdict.log));
    json.string("repeat", repeat_command(report_, *result.rule, revision));
    if (verdict.evidence && !verdict.evidence->bytes.empty()) {
      const auto [before, from_mark, has_mark] = marked(*verdict.evidence, 200);
      ObjectWriter evidence;
      evidence.string("text", before + from_mark);
      if (has_mark) evidence.integer("mark", std::ssize(before));
      json.json("evidence", evidence.finish());
    }
    return json.finish();
  }

  // Gives its place in the manual.
  std::string note_clause_of(const Rule& rule) {
    const auto [clause, is_new] = clauses_.try_emplace(clause_of(*report_.suite, rule));
    if (is_new) {
      const std::string_view text = section_of_manual(report_.suite->page, rule.clause);
      clause->second = ObjectWriter().string("heading", rule.clause).string("markdown", text).finish();
    }
    return clause->first;
  }

  const Report& report_;
  std::map<std::string, std::string> clauses_;  // JSON, by their place.
};

}  // namespace

std::string page_data(const Report& report) { return PageData(report).json(); }

}  // namespace plugboard::conformance
