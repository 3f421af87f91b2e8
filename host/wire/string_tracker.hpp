#pragma once

#include <cstdint>

#include "plugboard/wire/byte_block.hpp"
#include "plugboard/wire/byte_search.hpp"

namespace plugboard::wire {

// Is given the blocks of JSON text in turn, from a place outside any string, and tells where the strings are.
class StringTracker {
 public:
  // A bit for each quote that opens or closes one.
  [[gnu::always_inline]] std::uint64_t quotes_in(const auto& block) {
    const std::uint64_t starts = escape_starts(block.where(IsBackslash()) & ~first_is_escaped_);
    const std::uint64_t escaped = starts << 1 | first_is_escaped_;
    first_is_escaped_ = starts >> 63;
    return block.where(IsQuote()) & ~escaped;
  }

  // Or in place of that: a bit for each byte of one, but for its closing quote.
  [[gnu::always_inline]] std::uint64_t strings_in(const auto& block) {
    // Each bit becomes the parity of the quotes up to it.
    std::uint64_t inside = quotes_in(block) ^ first_is_inside_;
#pragma GCC unroll 6
    for (int distance = 1; distance < kBlockBytes; distance *= 2) inside ^= inside << distance;
    first_is_inside_ = inside >> 63;
    return inside;
  }

 private:
  std::uint64_t first_is_escaped_ = 0;
  std::uint64_t first_is_inside_ = 0;
};

}  // namespace plugboard::wire
