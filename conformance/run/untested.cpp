#include "plugboard/conformance/run/untested.hpp"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "plugboard/conformance/run/judge.hpp"

namespace plugboard::conformance {
namespace {

void add_tools(std::vector<std::string>& parts, const Ledger& ledger) {
  std::vector<std::string> uncalled;
  for (const auto& [name, tool] : ledger.tools()) {
    if (tool.good_call) continue;
    if (tool.trouble.empty()) {
      uncalled.push_back(wire::quote(name));
    } else {
      parts.push_back(fmt::format("the tool {} (never {}: {})", wire::quote(name),
                                  tool.calls == 0 ? "called" : "succeeded", wire::printable(tool.trouble, 120)));
    }
  }
  if (!uncalled.empty()) {
    parts.push_back(
        fmt::format("the {} {} (never called)", uncalled.size() == 1 ? "tool" : "tools", fmt::join(uncalled, " ")));
  }
}

}  // namespace

std::vector<std::string> untested_parts(const std::vector<RuleResult>& results, const Bench& bench) {
  constexpr std::pair<Needs, std::string_view> kOptional[] = {
      {Needs::exercise, "prompts (--exercise)"},
      {Needs::calls, "the plugin's own methods (--calls)"},
      {Needs::calls_or_exercise, "tools (--calls or --exercise)"},
      {Needs::made_up_calls, "wrong arguments (--exercise)"},
      {Needs::idle_time, "what it does when idle (--idle)"}};
  std::vector<std::string> parts;
  for (const auto& [needs, part] : kOptional) {
    const auto reason = reason_to_skip(needs, bench);
    if (std::ranges::any_of(results, [&](const RuleResult& result) { return result.verdict.message == reason; }))
      parts.emplace_back(part);
  }
  if (std::ranges::any_of(results, [](const RuleResult& result) {
        return result.rule->needs == Needs::calls || result.rule->needs == Needs::calls_or_exercise;
      })) {
    add_tools(parts, *bench.ledger);
  }

  std::map<std::string, int> gaps;
  for (const RuleResult& result : results) {
    if (result.verdict.is_gap) ++gaps[wire::printable(result.verdict.message, 200)];
  }
  for (const auto& [reason, count] : gaps)
    parts.push_back(fmt::format("{} {} ({})", count, count == 1 ? "rule" : "rules", reason));
  if (const std::size_t others = bench.suite.rules.size() - results.size(); others > 0)
    parts.push_back(fmt::format("{} other rules ({})", others, bench.options.shards > 1 ? "--shard" : "--only"));
  return parts;
}

}  // namespace plugboard::conformance
