#pragma once

#include <optional>

#include "plugboard/process/descriptor.hpp"

namespace plugboard::process {

// An end for a child is the plain, blocking kind that programs expect. Each of ours is overlapped.
enum class ChildsEnd { none, reading, writing };

// No end is inheritable. On failure, GetLastError says why.
std::optional<Pipe> make_named_pipe(ChildsEnd childs_end);

}  // namespace plugboard::process
