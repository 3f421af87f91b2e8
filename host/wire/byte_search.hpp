#pragma once

#include <bit>
#include <cstdint>

#if defined(__SSE2__)
#include <emmintrin.h>
#endif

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
inline const char* find_string_special(const char* at, const char* end, unsigned& high_bits) {
#if defined(__SSE2__)
  for (; end - at >= 16; at += 16) {
    const __m128i block = _mm_loadu_si128(reinterpret_cast<const __m128i*>(at));
    const __m128i control = _mm_cmpeq_epi8(_mm_min_epu8(block, _mm_set1_epi8(0x1f)), block);
    const __m128i marks =
        _mm_or_si128(_mm_cmpeq_epi8(block, _mm_set1_epi8('"')), _mm_cmpeq_epi8(block, _mm_set1_epi8('\\')));
    high_bits |= static_cast<unsigned>(_mm_movemask_epi8(block));
    if (const int hits = _mm_movemask_epi8(_mm_or_si128(control, marks))) return at + __builtin_ctz(hits);
  }
#endif
  for (; at != end; ++at) {
    const auto byte = static_cast<unsigned char>(*at);
    if (byte == '"' || byte == '\\' || byte < 0x20) break;
    high_bits |= byte & 0x80U;
  }
  return at;
}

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
inline const char* skip_common_escapes(const char* at, [[maybe_unused]] const char* end,
                                       [[maybe_unused]] unsigned& high_bits) {
#if defined(__SSE2__)
  std::uint64_t first_is_escaped = 0;
  __m128i seen = _mm_setzero_si128();
  for (; end - at >= 64; at += 64) {
    std::uint64_t backslashes = 0;
    std::uint64_t endings = 0;  // Quotes and control characters.
    std::uint64_t common = 0;
#pragma GCC unroll 4
    for (int offset = 0; offset < 64; offset += 16) {
      const __m128i block = _mm_loadu_si128(reinterpret_cast<const __m128i*>(at + offset));
      const auto is = [block](char c) { return _mm_cmpeq_epi8(block, _mm_set1_epi8(c)); };
      const auto bits = [offset](__m128i marks) {
        return static_cast<std::uint64_t>(_mm_movemask_epi8(marks)) << offset;
      };
      backslashes |= bits(is('\\'));
      endings |= bits(is('"') | _mm_cmpeq_epi8(_mm_min_epu8(block, _mm_set1_epi8(0x1f)), block));
      common |= bits(is('"') | is('n') | is('r') | is('t'));
      seen |= block;
    }
    const std::uint64_t starts = escape_starts(backslashes & ~first_is_escaped);
    const std::uint64_t escaped = starts << 1 | first_is_escaped;
    if (const std::uint64_t stops = (endings & ~escaped) | (escaped & ~(common | backslashes))) {
      const int stop = std::countr_zero(stops);
      at += stop;
      first_is_escaped = escaped >> stop & 1;
      break;
    }
    first_is_escaped = starts >> 63;
  }
  high_bits |= static_cast<unsigned>(_mm_movemask_epi8(seen));
  at -= first_is_escaped;
#endif
  return at;
}

// The position after the string that opens at `at`, which the scanner has accepted.
inline const char* skip_string(const char* at, const char* end) {
  unsigned unused = 0;
  for (++at; (at = find_string_special(at, end, unused)) != end;) {
    const char special = *at++;
    if (special == '"') return at;
    if (special != '\\' || at == end) continue;
    if (*at++ != 'u') at = skip_common_escapes(at, end, unused);
  }
  return end;
}

}  // namespace plugboard::wire
