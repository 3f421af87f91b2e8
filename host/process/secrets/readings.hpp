#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "plugboard/process/secrets/span.hpp"

// The ways to read a text in which a secret may be disguised. No library decodes text that is only partly encoded, and
// also says where each byte came from.
namespace plugboard::process {

// A text with its %XX, HTML entities and backslash escapes undone, however deeply they nest, and with no white space.
class PlainReading {
 public:
  explicit PlainReading(std::string_view original);

  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] Span in_original(Span part) const { return {places_[part.begin].begin, places_[part.end - 1].end}; }

 private:
  struct Place {
    std::uint32_t begin;
    std::uint32_t end;
  };
  struct Escape;

  void undo(std::string_view marks, Escape (*read_escape)(std::string_view rest));

  std::string text_;
  std::vector<Place> places_;  // For each byte of the text.
};

enum class Radix { hex = 4, base64 = 6 };  // The bits in a character.

// Takes all of a text for hex or base64, in either alphabet. What is not gives bytes that mean nothing.
std::string decode_all(std::string_view text, Radix radix);
// The characters that gave this part of those bytes.
Span in_encoded(Span part, Radix radix);

}  // namespace plugboard::process
