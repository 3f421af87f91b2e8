#pragma once

#include <string_view>

#include "plugboard/process/secrets/span.hpp"

// Parts of a secret, which only its own text can tell.
namespace plugboard::process {

// Its start before "...", and its pieces on lines that follow each other, whatever stands in front of each.
void find_pieces(std::string_view text, std::string_view secret, Spans& found);
// Those that run on to the end of the text, or of its last line. Empty if there are none.
Spans find_unfinished(std::string_view text, std::string_view secret);
// How much of its end the text starts with.
std::size_t size_of_end_at_start(std::string_view text, std::string_view secret);

}  // namespace plugboard::process
