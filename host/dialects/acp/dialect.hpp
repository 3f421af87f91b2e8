#pragma once

#include "plugboard/dialects/dialect.hpp"

namespace plugboard::dialects::acp {

// An agent run directly, with no tunnel.
const Dialect& dialect();

}  // namespace plugboard::dialects::acp
