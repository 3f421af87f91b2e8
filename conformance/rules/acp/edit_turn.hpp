#pragma once

#include <string>

#include "plugboard/conformance/probe.hpp"

// A turn that should make an agent ask for permission to write a file in the scratch folder.
namespace plugboard::conformance::acp {

// For before the conversation opens: an agent that leaves writing to its client then shows what it would write.
void offer_to_write_files(Probe& plugin);
std::string edit_prompt(Probe& plugin);
// After such a turn, in which nothing was allowed: fails if the file was written all the same. `answer` says what the
// agent was told.
Verdict left_file_unwritten(Probe& plugin, const std::string& session, std::string_view answer);

}  // namespace plugboard::conformance::acp
