#pragma once

#include "plugboard/process/windows/win32.hpp"

namespace plugboard::process {

// For a new file or folder: only this user and the system may open it, whatever the folder above it allows.
// Throws std::system_error.
PSECURITY_DESCRIPTOR private_rights();
SECURITY_ATTRIBUTES private_attributes();

}  // namespace plugboard::process
