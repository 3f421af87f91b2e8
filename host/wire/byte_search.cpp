#include "plugboard/wire/byte_search.hpp"

#include <algorithm>

#include "plugboard/wire/byte_block.hpp"
#include "plugboard/wire/string_tracker.hpp"

namespace plugboard::wire {
namespace {

[[gnu::noinline]] const char* skip_rest_of_string(const char* at, const char* end) {
  for (StringTracker tracker;; at += kBlockBytes) {
    if (const std::uint64_t quotes = tracker.quotes_in(block_at(at, end))) return at + std::countr_zero(quotes) + 1;
    if (end - at <= kBlockBytes) return end;
  }
}

}  // namespace

const char* find_string_special(const char* at, const char* end, unsigned& high_bits) {
  constexpr std::ptrdiff_t kFewestWorthABlock = 10;
  for (; end - at >= kFewestWorthABlock; at += std::min(end - at, kBlockBytes)) {
    const ByteBlock block = block_at(at, end);
    if (!block.is_ascii()) high_bits |= 0x80U;
    if (const std::uint64_t marks = block.where(IsSpecialInString())) return at + std::countr_zero(marks);
  }
  for (; at != end && !IsSpecialInString()(static_cast<unsigned char>(*at)); ++at) high_bits |= *at & 0x80U;
  return at;
}

const char* skip_common_escapes(const char* at, const char* end, unsigned& high_bits) {
  std::uint64_t first_is_escaped = 0;
  bool is_ascii = true;
  for (; end - at >= kBlockBytes; at += kBlockBytes) {
    const ByteBlock block(at);
    const std::uint64_t backslashes = block.where(IsBackslash());
    const std::uint64_t endings = block.where([](auto byte) { return (byte == '"') | (byte < 0x20); });
    const std::uint64_t common =
        block.where([](auto byte) { return (byte == '"') | (byte == 'n') | (byte == 'r') | (byte == 't'); });
    is_ascii &= block.is_ascii();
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
  if (!is_ascii) high_bits |= 0x80U;
  return at - first_is_escaped;
}

const char* skip_string(const char* at, const char* end) {
  // Most are keys, which end before a block would have been looked at.
  constexpr int kShortBytes = 12;
  ++at;
  for (int looked = 0; looked < kShortBytes && at != end && *at != '\\'; ++looked) {
    if (*at++ == '"') return at;
  }
  return skip_rest_of_string(at, end);
}

}  // namespace plugboard::wire
