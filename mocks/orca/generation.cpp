#include "plugboard/mock_orca/generation.hpp"

#include <stdexcept>

#include "plugboard/process/environment.hpp"
#include "plugboard/wire/text.hpp"

namespace plugboard::mock_orca {

bool plays_current_orca() {
  const std::string generation = process::variable("MOCK_ORCA_GENERATION").value_or("older");
  if (generation != "older" && generation != "current")
    throw std::invalid_argument("MOCK_ORCA_GENERATION must be older or current, but is " + wire::quote(generation));
  return generation == "current";
}

}  // namespace plugboard::mock_orca
