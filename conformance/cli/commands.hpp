#pragma once

#include <stdexcept>
#include <string>

#include "plugboard/conformance/cli/arguments.hpp"
#include "plugboard/conformance/cli/console.hpp"

namespace plugboard::conformance {

inline constexpr int kNotConformant = 1;
inline constexpr int kCouldNotRun = 2;

// `subject` stands before each line.
ProgressHandler progress_on(Console& console, const Arguments& arguments, const std::string& subject = "");

// These return the exit status, and throw std::runtime_error if they cannot run.
int check_plugin(Arguments arguments, Console& console);
// Checks again after each change, until it is interrupted.
int watch_plugin(const Arguments& arguments, Console& console);
// `suite` is "host" or "client".
int check_other_side(const std::string& suite, const Arguments& arguments, Console& console);
int run_fuzz(Arguments arguments, Console& console);
int run_replay(Arguments arguments, Console& console);
int list_rules(const Arguments& arguments, Console& console);
int explain(const Arguments& arguments, Console& console);

// Says why, and gives the exit status.
int could_not_run(const std::runtime_error& reason, Console& console);

}  // namespace plugboard::conformance
