#include "plugboard/wire/version.hpp"

namespace plugboard {

std::string_view version() { return PLUGBOARD_VERSION; }

}  // namespace plugboard
