#include "plugboard/conformance/run/selection.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "plugboard/process/glob.hpp"

namespace plugboard::conformance {
namespace {

bool matches(const std::string& glob, const Rule& rule) { return process::matches_glob(glob, std::string(rule.id)); }

}  // namespace

Selection::Selection(const Suite& suite, const CheckOptions& options) : suite_(suite), options_(options) {
  for (const std::string& glob : options.only) {
    if (std::ranges::any_of(suite.rules, [&](const Rule& rule) { return matches(glob, rule); })) continue;
    throw CannotRun(fmt::format("--only {} matches no rule; `plugboard-check rules --dialect {}` lists them",
                                wire::quote(glob), suite.name));
  }
}

bool Selection::is_named(const Rule& rule) const {
  return options_.only.empty() ||
         std::ranges::any_of(options_.only, [&](const std::string& glob) { return matches(glob, rule); });
}

bool Selection::is_in_shard(const Rule& rule) const {
  return static_cast<std::size_t>(&rule - suite_.rules.data()) % options_.shards == options_.shard;
}

std::set<const Rule*> Selection::conversations() const {
  // A watching rule must see the same traffic as in a whole run.
  const bool needs_all =
      std::ranges::any_of(suite_.rules, [&](const Rule& rule) { return rule.only_watches() && is_named(rule); });
  std::set<const Rule*> needed;
  for (const Rule& rule : suite_.rules) {
    if (is_in_shard(rule) && (needs_all || is_named(rule))) add_with_prerequisites(&rule, needed);
  }
  return needed;
}

void Selection::add_with_prerequisites(const Rule* rule, std::set<const Rule*>& needed) const {
  if (!rule || (!rule->only_watches() && !needed.insert(rule).second)) return;
  add_with_prerequisites(suite_.find(rule->after), needed);
  for (const std::string_view id : rule->informed_by) add_with_prerequisites(suite_.find(id), needed);
}

bool Selection::comes_before(const Rule& earlier, const Rule& rule) const {
  const Rule* const previous = suite_.find(rule.after);
  return previous && (previous == &earlier || comes_before(earlier, *previous));
}

}  // namespace plugboard::conformance
