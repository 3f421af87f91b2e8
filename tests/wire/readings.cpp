// Prints what the wire layer makes of many seeded texts, one to a line. Each way to search bytes must print the same.
// Its first line names the way that it was built with. ci/neon runs it.
#include <iostream>
#include <random>

#include <fmt/core.h>

#include "plugboard/wire/byte_block.hpp"
#include "plugboard/wire/json_tree.hpp"
#include "plugboard/wire/json_writer.hpp"
#include "plugboard/wire/scanner.hpp"
#include "plugboard/wire/text.hpp"

namespace {

using namespace plugboard::wire;

std::minstd_rand numbers;  // NOLINT(bugprone-random-generator-seed): every run must see the same texts.

std::string_view one_of(std::initializer_list<std::string_view> choices) {
  return choices.begin()[numbers() % choices.size()];
}

std::string any_string() {
  std::string text = "\"";
  for (auto parts = numbers() % (numbers() % 4 == 0 ? 120 : 6); parts > 0; --parts)
    text += one_of({"a", "n", " ", "é", "😀", R"(\n)", R"(\")", R"(\\)", R"(\/)", R"(\u0001)", "{[,:]}", "plain text"});
  return text + '"';
}

std::string any_value(int depth) {
  const auto kind = numbers() % (depth > 0 ? 4 : 2);
  if (kind == 0) return std::string(one_of({"null", "true", "-17", "2.5"}));
  if (kind == 1) return any_string();
  std::string text = kind == 2 ? "[" : "{";
  for (auto left = numbers() % 6; left > 0; --left) {
    text += one_of({"", "", " ", "\r\n\t"});
    if (kind == 3) text += any_string() + ':';
    text += any_value(depth - 1);
    if (left > 1) text += ',';
  }
  return text + (kind == 2 ? ']' : '}');
}

std::string reading_of(const std::string& text) {
  if (const auto finding = scan(text, {.unique_keys = true}))
    return fmt::format("{} at {}", finding->code, finding->offset.value_or(0));
  const JsonView value(text);
  std::string sizes;
  for (const JsonView element : value.elements()) sizes += fmt::format(" {}", element.raw().size());
  for (const auto& [key, member] : value.members()) sizes += fmt::format(" {}", member.raw().size());
  return fmt::format("{} {}{}", compact(text), to_text(to_tree(value)), sizes);
}

}  // namespace

int main() {
#if defined(PLUGBOARD_NEON_BYTES)
  std::cout << "NEON\n";
#elif defined(PLUGBOARD_SSE2_BYTES)
  std::cout << "SSE2\n";
#else
  std::cout << "portable\n";
#endif
  for (int count = 0; count < 50'000; ++count) {
    std::string text = any_value(3);
    if (count % 2 == 1) {
      const auto place = numbers() % text.size();
      text[place] = static_cast<char>(numbers());
    }
    std::cout << printable(reading_of(text)) << '\n';
  }
}
