#pragma once

#include <bit>
#include <cstdint>

namespace plugboard::wire {

constexpr bool is_json_space(char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; }
constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_hex_digit(char c) { return is_digit(c) || ((c | 0x20) >= 'a' && (c | 0x20) <= 'f'); }

inline const char* skip_space(const char* at, const char* end) {
  while (at != end && static_cast<unsigned char>(*at) <= ' ' && is_json_space(*at)) ++at;
  return at;
}

// The first quote, backslash or control character from `at`, or `end`. `high_bits` becomes non-zero if a byte
// before it is not ASCII, and may do so for a byte shortly after it.
const char* find_string_special(const char* at, const char* end, unsigned& high_bits);

// Of 64 bytes, one bit each, the backslashes that start an escape: the first, third and so on of every run.
constexpr std::uint64_t escape_starts(std::uint64_t backslashes) {
  constexpr std::uint64_t kEvenBits = 0x5555555555555555;
  const std::uint64_t run_starts = backslashes & ~(backslashes << 1);
  // Adding a run's first bit carries through all of it, and so clears it.
  const std::uint64_t runs_from_odd_bits = backslashes & (backslashes + (run_starts & kEvenBits));
  return backslashes & (runs_from_odd_bits ^ kEvenBits);
}

// Skips text of a string that needs no closer look, with the escapes \" \\ \n \r and \t in it. It may stop early, but
// never inside an escape, where `at` must not be either. A search that stops at each escape mispredicts a branch there.
const char* skip_common_escapes(const char* at, const char* end, unsigned& high_bits);

// The position after the string that opens at `at`, which the scanner has accepted.
const char* skip_string(const char* at, const char* end);

}  // namespace plugboard::wire
