#pragma once

namespace plugboard::wire {

// Whether a byte of UTF-8 belongs to a character that an earlier byte has begun.
constexpr bool continues_character(char byte) { return (byte & 0xc0) == 0x80; }

}  // namespace plugboard::wire
