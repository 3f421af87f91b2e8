#pragma once

#if defined(__SSE2__)
#include <emmintrin.h>
#endif

namespace plugboard::wire {

constexpr bool is_json_space(char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; }
constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }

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

// The position after the string that opens at `at`, which the scanner has accepted.
inline const char* skip_string(const char* at, const char* end) {
  unsigned unused = 0;
  for (++at; (at = find_string_special(at, end, unused)) != end; ++at) {
    if (*at == '"') return at + 1;
    if (*at == '\\' && at + 1 != end) ++at;
  }
  return end;
}

}  // namespace plugboard::wire
