#include <fmt/core.h>

#include "plugboard/conformance/causes.hpp"
#include "plugboard/conformance/reports/reports.hpp"
#include "plugboard/conformance/reports/wording.hpp"
#include "plugboard/wire/json_writer.hpp"
#include "plugboard/wire/version.hpp"

namespace plugboard::conformance {
namespace {

using wire::ObjectWriter;

ObjectWriter& describe_rule(ObjectWriter& json, const Suite& suite, const Rule& rule, const Advice& advice) {
  return json.string("clause", clause_of(suite, rule))
      .string("requirement", rule.requirement)
      .string("cause", advice.cause)
      .string("fix", advice.fix);
}

// One element a line, so that reports can be compared and searched with line tools.
std::string as_lines(const std::vector<std::string>& elements) {
  std::string json = "[";
  for (const std::string& element : elements) json += (json.size() > 1 ? ",\n" : "\n") + element;
  return json + "\n]";
}

template <typename Texts>
std::string string_list(const Texts& texts) {
  wire::ArrayWriter list;
  for (const auto& text : texts) list.string(text);
  return list.finish();
}

std::string to_json(const Report& report, const RuleResult& result) {
  const auto& [rule, verdict, time, conversation, is_known, is_stale] = result;
  ObjectWriter json;
  json.string("id", rule->id).string("level", to_string(rule->level)).string("status", to_string(verdict.status));
  json.string("message", verdict.status == Status::pass ? rule->requirement : verdict.message);
  if (is_known || is_stale) json.string("baseline", is_known ? "known" : "stale");
  if (verdict.blocked_by) json.string("blockedBy", verdict.blocked_by->id);
  if (verdict.status == Status::fail && !report.command.empty()) json.string("repeat", repeat_command(report, *rule));
  if (verdict.has_evidence()) {
    const std::string_view bytes = verdict.evidence->bytes;
    ObjectWriter evidence;
    evidence.string("text", wire::printable(bytes));
    if (const auto at = verdict.evidence->offset)
      evidence.integer("mark", std::ssize(wire::printable(bytes.substr(0, *at))));
    json.json("evidence", evidence.finish());
  }
  if (!verdict.log.empty()) json.json("stderr", string_list(verdict.log));
  if (conversation && verdict.status == Status::fail) {
    wire::ArrayWriter lines;
    lines.json(conversation->header());
    for (const transcript::Entry& entry : conversation->entries) lines.json(entry.to_json());
    json.json("transcript", lines.finish());
  }
  const Advice advice = verdict.status == Status::fail ? advice_on(*rule, verdict) : Advice{"", std::string(rule->fix)};
  return describe_rule(json, *report.suite, *rule, advice).json("seconds", decimal_seconds(time)).finish();
}

// Empty for a dialect without revisions.
std::string other_revisions_of(const Report& report) {
  if (report.suite->revision.empty()) return "";
  wire::ArrayWriter all;
  for (const Report& other : report.other_revisions) {
    wire::ArrayWriter faults;
    for (const RuleResult& result : other.results) faults.json(to_json(other, result));
    all.json(ObjectWriter().string("revision", other.suite->revision).json("faults", faults.finish()).finish());
  }
  return all.finish();
}

}  // namespace

std::string json_report(const Report& report) {
  std::string head =
      ObjectWriter()
          .boolean("conformant", report.conformant())
          .boolean("accepted", report.is_acceptable())
          .string("dialect", report.suite->name)
          .json("revision", report.suite->revision.empty() ? "" : wire::json_string(report.suite->revision))
          .string("plugin", report.plugin)
          .string("checkerVersion", version())
          .json("seconds", decimal_seconds(report.time))
          .json("untested", string_list(report.untested))
          .json("otherRevisions", other_revisions_of(report))
          .finish();
  head.pop_back();  // Its closing brace, since the rules follow.
  std::vector<std::string> rules;
  rules.reserve(report.results.size());
  for (const RuleResult& result : report.results) rules.push_back(to_json(report, result));
  return fmt::format("{},\"rules\":{}}}\n", head, as_lines(rules));
}

std::string json_progress(const Progress& progress) {
  ObjectWriter json;
  json.json("done", std::to_string(progress.done)).json("total", std::to_string(progress.total));
  json.json("running", string_list(progress.running));
  if (!progress.revision.empty()) json.string("revision", progress.revision);
  return ObjectWriter().json("progress", json.finish()).finish() + "\n";
}

std::string json_rule_list(const std::vector<const Suite*>& suites) {
  std::vector<std::string> rules;
  for (const Suite* suite : suites) {
    for (const Rule& rule : suite->rules) {
      ObjectWriter json;
      json.string("id", rule.id).string("dialect", suite->name).string("level", to_string(rule.level));
      if (const std::string revisions = revisions_of(rule); !revisions.empty()) json.string("revisions", revisions);
      wire::ArrayWriter causes;
      for (const Cause& cause : rule.causes)
        causes.json(ObjectWriter().string("cause", cause.text).string("fault", cause.broken_by).finish());
      describe_rule(json, *suite, rule, {rule.cause.empty() ? rule.usual_cause : rule.cause, std::string(rule.fix)});
      rules.push_back(json.string("fault", rule.broken_by).json("causes", causes.finish()).finish());
    }
  }
  return as_lines(rules) + "\n";
}

}  // namespace plugboard::conformance
