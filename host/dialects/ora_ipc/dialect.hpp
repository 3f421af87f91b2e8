#pragma once

#include "plugboard/dialects/dialect.hpp"

namespace plugboard::dialects::ora_ipc {

const Dialect& dialect();

// Nothing for a package.json without an `ora` member.
std::optional<Manifest> read_package_json(const std::filesystem::path& file);

}  // namespace plugboard::dialects::ora_ipc
