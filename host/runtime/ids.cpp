#include "plugboard/runtime/ids.hpp"

#include "plugboard/process/random_id.hpp"

namespace plugboard::runtime {

std::string new_id() { return process::random_id(); }

}  // namespace plugboard::runtime
