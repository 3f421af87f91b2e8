#include "plugboard/conformance/reports/page_data.hpp"

#include <map>

#include "plugboard/conformance/causes.hpp"
#include "plugboard/conformance/reports/manual.hpp"
#include "plugboard/conformance/reports/page_rows.hpp"
#include "plugboard/conformance/reports/wording.hpp"
#include "plugboard/conformance/shell.hpp"
#include "plugboard/wire/json_writer.hpp"
#include "plugboard/wire/version.hpp"

namespace plugboard::conformance {
namespace {

using wire::ArrayWriter;
using wire::ObjectWriter;

std::string printable_list(const std::vector<std::string>& texts) {
  ArrayWriter list;
  for (const std::string& text : texts) list.string(wire::printable(text));
  return list.finish();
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
        .boolean("accepted", report_.is_acceptable())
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
    json.string("id", rule.id).string("label", to_string(label_of(result))).string("level", to_string(rule.level));
    json.string("requirement", rule.requirement).string("clause", note_clause_of(rule));
    json.string("message", verdict.status == Status::pass ? "" : wire::printable(verdict.message));
    json.boolean("onlyWatches", rule.only_watches()).json("rows", page_rows(*report_.suite, result));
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
    if (verdict.has_evidence()) {
      constexpr std::size_t kContextBytes = 200;
      const auto [before, from_mark, has_mark] = marked(*verdict.evidence, kContextBytes);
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
