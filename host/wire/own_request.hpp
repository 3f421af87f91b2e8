#pragma once

#include <cstddef>
#include <string_view>

#include "plugboard/wire/envelope.hpp"

namespace plugboard::wire {

// Slices what `encode_request` has made of a plain id, by the sizes of its parts. It looks at none of them.
Envelope slice_own_request(std::string_view payload, std::size_t id_bytes, std::size_t params_bytes);

}  // namespace plugboard::wire
