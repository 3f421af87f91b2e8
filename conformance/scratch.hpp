#pragma once

#include <filesystem>

// The temporary folders of conversations. Any thread may use these.
namespace plugboard::conformance {

// Throws CannotRun.
std::filesystem::path make_scratch_folder();
// Also kills the mocks whose scripts are in it, since a host under test may have put them in groups of their own.
void remove_scratch_folder(const std::filesystem::path& folder);
// For a process that is about to die: from then on, the other two functions never return.
void remove_all_scratch_folders();

}  // namespace plugboard::conformance
