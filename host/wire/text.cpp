#include "plugboard/wire/text.hpp"

#include <algorithm>
#include <bit>
#include <vector>

#include <fmt/format.h>
#include <simdjson.h>

#include "plugboard/wire/utf8.hpp"

namespace plugboard::wire {
namespace {

// The length of the character that starts `bytes`, or 0 if none does.
std::size_t character_length(std::string_view bytes) {
  const auto length = static_cast<std::size_t>(std::countl_one(static_cast<unsigned char>(bytes.front())));
  if (length == 0) return 1;
  return length <= bytes.size() && simdjson::validate_utf8(bytes.data(), length) ? length : 0;
}

bool is_control(std::string_view character) {
  const auto lead = static_cast<unsigned char>(character.front());
  return lead < 0x20 || lead == 0x7f || (lead == 0xc2 && static_cast<unsigned char>(character[1]) < 0xa0);
}

std::string escape_controls(std::string_view bytes, std::size_t max_bytes, std::string_view kept) {
  const auto is_plain = [](char byte) { return byte >= ' ' && byte <= '~'; };
  if (bytes.size() <= max_bytes && std::ranges::all_of(bytes, is_plain)) return std::string(bytes);
  std::string out;
  for (std::size_t at = 0; at < bytes.size();) {
    if (at >= max_bytes) return out + "...";
    const std::size_t length = character_length(bytes.substr(at));
    const std::string_view character = bytes.substr(at, std::max<std::size_t>(length, 1));
    at += character.size();
    if ((length != 0 && !is_control(character)) || kept.find(character) != std::string_view::npos) {
      out += character;
    } else if (const auto named = std::string_view("\n\r\t").find(character); named != std::string_view::npos) {
      out += {'\\', "nrt"[named]};
    } else {
      for (const char byte : character) out += fmt::format("\\x{:02x}", static_cast<unsigned char>(byte));
    }
  }
  return out;
}

}  // namespace

std::optional<std::size_t> find_invalid_utf8(std::string_view bytes) {
  if (simdjson::validate_utf8(bytes.data(), bytes.size())) return std::nullopt;
  std::size_t at = 0;
  while (const std::size_t length = character_length(bytes.substr(at))) at += length;
  return at;
}

std::string printable(std::string_view bytes, std::size_t max_bytes) { return escape_controls(bytes, max_bytes, ""); }

std::string printable_but(std::string_view bytes, std::string_view kept) {
  return escape_controls(bytes, std::string_view::npos, kept);
}

std::string quote(std::string_view bytes, std::size_t max_bytes) { return '"' + printable(bytes, max_bytes) + '"'; }

std::size_t count_characters(std::string_view text) {
  return static_cast<std::size_t>(std::ranges::count_if(text, [](char byte) { return !continues_character(byte); }));
}

TextPosition position_of(std::string_view text, std::size_t offset) {
  TextPosition position;
  for (const char byte : text.substr(0, offset)) {
    if (byte == '\n') {
      position = {position.line + 1, 1};
    } else if (!continues_character(byte)) {
      ++position.column;
    }
  }
  return position;
}

}  // namespace plugboard::wire
