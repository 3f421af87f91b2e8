#pragma once

// For a new process, which must not keep what its parent had open. Both are safe after fork and vfork.
namespace plugboard::process {

void close_descriptors_from(int first);
void close_on_exec_from(int first);

}  // namespace plugboard::process
