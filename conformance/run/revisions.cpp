#include "plugboard/conformance/run/revisions.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "plugboard/conformance/run/selection.hpp"

namespace plugboard::conformance {
namespace {

using RevisionList = std::vector<std::string_view>;

// The one to check in full comes first.
RevisionList revisions_to_check(const RunContext& run_context, bool wants_others) {
  const RevisionTraits& traits = run_context.suite.revisions;
  const std::string& named = run_context.options.revision;
  const auto known = std::ranges::find(traits.known, named);
  if (!named.empty() && known == traits.known.end()) {
    throw CannotRun(fmt::format("{} has no revision {}; it has {}", run_context.suite.name, wire::quote(named),
                                fmt::join(traits.known, ", ")));
  }
  const RevisionList spoken = run_context.target.manifest_problem
                                  ? RevisionList()
                                  : traits.find_spoken(run_context, wants_others || !named.empty());
  if (named.empty()) return spoken.empty() ? RevisionList{traits.usual} : spoken;
  if (!spoken.empty() && std::ranges::count(spoken, named) == 0) {
    throw CannotRun(fmt::format("--revision says {}, but {} speaks only {}", named, run_context.target.manifest.id,
                                fmt::join(spoken, ", ")));
  }
  return {*known};
}

// Leaves out the conversations that the revisions checked so far have had, and that would go the same way.
void keep_what_differs(Suite& suite, const RevisionList& checked) {
  std::set<std::string_view> kept;
  for (const Rule& rule : suite.rules) {
    const bool is_new =
        std::ranges::none_of(checked, [&](std::string_view other) { return rule.revisions.has(other); });
    if (rule.only_watches() || !suite.applies(rule) || !(is_new || rule.in_each_revision)) continue;
    for (const Rule* each = &rule; each; each = suite.find(each->after)) kept.insert(each->id);
  }
  std::erase_if(suite.rules, [&](const Rule& rule) { return !rule.only_watches() && !kept.contains(rule.id); });
}

// One quick call of each tool shows what its results are like in another revision.
CheckOptions options_for_others(const RunContext& first) {
  CheckOptions options = first.options;
  options.exercise = false;
  options.calls.emplace();
  for (const auto& [name, tool] : first.ledger->tools()) {
    if (tool.has_quick_good_call()) options.calls->push_back({name, tool.good_call->params});
  }
  return options;
}

void add_failures(std::set<std::string_view>& ids, const Report& report) {
  for (const RuleResult& result : report.results) {
    if (result.verdict.status == Status::fail) ids.insert(result.rule->id);
  }
}

Report run_copy(Suite copy, const RunContext& run_context, const CheckOptions& options, std::shared_ptr<Ledger> ledger,
                const ProgressHandler& on_progress) {
  const auto suite = std::make_shared<const Suite>(std::move(copy));
  Report report =
      run_suite({run_context.target, *suite, options, run_context.guardian, std::move(ledger)}, on_progress);
  report.own_suite = suite;
  return report;
}

}  // namespace

Suite suite_in_chosen_revision(const RunContext& run_context) {
  if (run_context.suite.revisions.known.empty()) return run_context.suite;
  return run_context.suite.in_revision(revisions_to_check(run_context, /*wants_others=*/false).front());
}

Report check_revisions(const RunContext& run_context, const ProgressHandler& on_progress) {
  const CheckOptions& options = run_context.options;
  std::ignore = Selection(run_context.suite, options);  // A mistake in the options is told before anything starts.
  const bool wants_others = options.revision.empty() && options.only.empty() && options.shard == 0;
  const RevisionList all = revisions_to_check(run_context, wants_others);
  Report report =
      run_copy(run_context.suite.in_revision(all.front()), run_context, options, run_context.ledger, on_progress);
  if (!wants_others) return report;

  std::set<std::string_view> failed;
  add_failures(failed, report);
  CheckOptions for_others = options_for_others(run_context);
  for_others.shards = 1;
  for (auto revision = all.begin() + 1; revision < all.end(); ++revision) {
    Suite suite = run_context.suite.in_revision(*revision);
    keep_what_differs(suite, {all.begin(), revision});
    try {
      Report other = run_copy(std::move(suite), run_context, for_others, std::make_shared<Ledger>(), on_progress);
      std::erase_if(other.results, [&](const RuleResult& result) {
        return result.verdict.status != Status::fail || failed.contains(result.rule->id);
      });
      add_failures(failed, other);
      other.untested.clear();
      report.other_revisions.push_back(std::move(other));
    } catch (const CannotRun& reason) {
      report.untested.push_back(fmt::format("the revision {} ({})", *revision, wire::printable(reason.what(), 200)));
    }
  }
  return report;
}

}  // namespace plugboard::conformance
