#pragma once

#include <string>

// What a mock needs to misbehave through other processes.
namespace plugboard::process {

// Starts a process that only holds this one's standard streams open for a while, and returns its id.
int start_sleeping_child(unsigned seconds);
// Whether no other child of this process's parent has claimed the name. The claim lasts until this process ends.
bool claim_among_siblings(const std::string& name);

}  // namespace plugboard::process
