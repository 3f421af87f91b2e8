#pragma once

#include <functional>
#include <string>
#include <vector>

#include "plugboard/conformance/cli/arguments.hpp"
#include "plugboard/conformance/cli/console.hpp"
#include "plugboard/conformance/reports/survey.hpp"

// Where the result of a run goes. These throw CannotRun.
namespace plugboard::conformance {

// Those that the options name. "-" is stdout.
std::vector<std::string> output_files(const Arguments& arguments);
void refuse_shared_output_files(const Arguments& arguments);

// To the terminal, to each file that the options name, and to GitHub Actions.
void publish(const Report& report, const std::string& new_baseline, const Arguments& arguments, Console& console);
// For the servers of a file: each report as it is ready, which goes to no file, and at the end all together.
void publish_one_of_several(const Report& report, const Arguments& arguments, Console& console);
void publish(const Survey& survey, const Arguments& arguments, Console& console);

void write_output(const std::string& file, const std::string& text);
// One that fails does not cost the others.
void write_each(const std::vector<std::function<void()>>& writes);

// The command line, with no secret in it, and without what selects rules or writes files.
std::vector<std::string> repeatable_command(const Arguments& arguments);
std::vector<std::string> without_secrets(std::vector<std::string> words);

}  // namespace plugboard::conformance
