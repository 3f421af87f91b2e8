#include "plugboard/conformance/run/untested.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>

namespace plugboard::conformance {
namespace {

void add_tools(std::vector<std::string>& parts, const Ledger& ledger) {
  std::map<std::string, std::vector<std::string>> by_outcome;
  for (const auto& [name, tool] : ledger.tools()) {
    if (tool.good_call && tool.calls_left_out > 0)
      by_outcome["slow, so not called with every kind of argument"].push_back(wire::quote(name));
    if (tool.good_call || tool.has_succeeded_otherwise) continue;
    std::string outcome = tool.calls == 0 ? "never called" : "never succeeded";
    if (!tool.trouble.empty()) outcome += ": " + wire::printable(tool.trouble, 120);
    by_outcome[outcome].push_back(wire::quote(name));
  }
  for (const auto& [outcome, names] : by_outcome)
    parts.push_back(
        fmt::format("the {} {} ({})", names.size() == 1 ? "tool" : "tools", fmt::join(names, " "), outcome));
}

void add_gaps(std::vector<std::string>& parts, const std::vector<RuleResult>& results) {
  std::map<std::string, std::vector<std::string_view>> by_reason;
  for (const RuleResult& result : results) {
    if (result.verdict.is_gap) by_reason[wire::printable(result.verdict.message, 200)].push_back(result.rule->id);
  }
  for (const auto& [reason, ids] : by_reason) {
    parts.push_back(ids.size() == 1 ? fmt::format("the rule {} ({})", ids.front(), reason)
                                    : fmt::format("{} rules ({})", ids.size(), reason));
  }
}

}  // namespace

std::set<std::string> unused_reverse_replies(const RunContext& run_context) {
  std::set<std::string> methods;
  for (const ReverseReply& reply : run_context.options.reverse) {
    if (!run_context.ledger->has(reply.method)) methods.insert(reply.method);
  }
  return methods;
}

std::vector<std::string> untested_parts(const std::vector<RuleResult>& results, const RunContext& run_context) {
  constexpr std::pair<Needs, std::string_view> kOptional[] = {
      {Needs::exercise, "prompts (--exercise)"},
      {Needs::calls, "the plugin's own methods (--calls)"},
      {Needs::calls_or_exercise, "tools (--calls or --exercise)"},
      {Needs::made_up_calls, "wrong arguments (--exercise)"},
      {Needs::idle_time, "what it does when idle (--idle)"}};
  std::vector<std::string> parts;
  for (const auto& [needs, part] : kOptional) {
    if (std::ranges::count(results, needs, [](const RuleResult& result) { return result.verdict.unmet_need; }) > 0)
      parts.emplace_back(part);
  }
  if (std::ranges::any_of(results, [](const RuleResult& result) {
        return result.rule->needs == Needs::calls || result.rule->needs == Needs::calls_or_exercise;
      })) {
    add_tools(parts, *run_context.ledger);
  }
  std::set<std::string> unused;
  for (const std::string& method : unused_reverse_replies(run_context)) unused.insert(wire::quote(method));
  if (!unused.empty())
    parts.push_back(fmt::format("the answers to {} in --reverse (never used)", fmt::join(unused, " ")));
  add_gaps(parts, results);
  if (const std::size_t others = run_context.suite.rules.size() - results.size(); others > 0)
    parts.push_back(fmt::format("{} other rules ({})", others, run_context.options.shards > 1 ? "--shard" : "--only"));
  return parts;
}

}  // namespace plugboard::conformance
