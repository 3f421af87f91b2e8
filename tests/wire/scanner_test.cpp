#include "plugboard/wire/scanner.hpp"

#include <gtest/gtest.h>

namespace plugboard::wire {
namespace {

std::string verdict(std::string_view text, JsonRules rules = {}) {
  const auto finding = scan(text, rules);
  return finding ? std::string(finding->code) + " at " + std::to_string(*finding->offset) : "ok";
}

TEST(Scanner, AcceptsAllThatTheGrammarAllows) {
  for (const char* text :
       {"0", "-0", "-1.5e+10", "1e999", "123456789012345678901234567890", R"("\ud83d")", R"("\u0000")",
        "\"\xf0\x9f\x98\x80\x7f\"", " \t\r\n[ ] ", R"({"":{"a":[null,true,false]}})"}) {
    EXPECT_EQ(verdict(text), "ok") << text;
  }
}

TEST(Scanner, GivesTheOffsetOfAFault) {
  const std::pair<std::string, int> cases[] = {
      {"", 0},        {" ", 1},           {"01", 1},         {"1.", 2},        {"-", 1},        {"1e", 2},
      {".5", 0},      {"+1", 0},          {"NaN", 0},        {"tru", 0},       {"[1,]", 3},     {"[1 2]", 3},
      {"{'a':1}", 1}, {"{\"a\" 1}", 5},   {"{\"a\":1,}", 7}, {"{\"a\":1]", 6}, {"\"abc", 4},    {"\"a\nb\"", 2},
      {"\"\\x\"", 2}, {"\"\\u12g4\"", 5}, {"\"\\", 2},       {"{} {}", 3},     {{"1\0", 2}, 1}, {"[\xc3\xa9]", 1}};
  for (const auto& [text, offset] : cases)
    EXPECT_EQ(verdict(text), "json/well-formed at " + std::to_string(offset)) << text;
}

TEST(Scanner, FindsInvalidUtf8AtAnyPlaceInAString) {
  for (const std::string bad : {"\xff", "\xc3", "\xc0\xaf", "\xed\xa0\x80", "\xf4\x90\x80\x80", "\x80"}) {
    for (std::size_t before = 0; before < 40; ++before) {
      EXPECT_EQ(verdict('"' + std::string(before, 'a') + bad + std::string(40 - before, 'b') + '"'),
                "json/utf-8 at " + std::to_string(before + 1));
    }
  }
}

TEST(Scanner, NamesAByteOrderMark) { EXPECT_EQ(verdict("\xef\xbb\xbf{}"), "json/no-bom at 0"); }

TEST(Scanner, CountsOpenContainersAsDepth) {
  const auto nested = [](std::size_t depth) { return std::string(depth, '[') + "1" + std::string(depth, ']'); };
  EXPECT_EQ(verdict(nested(64), {.max_depth = 64}), "ok");
  EXPECT_EQ(verdict(nested(65), {.max_depth = 64}), "json/nesting-limit at 64");
  EXPECT_EQ(verdict(std::string(1'000'000, '[')), "json/nesting-limit at 128");
}

TEST(Scanner, ComparesKeysAfterUnescapingAndWithinOneObject) {
  const JsonRules unique{.unique_keys = true};
  EXPECT_EQ(verdict(R"({"a":1,"a":2})"), "ok");
  EXPECT_EQ(verdict(R"({"a":1,"\u0061":2})", unique), "json/unique-keys at 7");
  EXPECT_EQ(verdict("{\"\xf0\x9f\x98\x80\":1,\"\\ud83d\\ude00\":2}", unique), "json/unique-keys at 10");
  EXPECT_EQ(verdict(R"([{"b":{"c":1,"c":1}}])", unique), "json/unique-keys at 13");
  EXPECT_EQ(verdict(R"({"a":{"a":1,"b":1},"b":[{"a":1},{"a":1}]})", unique), "ok");
  EXPECT_EQ(verdict(R"({"\ud83d":1,"\ud83e":2,"\ufffd":3})", unique), "ok");
}

TEST(Scanner, FindsTheFirstRepeatAmongManyKeys) {
  std::string text = "{";
  for (int i = 0; i < 100'000; ++i) text += "\"k" + std::to_string(i) + "\":0,";
  EXPECT_EQ(verdict(text + "\"last\":0}", {.unique_keys = true}), "ok");
  EXPECT_EQ(verdict(text + "\"k7\":0,\"k3\":0}", {.unique_keys = true}),
            "json/unique-keys at " + std::to_string(text.size()));
}

TEST(Scanner, SlicesTopLevelMembersEvenBeforeAFault) {
  const std::array<std::string_view, 3> keys{"id", "result", "absent"};
  std::array<JsonView, 3> values;
  EXPECT_FALSE(scan(R"({"x":{"id":9}, "\u0069d" : 1.0 ,"result":[ 1e999 ]})", {}, keys, values));
  EXPECT_EQ(values[0].raw(), "1.0");
  EXPECT_EQ(values[1].raw(), "[ 1e999 ]");
  EXPECT_FALSE(values[2].present());

  values = {};
  EXPECT_TRUE(scan(R"({"id":7,"result":NaN})", {}, keys, values));
  EXPECT_EQ(values[0].raw(), "7");
}

TEST(Scanner, CanRefuseWhatOtherLibrariesCannotRead) {
  EXPECT_EQ(verdict(R"([1e9,"\uD83D\uDE00"])", {.portable = true}), "ok");
  EXPECT_EQ(verdict(R"(["\uD83D"])", {.portable = true}), "json/portable-strings at 2");
  EXPECT_EQ(verdict(std::string(309, '9'), {.portable = true}), "json/portable-numbers at 0");
}

TEST(Scanner, FindsWhatOtherLibrariesCannotRead) {
  EXPECT_EQ(find_unportable(R"([1e308,-1e999])")->offset, 8);
  EXPECT_EQ(find_unportable(R"(["a\ud83d b"])")->offset, 3);
  EXPECT_EQ(find_unportable(R"({"\ude00":1})")->code, findings::kLoneSurrogate);
  EXPECT_FALSE(find_unportable(R"(["1e999","\\ud83d","\ud83d\ude00",1e-999,18446744073709551616])"));
}

}  // namespace
}  // namespace plugboard::wire
