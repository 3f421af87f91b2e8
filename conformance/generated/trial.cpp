#include "plugboard/conformance/generated/trial.hpp"

namespace plugboard::conformance {
namespace {

bool is_only_a_warning(const Suite& suite, std::string_view code) {
  const Rule* const rule = suite.find(code);
  return !rule || rule->level != Level::must;
}

}  // namespace

std::optional<FailedTrial> run_trial(const RunContext& run_context, const std::function<void(Probe&)>& converse) {
  Probe plugin(run_context);
  plugin.keep_whole_transcript();
  std::optional<Verdict> interruption;
  try {
    converse(plugin);
    plugin.check_unbroken();
  } catch (const Interrupted& interrupted) {
    interruption = interrupted.verdict;
    if (interruption->is_gap) throw CannotRun(plugin.redacted(*interruption).message);
  }
  for (const Observation& seen : plugin.normal_findings()) {
    const wire::Finding& finding = seen.finding;
    if (is_only_a_warning(run_context.suite, finding.code)) continue;
    return FailedTrial{plugin.redacted(failure_from(finding, seen.evidence)), std::string(finding.code),
                       plugin.transcript()};
  }
  if (interruption) return FailedTrial{plugin.redacted(std::move(*interruption)), "", plugin.transcript()};
  return std::nullopt;
}

}  // namespace plugboard::conformance
