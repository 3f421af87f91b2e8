#include "plugboard/wire/text.hpp"

#include <gtest/gtest.h>

namespace plugboard::wire {
namespace {

TEST(Text, CannotSteerATerminal) {
  EXPECT_EQ(printable("é\x1b[2J\r\n\xff\xc2\x9b"), "é\\x1b[2J\\r\\n\\xff\\xc2\\x9b");
  EXPECT_EQ(printable_lines("a\n\tb\x07"), "a\n\tb\\x07");
  EXPECT_EQ(printable("ééé", 3), "éé...");
}

TEST(Text, CountsColumnsInCharacters) {
  const TextPosition position = position_of("a\r\néé!", 7);
  EXPECT_EQ(std::pair(position.line, position.column), std::pair(std::size_t{2}, std::size_t{3}));
}

TEST(Text, SuggestsTheNearestWord) {
  const std::vector<std::string_view> known{"command", "dialect"};
  EXPECT_EQ(suggest("comand", known), " (did you mean \"command\"?)");
  EXPECT_EQ(suggest("xyz", known), " (expected one of: command, dialect)");
}

}  // namespace
}  // namespace plugboard::wire
