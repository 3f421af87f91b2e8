#pragma once

namespace plugboard::mock_orca {

// Whether the mock plays today's Orca, as MOCK_ORCA_GENERATION says. Throws std::invalid_argument.
bool plays_current_orca();

}  // namespace plugboard::mock_orca
