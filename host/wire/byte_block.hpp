#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#if defined(PLUGBOARD_PORTABLE_BYTES)
#elif defined(__SSE2__)
#define PLUGBOARD_SSE2_BYTES
#include <emmintrin.h>
#elif defined(__ARM_NEON) && defined(__AARCH64EL__)
#define PLUGBOARD_NEON_BYTES
#include <arm_neon.h>
#endif

// Looks at text 64 bytes at a time. This is the only file that depends on the processor.
//
// A test is a generic lambda such as `[](auto byte) { return (byte == '"') | (byte < 0x20); }`. It is given a byte or
// a vector of 16, so it must not branch.
namespace plugboard::wire {

inline constexpr std::ptrdiff_t kBlockBytes = 64;

class PortableBlock {
 public:
  explicit PortableBlock(const char* at) { std::memcpy(bytes_.data(), at, bytes_.size()); }

  // A bit for each byte that passes, the lowest for the first.
  template <typename Test>
  [[nodiscard]] std::uint64_t where(Test test) const {
    std::uint64_t marks = 0;
    for (std::size_t i = 0; i < bytes_.size(); ++i) marks |= (test(bytes_[i]) ? std::uint64_t{1} : 0) << i;
    return marks;
  }
  [[nodiscard]] bool is_ascii() const {
    return where([](auto byte) { return byte >= 0x80; }) == 0;
  }

 private:
  std::array<unsigned char, kBlockBytes> bytes_;
};

#if defined(PLUGBOARD_SSE2_BYTES) || defined(PLUGBOARD_NEON_BYTES)

class VectorBlock {
 public:
  explicit VectorBlock(const char* at) : parts_{load(at), load(at + 16), load(at + 32), load(at + 48)} {}

  template <typename Test>
  [[nodiscard]] std::uint64_t where(Test test) const {
    return to_bits(Part(test(parts_[0])), Part(test(parts_[1])), Part(test(parts_[2])), Part(test(parts_[3])));
  }
  [[nodiscard]] bool is_ascii() const { return !has_high_bit(parts_[0] | parts_[1] | parts_[2] | parts_[3]); }

 private:
  using Part [[gnu::vector_size(16)]] = unsigned char;

  static Part load(const char* at) {
    Part part;
    std::memcpy(&part, at, sizeof part);
    return part;
  }

#if defined(PLUGBOARD_SSE2_BYTES)
  static std::uint64_t high_bits(Part part) { return static_cast<unsigned>(_mm_movemask_epi8(__m128i(part))); }
  static bool has_high_bit(Part part) { return high_bits(part) != 0; }
  static std::uint64_t to_bits(Part a, Part b, Part c, Part d) {
    return high_bits(a) | high_bits(b) << 16 | high_bits(c) << 32 | high_bits(d) << 48;
  }
#else
  static bool has_high_bit(Part part) { return vmaxvq_u8(part) >= 0x80; }
  // NEON cannot gather a bit from each byte. So each byte keeps the bit of its place, and neighbours are added up.
  static std::uint64_t to_bits(Part a, Part b, Part c, Part d) {
    constexpr Part kPlaces{1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
    const uint8x16_t fours = vpaddq_u8(vpaddq_u8(a & kPlaces, b & kPlaces), vpaddq_u8(c & kPlaces, d & kPlaces));
    return vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(fours, fours)), 0);
  }
#endif

  Part parts_[4];
};
using ByteBlock = VectorBlock;

#else
using ByteBlock = PortableBlock;
#endif

// The block that starts at `at`. Past `end` it has digits, which no search looks for.
[[gnu::always_inline]] inline ByteBlock block_at(const char* at, const char* end) {
  if (end - at >= kBlockBytes) [[likely]]
    return ByteBlock(at);
  std::array<char, kBlockBytes> padded;
  padded.fill('0');
  std::memcpy(padded.data(), at, static_cast<std::size_t>(end - at));
  return ByteBlock(padded.data());
}

// The block of a text that starts at `start`, with no marks past the text's end. The last is loaded from an earlier
// place where it can be, which is quicker than padding.
class BlockOfText {
 public:
  [[gnu::always_inline]] BlockOfText(std::string_view text, std::size_t start)
      : overlap_(text.size() >= kBlockBytes && text.size() - start < kBlockBytes ? start + kBlockBytes - text.size()
                                                                                 : 0),
        block_(block_at(text.data() + start - overlap_, text.data() + text.size())) {}

  template <typename Test>
  [[nodiscard]] std::uint64_t where(Test test) const {
    return block_.where(test) >> overlap_;
  }

 private:
  std::size_t overlap_;
  ByteBlock block_;
};

// Copies a run of a text that ends at `end`. It may write as much more as the text has left: most runs are short, and
// to copy a fixed size needs neither a call nor a branch on the length.
[[gnu::always_inline]] inline char* copy_run(const char* from, const char* to, const char* end, char* out) {
  if (to - from <= kBlockBytes && end - from >= kBlockBytes) [[likely]] {
    std::memcpy(out, from, kBlockBytes);
  } else {
    std::memcpy(out, from, static_cast<std::size_t>(to - from));
  }
  return out + (to - from);
}

// Finds one byte after another that passes `Test`. It keeps the marks of a block, so a near one costs only a shift.
template <typename Test>
class ByteFinder {
 public:
  ByteFinder(const char* begin, const char* end) : begin_(begin), end_(end) { look_at(begin); }

  // The first from `at`, or the end. `at` must not go backwards.
  [[gnu::always_inline]] const char* next(const char* at) {
    if (const std::ptrdiff_t offset = at - block_; offset < kBlockBytes) [[likely]] {
      if (const std::uint64_t later = marks_ >> offset) [[likely]]
        return at + static_cast<unsigned>(std::countr_zero(later));
    }
    return next_in_later_block(at);
  }
  // Of the blocks that it has looked at.
  [[nodiscard]] bool is_all_ascii() const { return is_all_ascii_; }

 private:
  [[gnu::noinline]] const char* next_in_later_block(const char* at) {
    for (;;) {
      if (at - block_ < kBlockBytes) {
        if (end_ - block_ <= kBlockBytes) return end_;
        at = block_ + kBlockBytes;
      }
      if (at == end_) return end_;
      look_at(at);
      if (const std::uint64_t later = marks_ >> (at - block_)) return at + std::countr_zero(later);
    }
  }

  [[gnu::always_inline]] void look_at(const char* at) {
    // The last block starts early where it can, which spares the padding.
    block_ = end_ - at < kBlockBytes && end_ - begin_ >= kBlockBytes ? end_ - kBlockBytes : at;
    const ByteBlock block = block_at(block_, end_);
    marks_ = block.where(Test());
    is_all_ascii_ &= block.is_ascii();
  }

  const char* begin_;
  const char* end_;
  const char* block_ = nullptr;
  std::uint64_t marks_ = 0;
  bool is_all_ascii_ = true;
};

struct IsQuote {
  auto operator()(auto byte) const { return byte == '"'; }
};
struct IsBackslash {
  auto operator()(auto byte) const { return byte == '\\'; }
};
// A square bracket differs from its brace in one bit.
struct IsBracket {
  auto operator()(auto byte) const { return ((byte | 0x20) == '{') | ((byte | 0x20) == '}'); }
};
constexpr bool is_opening(char bracket) { return (bracket | 0x20) == '{'; }
// What a JSON string cannot hold as it is.
struct IsSpecialInString {
  auto operator()(auto byte) const { return (byte == '"') | (byte == '\\') | (byte < 0x20); }
};

}  // namespace plugboard::wire
