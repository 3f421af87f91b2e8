#include <gtest/gtest.h>

#include "plugboard/wire/json_members.hpp"
#include "plugboard/wire/json_view.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::wire {
namespace {

TEST(JsonView, WalksPastStringsThatLookLikeStructure) {
  const JsonView json(R"( { "a" : "}\"," , "b" : [ {"c":"]"} , -2 , null ] , "a" : 3 } )");
  EXPECT_EQ(json["a"].integer(), 3);
  EXPECT_EQ(json.members().front().value.string(), "}\",");
  ASSERT_EQ(json["b"].elements().size(), 3);
  EXPECT_EQ(json["b"].elements()[1].raw(), "-2");
  EXPECT_EQ(json["b"].elements()[2].kind(), JsonKind::null);
  EXPECT_EQ(json["b"]["c"]["d"].kind(), JsonKind::absent);
}

TEST(JsonView, ReadsOnlyPlainLiteralsAsIntegers) {
  EXPECT_EQ(JsonView("-9223372036854775808").integer(), INT64_MIN);
  for (const char* text : {"1.0", "1e2", "\"1\"", "9223372036854775808"})
    EXPECT_FALSE(JsonView(text).integer()) << text;
  EXPECT_EQ(JsonView("1.5e2").number(), 150);
}

TEST(JsonView, DecodesEscapesAndReplacesLoneSurrogates) {
  EXPECT_EQ(JsonView(R"("\b\f\n\r\t\/\\\u00e9\u20ac\ud83d\ude00")").string(), "\b\f\n\r\t/\\é€😀");
  EXPECT_EQ(JsonView(R"("\ud83d\u0041\ude00")").string(), "\uFFFDA\uFFFD");
  EXPECT_TRUE(JsonView(R"("$\/exit")").equals("$/exit"));
}

TEST(JsonView, EqualsOnlyTheWholeDecodedText) {
  EXPECT_TRUE(JsonView(R"("")").equals(""));
  EXPECT_TRUE(JsonView(R"("i\u0064")").equals("id"));
  EXPECT_TRUE(JsonView(R"("a\\n")").equals(R"(a\n)"));
  EXPECT_FALSE(JsonView(R"("a\n")").equals(R"(a\n)"));
  EXPECT_FALSE(JsonView(R"("id\u0073")").equals("id"));
  EXPECT_FALSE(JsonView(R"("ids")").equals("id"));
  EXPECT_FALSE(JsonView(R"("id")").equals("ids"));
  EXPECT_FALSE(JsonView("1").equals("1"));
}

TEST(JsonMembers, FindsAKeyHoweverItIsWritten) {
  const JsonMembers plain(JsonView(R"({"id": 1, "idle": 2, "": 3, "id": 4})"));
  EXPECT_EQ(plain["id"].raw(), "4");
  EXPECT_EQ(plain[""].raw(), "3");
  EXPECT_FALSE(plain["i"].present());

  const JsonMembers escaped(JsonView(R"({"id": 1, "\u0069d": 2, "a\/b": 3, "c": 4})"));
  EXPECT_EQ(escaped["id"].raw(), "2");
  EXPECT_EQ(escaped["a/b"].raw(), "3");
  EXPECT_EQ(escaped["c"].raw(), "4");
  EXPECT_FALSE(escaped[R"(a\/b)"].present());
}

TEST(JsonView, ComparesByMeaning) {
  EXPECT_TRUE(same_value(JsonView(R"({"a":[1,"é"],"b":null})"), JsonView(R"({ "b":null, "a":[1, "\u00e9"] })")));
  EXPECT_FALSE(same_value(JsonView(R"({"a":1})"), JsonView(R"({"a":1,"b":1})")));
  EXPECT_FALSE(same_value(JsonView("1"), JsonView("\"1\"")));
  EXPECT_FALSE(same_value(JsonView("[1,2]"), JsonView("[2,1]")));
}

TEST(JsonWriter, DropsOnlyTheSpaceBetweenTokens) {
  EXPECT_EQ(compact("{ \"a b\" :\r\n\t[ 1E+02 , \"\\\" \\\\\" , \"\\ud83d\" ] }"),
            R"({"a b":[1E+02,"\" \\","\ud83d"]})");
}

TEST(JsonWriter, AlwaysWritesValidStrings) {
  EXPECT_EQ(ObjectWriter().string("k\"", "a\n\xff").json("gone", "").integer("n", -1).boolean("b", true).finish(),
            "{\"k\\\"\":\"a\\n\uFFFD\",\"n\":-1,\"b\":true}");
  EXPECT_EQ(ArrayWriter().string("x").json(" [ ] ").finish(), R"(["x",[]])");
}

TEST(JsonView, StaysInsideAStringWhoseEscapeIsCutShort) {
  EXPECT_EQ(wire::JsonView(R"("a\u12")").string(), "a\ufffd");
  EXPECT_EQ(wire::JsonView(R"("a\")").string(), "a\ufffd");
  EXPECT_EQ(wire::JsonView(R"("\ud83d\u")").string(), "\ufffd\ufffd");
}

}  // namespace
}  // namespace plugboard::wire
