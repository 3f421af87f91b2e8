#pragma once

#include "plugboard/transcript/transcript.hpp"

namespace plugboard::mocks {

// Plays the plugin of a transcript on stdio, under the ids of the host that is now there. Returns the exit status:
// the recorded one, or kExpectationFailed if the host asked for something that was not recorded.
int replay(const transcript::Transcript& recorded);

}  // namespace plugboard::mocks
