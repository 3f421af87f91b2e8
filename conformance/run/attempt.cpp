#include "plugboard/conformance/run/attempt.hpp"

#include "plugboard/conformance/probe.hpp"
#include "plugboard/conformance/rules/client/client_probe.hpp"
#include "plugboard/conformance/rules/host/host_probe.hpp"
#include "plugboard/conformance/rules/mcp_client/client_probe.hpp"

namespace plugboard::conformance {
namespace {

Attempt converse(Subject& subject, const std::function<Verdict()>& check) {
  const auto started = Clock::now();
  Attempt made;
  try {
    made.verdict = check();
  } catch (const Interrupted& interrupted) {
    made = {interrupted.verdict, interrupted.finding ? interrupted.finding->code : "", subject.is_opening()};
  }
  for (const Observation& seen : subject.provoked_findings()) {
    const wire::Finding& finding = seen.finding;
    const Rule* const watcher = subject.run_context().suite.find(finding.code);
    if (made.verdict.status != Status::pass || !watcher || watcher->level != Level::must) continue;
    made = {.verdict = failure_from(finding, seen.evidence), .finding_code = finding.code, .passed_otherwise = true};
    made.verdict.has_workaround = true;
  }
  made.was_provoked = subject.is_provoked();
  made.transcript = subject.transcript();
  made.verdict = subject.redacted(made.verdict);
  for (const Observation& seen : subject.normal_findings()) made.normal_findings.push_back(subject.redacted(seen));
  made.time = Clock::now() - started;
  return made;
}

template <typename Kind>
Attempt converse(const RunContext& run_context, Verdict (*check)(Kind&)) {
  Kind subject(run_context);
  return converse(subject, [&] { return check(subject); });
}

Attempt converse(const RunContext& /*run_context*/, std::monostate /*no_check*/) { return {}; }

}  // namespace

Attempt attempt(const Rule& rule, const RunContext& run_context) {
  RunContext for_rule = run_context;
  for_rule.rule = rule.id;
  return std::visit([&](auto check) { return converse(for_rule, check); }, rule.check);
}

}  // namespace plugboard::conformance
