#pragma once

#include <string>
#include <vector>

#include "plugboard/conformance/cli/arguments.hpp"

// Command lines that probably do not say what their author meant.
namespace plugboard::conformance {

// A notice for each such slip in the command after --. The command is run as it is, since it may be meant so.
std::vector<std::string> slips_in_command(const Arguments& arguments);
// What to do about a word that the command line has no place for. Empty if nothing is known.
std::string advice_on_extra_word(const std::string& word, const std::vector<std::string>& options);

}  // namespace plugboard::conformance
