#include "plugboard/conformance/samples/samples.hpp"

#include <regex>

#include <gmock/gmock.h>

#include "plugboard/conformance/samples/pattern.hpp"

namespace plugboard::test {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::IsSupersetOf;
using ::testing::UnorderedElementsAre;

conformance::Samples samples(std::string_view schema) { return conformance::samples_for(wire::JsonView(schema)); }

TEST(Samples, StartWithTheLeastAndTheMostAndThenVaryOneMember) {
  EXPECT_THAT(samples(R"({"type":"object","required":["a"],"properties":{
                            "a":{"enum":[1,2]},"b":{"type":"object","properties":{"c":{"type":"boolean"}}}}})"),
              ElementsAre(R"({"a":1})", R"({"a":1,"b":{}})", R"({"a":1,"b":{"c":false}})", R"({"a":2})",
                          R"({"a":1,"b":{"c":true}})", R"({"a":2,"b":{}})"));
}

TEST(Samples, HaveArraysThatAreNotEmpty) {
  EXPECT_THAT(samples(R"({"type":"array","items":{"enum":["x","y"]},"maxItems":3})"),
              ElementsAre(R"(["x"])", "[]", R"(["x","y"])", R"(["y"])", R"(["x","x","x"])"));
  EXPECT_THAT(samples(R"({"type":"array","items":{"type":"boolean"},"minItems":2,"uniqueItems":true})"),
              ElementsAre("[false,true]", "[true,false]"));
}

TEST(Samples, TouchEachBoundAndStayInside) {
  EXPECT_THAT(samples(R"({"type":"integer","minimum":10,"exclusiveMaximum":20})"), ElementsAre("10", "11", "19"));
  EXPECT_THAT(samples(R"({"type":"number","exclusiveMinimum":0.1,"exclusiveMaximum":0.3})"), ElementsAre("0.2"));
  EXPECT_THAT(samples(R"({"type":"integer","minimum":3,"maximum":16,"multipleOf":5})"), ElementsAre("5", "15"));
  EXPECT_THAT(samples(R"({"type":"string","minLength":2,"maxLength":3})"),
              IsSupersetOf({R"("sam")", R"("séa")", R"("aa")", R"("aaa")"}));
  EXPECT_THAT(samples(R"({"type":"string","enum":["too long","ok"],"maxLength":2})"), ElementsAre(R"("ok")"));
}

TEST(Samples, TakeEachBranchAndFollowReferences) {
  EXPECT_THAT(samples(R"({"anyOf":[{"$ref":"#/$defs/day"},{"type":"null"},{"allOf":[{"const":4}]}],
                          "$defs":{"day":{"type":"string","format":"date"}}})"),
              UnorderedElementsAre(R"("2024-02-29")", "null", "4"));
  EXPECT_THAT(samples(R"({"type":["boolean","null"]})"), UnorderedElementsAre("false", "true", "null"));
}

TEST(Samples, BeginWithWhatAMembersNameSuggests) {
  EXPECT_EQ(samples(R"({"required":["image_url","json_text","date"],"properties":{
                          "image_url":{"type":"string"},"json_text":{"type":"string"},"date":{"type":"string","maxLength":6}}})")
                .front(),
            R"({"image_url":"https://example.invalid/a","json_text":"{}","date":"sample"})");
}

TEST(Samples, BeginWithTheWordsThatADescriptionLists) {
  const auto first_three = [](const std::string& description) {
    conformance::Samples all = samples(R"({"type":"string","description":")" + description + "\"}");
    all.resize(3);
    return all;
  };
  EXPECT_THAT(first_three("One of start | pause | get_state."),
              ElementsAre(R"("start")", R"("pause")", R"("get_state")"));
  EXPECT_THAT(first_three("Case: 'upper' (default), 'lower', or 'title'"),
              ElementsAre(R"("upper")", R"("lower")", R"("title")"));
  EXPECT_EQ(first_three("A folder such as /var/data").front(), R"("sample")");
}

TEST(Samples, AreNoneWhereNoneFit) {
  for (const char* member :
       {R"({"type":"string","minLength":1000000000})", R"({"type":"integer","minimum":2,"maximum":1})",
        R"({"$ref":"#"})", R"j({"type":"string","pattern":"(?=a)b"})j", R"({"type":"array","minItems":1000000000})"}) {
    EXPECT_THAT(samples(R"({"type":"object","required":["m"],"properties":{"m":)" + std::string(member) + "}}"),
                IsEmpty())
        << member;
  }
}

TEST(Samples, AreBoundedForASchemaThatRefersToItself) {
  const auto tree = samples(R"({"type":"object","properties":{"a":{"$ref":"#"},"b":{"$ref":"#"},"c":{"$ref":"#"}}})");
  EXPECT_EQ(tree.front(), "{}");
  EXPECT_LE(tree.size(), conformance::kMostSamples);
}

TEST(Samples, MatchSimplePatterns) {
  for (const std::string pattern :
       {"^[A-Z]{2,3}-\\d+$", "^(?:ab|c)*x?\\.json$", "^[^a-z\\s]{4}$", "^\\w+@\\w+(\\.\\w+)+$", "^#[0-9a-fA-F]{6}$",
        "^[a-z0-9_-]{3,}$", "^v\\d+\\.\\d+|latest$"}) {
    for (const std::size_t extra : {0, 1, 5}) {
      const std::string text = conformance::text_matching(pattern, extra).value();
      EXPECT_TRUE(std::regex_search(text, std::regex(pattern))) << pattern << " " << text;
    }
  }
  for (const char* hard : {"(a)\\1", "(a", "[a", "((a{999}){999}){999}"})
    EXPECT_EQ(conformance::text_matching(hard, 1), std::nullopt) << hard;
}

}  // namespace
}  // namespace plugboard::test
