#pragma once

#include "plugboard/conformance/run/runner.hpp"
#include "plugboard/conformance/subject.hpp"

// For dialects that have revisions. All of these throw CannotRun.
namespace plugboard::conformance {

// The suite in the revision that the options name, or else in the one that the plugin prefers. A suite without
// revisions stays as it is.
Suite suite_in_chosen_revision(const RunContext& run_context);

// Checks that revision in full. Unless the options choose rules or a revision, it then checks what differs in each
// other one that the plugin speaks.
Report check_revisions(const RunContext& run_context, const ProgressHandler& on_progress);

}  // namespace plugboard::conformance
