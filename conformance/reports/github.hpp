#pragma once

#include <string>
#include <string_view>

#include "plugboard/conformance/run/report.hpp"

// What the checker adds under GitHub Actions.
namespace plugboard::conformance {

bool is_under_github_actions();

// Workflow commands: an error for each thing that fails the run, and a warning for each that does not.
std::string github_annotations(const Report& report);
std::string github_error(std::string_view title, std::string_view message);
// For the file that GITHUB_STEP_SUMMARY names.
std::string github_summary(const Report& report);

// `text`, changed just enough that the runner takes none of it for a command.
std::string without_workflow_commands(std::string_view text);

}  // namespace plugboard::conformance
