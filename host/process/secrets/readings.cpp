#include "plugboard/process/secrets/readings.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>

#include <boost/locale/utf.hpp>

namespace plugboard::process {

struct PlainReading::Escape {
  std::size_t size;
  std::string meaning;

  static Escape of_web(std::string_view rest);
  static Escape of_backslash(std::string_view rest);
  static Escape of_latin1(std::string_view rest);
};

namespace {

// Of exactly `digits` digits at the start.
std::optional<char32_t> number_at(std::string_view text, std::size_t digits, int base = 16) {
  if (text.size() < digits || digits == 0) return std::nullopt;
  std::uint32_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + digits, number, base);
  return error == std::errc() && end == text.data() + digits ? std::optional<char32_t>(number) : std::nullopt;
}

std::string in_utf8(char32_t code_point) {
  std::string bytes;
  boost::locale::utf::utf_traits<char>::encode(code_point, std::back_inserter(bytes));
  return bytes;
}

std::size_t count_backslashes(std::string_view text) { return std::min(text.find_first_not_of('\\'), text.size()); }

// In the backslash escape with this letter.
std::size_t hex_digits_after(char letter) {
  switch (letter) {
    case 'x': return 2;
    case 'u': return 4;
    case 'U': return 8;
    default: return 0;
  }
}

constexpr std::array<std::uint8_t, 256> values_of(std::string_view alphabet, std::string_view other_alphabet) {
  std::array<std::uint8_t, 256> values{};
  for (std::size_t value = 0; value < alphabet.size(); ++value) {
    values[static_cast<unsigned char>(alphabet[value])] = static_cast<std::uint8_t>(value);
    values[static_cast<unsigned char>(other_alphabet[value])] = static_cast<std::uint8_t>(value);
  }
  return values;
}

constexpr auto kHexValues = values_of("0123456789abcdef", "0123456789ABCDEF");
constexpr auto kBase64Values = values_of("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/",
                                         "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_");

}  // namespace

PlainReading::Escape PlainReading::Escape::of_web(std::string_view rest) {
  const std::string_view own_escape = rest.front() == '%' ? "25" : "amp;";
  std::size_t at = 1;
  while (rest.substr(at).starts_with(own_escape)) at += own_escape.size();
  const std::string_view code = rest.substr(at, 10);
  if (rest.front() == '%') {
    const auto byte = number_at(code, 2);
    return byte ? Escape{at + 2, {static_cast<char>(*byte)}} : Escape{at, "%"};
  }
  constexpr std::pair<std::string_view, char> kEntities[] = {
      {"lt;", '<'}, {"gt;", '>'}, {"quot;", '"'}, {"apos;", '\''}};
  for (const auto& [name, character] : kEntities) {
    if (code.starts_with(name)) return {at + name.size(), {character}};
  }
  const std::size_t end = code.find(';');
  if (!code.starts_with('#') || end == std::string_view::npos) return {at, "&"};
  const auto number = code[1] == 'x' ? number_at(code.substr(2), end - 2) : number_at(code.substr(1), end - 1, 10);
  return number ? Escape{at + end + 1, in_utf8(*number)} : Escape{at, "&"};
}

PlainReading::Escape PlainReading::Escape::of_backslash(std::string_view rest) {
  const std::size_t backslashes = count_backslashes(rest);
  if (backslashes == rest.size()) return {backslashes, ""};
  const char letter = rest[backslashes];
  const std::size_t at = backslashes + 1;
  if (letter == 'n' || letter == 'r' || letter == 't') return {at, ""};
  const std::size_t digits = hex_digits_after(letter);
  const auto number = number_at(rest.substr(at), digits);
  if (!number) return {backslashes, ""};
  if (letter == 'x') return {at + digits, {static_cast<char>(*number)}};

  const std::string_view next = rest.substr(at + digits);
  const std::size_t next_letter = count_backslashes(next);
  const bool is_high_surrogate = *number >= 0xd800 && *number < 0xdc00;
  if (is_high_surrogate && next_letter > 0 && next.substr(next_letter).starts_with('u')) {
    if (const auto low = number_at(next.substr(next_letter + 1), 4))
      return {at + digits + next_letter + 5, in_utf8(0x10000 + ((*number & 0x3ff) << 10) + (*low & 0x3ff))};
  }
  return {at + digits, in_utf8(*number)};
}

// Python writes "ä" as \xe4, so its UTF-8 must read the same.
PlainReading::Escape PlainReading::Escape::of_latin1(std::string_view rest) {
  if (rest.size() < 2 || (rest[1] & 0xc0) != 0x80) return {1, {rest[0]}};
  return {2, {static_cast<char>((rest[0] & 0x03) << 6 | (rest[1] & 0x3f))}};
}

PlainReading::PlainReading(std::string_view original) : text_(original), places_(original.size()) {
  for (std::uint32_t at = 0; at < places_.size(); ++at) places_[at] = {at, at + 1};
  undo("\\", Escape::of_backslash);
  // Twice, for an entity whose "&" is itself escaped.
  undo("%&", Escape::of_web);
  undo("%&", Escape::of_web);
  undo("\\", Escape::of_backslash);
  undo("\xc2\xc3", Escape::of_latin1);
  undo(kWhiteSpace, [](std::string_view /*rest*/) { return Escape{1, ""}; });
}

// In place, since no meaning is longer than its escape.
void PlainReading::undo(std::string_view marks, Escape (*read_escape)(std::string_view rest)) {
  const auto is_in_text = [this](char mark) { return text_.find(mark) != std::string::npos; };
  if (std::ranges::none_of(marks, is_in_text)) return;
  std::array<bool, 256> is_mark{};
  for (const char mark : marks) is_mark[static_cast<unsigned char>(mark)] = true;
  std::size_t kept = 0;
  for (std::size_t at = 0; at < text_.size();) {
    if (!is_mark[static_cast<unsigned char>(text_[at])]) {
      text_[kept] = text_[at];
      places_[kept++] = places_[at++];
      continue;
    }
    const Escape escape = read_escape(std::string_view(text_).substr(at));
    const Place place{places_[at].begin, places_[at + escape.size - 1].end};
    for (const char byte : escape.meaning) {
      text_[kept] = byte;
      places_[kept++] = place;
    }
    at += escape.size;
  }
  text_.resize(kept);
  places_.resize(kept);
}

std::string decode_all(std::string_view text, Radix radix) {
  const auto& values = radix == Radix::hex ? kHexValues : kBase64Values;
  const auto width = static_cast<unsigned>(radix);
  std::string bytes(text.size() * width / 8, '\0');
  char* next = bytes.data();
  unsigned bits = 0;
  unsigned count = 0;
  for (const char character : text) {
    bits = bits << width | values[static_cast<unsigned char>(character)];
    count += width;
    if (count < 8) continue;
    count -= 8;
    *next++ = static_cast<char>(bits >> count);
  }
  return bytes;
}

Span in_encoded(Span part, Radix radix) {
  const auto width = static_cast<std::size_t>(radix);
  return {part.begin * 8 / width, (part.end * 8 + width - 1) / width};
}

}  // namespace plugboard::process
