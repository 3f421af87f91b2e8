#include "plugboard/schema/validator.hpp"

#include <fmt/core.h>

#include "support/harness.hpp"

namespace plugboard::test {
namespace {

using wire::JsonView;

std::string in_words(const schema::Judgement& judgement) {
  if (judgement.is_mismatch()) return judgement.message;
  return judgement.is_unchecked() ? "unchecked: " + judgement.message : "fits";
}

std::string judged(const std::string& schema, const std::string& value, schema::TimeLimit limit = kPatience) {
  return in_words(schema::Validator(JsonView(schema)).check(JsonView(value), "value", limit));
}

std::string validity_of(const std::string& schema) {
  return in_words(schema::check_schema(JsonView(schema), "schema", kPatience));
}

TEST(JsonSchema, FollowsTheDraftThatASchemaNames) {
  EXPECT_CONTAINS(judged(R"({"prefixItems":[{"type":"string"}]})", "[1]"), "value.0: Expected string");
  for (const char* draft : {"http://json-schema.org/draft-07/schema#", "https://json-schema.org/draft-07/schema"}) {
    const std::string schema = fmt::format(R"({{"$schema":"{}","items":[{{"type":"string"}}]}})", draft);
    EXPECT_CONTAINS(judged(schema, "[1]"), "value.0: Expected string");
    EXPECT_EQ(judged(schema, R"(["a",1])"), "fits");
    EXPECT_EQ(validity_of(schema), "fits");
  }
  EXPECT_CONTAINS(judged(R"({"$schema":"https://example.org/own"})", "1"), "unchecked: the schema's draft");
}

TEST(JsonSchema, TakesWhatRealServersSend) {
  EXPECT_EQ(judged(R"({"type":"string","maxLength":1})", R"("\ud83d")"), "fits");
  EXPECT_EQ(judged(R"({"type":"integer"})", "1.0"), "fits");
  EXPECT_EQ(judged(R"({"type":"integer"})", "18446744073709551616"), "fits");
  EXPECT_CONTAINS(judged(R"({"maximum":5})", "18446744073709551616"), "Maximum");
  EXPECT_EQ(judged(R"({"maximum":18446744073709551615,"minimum":-18446744073709551615})", "1.5"), "fits");
  EXPECT_EQ(judged(R"({"maximum":18446744073709551615,"exclusiveMinimum":-18446744073709551615})", "1"), "fits");
  EXPECT_EQ(judged(R"({"type":"number"})", "1e999"), "fits");
  EXPECT_EQ(judged(R"({"$schema":"http://json-schema.org/draft-07/schema#","format":"uri","contentEncoding":"hex"})",
                   R"("no uri")"),
            "fits");
}

TEST(JsonSchema, QuotesNoValue) {
  for (const char* schema : {R"({"pattern":"^x"})", R"({"enum":["x"]})", R"({"const":"x"})", R"({"maxLength":1})",
                             R"({"anyOf":[{"enum":[1]}]})", R"({"allOf":[{"pattern":"^x"}]})"}) {
    EXPECT_CONTAINS(judged(schema, R"("hunter2")"), "value");
    EXPECT_LACKS(judged(schema, R"("hunter2")"), "hunter2");
  }
}

TEST(JsonSchema, MatchesPatternsAsEcmaScriptDoes) {
  EXPECT_EQ(judged(R"({"pattern":"^[\\u4e00-\\u9fff]\\s\\p{L}[^]$"})", R"("会\u00a0é\n")"), "fits");
  EXPECT_EQ(judged(R"({"pattern":"^a$"})", R"("a\n")"), R"(value does not fit its "pattern")");
  EXPECT_CONTAINS(judged(R"({"patternProperties":{"^n_":{"type":"number"}}})", R"({"n_1":""})"), "value.n_1");
}

TEST(JsonSchema, APatternThatItCannotMatchDecidesNothing) {
  const std::string schema = R"json({"properties":{"mail":{"pattern":"^(?!\\.)"},"n":{"type":"number"}}})json";
  EXPECT_EQ(judged(schema, R"({"mail":"a"})"), "fits");
  EXPECT_CONTAINS(judged(schema, R"({"mail":"a","n":""})"), "value.n");
  EXPECT_CONTAINS(judged(R"json({"not":{"pattern":"(?=x)"}})json", R"("a")"), "unchecked");
}

TEST(JsonSchema, SurvivesPatternsThatBacktrackOrRecurse) {
  const std::string long_text = '"' + std::string(200'000, 'a') + "!\"";
  EXPECT_EQ(judged(R"({"pattern":"^(a+)+$"})", long_text), R"(value does not fit its "pattern")");
  EXPECT_EQ(judged(R"({"pattern":"^(a|b)*!$"})", long_text), "fits");
  EXPECT_EQ(judged(R"({"pattern":")" + std::string(100'000, '(') + R"("})", R"("a")"), "fits");
}

TEST(JsonSchema, GivesUpOnWorkWithoutEnd) {
  EXPECT_CONTAINS(judged(R"({"$ref":"#"})", "1"), "loops");
  EXPECT_CONTAINS(judged(R"({"$dynamicAnchor":"a","anyOf":[{"$dynamicRef":"#a"}]})", "1"), "loops");
  std::string doubling = R"({"$ref":"#/$defs/0","$defs":{"60":true)";
  for (int level = 0; level < 60; ++level) {
    doubling +=
        fmt::format(R"(,"{0}":{{"allOf":[{{"$ref":"#/$defs/{1}"}},{{"$ref":"#/$defs/{1}"}}]}})", level, level + 1);
  }
  EXPECT_EQ(judged(doubling + "}}", "1", 20ms), "unchecked: it takes too long");
  std::string distinct = "[0";
  for (int item = 1; item < 140'000; ++item) distinct += fmt::format(",{}", item);
  EXPECT_EQ(judged(R"({"uniqueItems":true})", distinct + "]", 20ms), "unchecked: it takes too long");
  EXPECT_CONTAINS(judged(R"({"uniqueItems":true})", "[1,2,1]"), "not unique");
}

TEST(JsonSchema, FetchesNothing) {
  for (const char* target : {"http://127.0.0.1:9/schema.json", "file:///etc/passwd", "other.json"}) {
    const std::string schema = fmt::format(R"({{"$ref":"{}"}})", target);
    EXPECT_CONTAINS(judged(schema, "1"), "never fetched");
    EXPECT_CONTAINS(validity_of(schema), "never fetched");
  }
}

TEST(JsonSchema, LeavesWhatIsOverItsLimitsUnchecked) {
  EXPECT_EQ(judged("false", '"' + std::string(schema::kMaxValueBytes, 'x') + '"'), "unchecked: it is over 1024 KiB");
  EXPECT_CONTAINS(judged(R"({"title":")" + std::string(schema::kMaxSchemaBytes, 'x') + "\"}", "1"), "over 256 KiB");
}

TEST(JsonSchema, SaysWhereASchemaIsWrong) {
  EXPECT_EQ(validity_of(R"({"type":"object","properties":{"a":{"$ref":"#/$defs/a"}},"$defs":{"a":true}})"), "fits");
  EXPECT_CONTAINS(validity_of(R"({"properties":{"a":{"type":"int"}}})"), "schema.properties.a.type");
  EXPECT_CONTAINS(validity_of(R"({"properties":{"a":{"required":true}}})"), "schema.properties.a.required");
  EXPECT_CONTAINS(validity_of(R"({"items":[true]})"), "schema.items");
  EXPECT_EQ(validity_of(R"({"type":"integer","maximum":18446744073709551615})"), "fits");
  EXPECT_CONTAINS(validity_of(R"({"$ref":"#/$defs/gone"})"), "#/$defs/gone");
  EXPECT_LACKS(judged(R"({"properties":{"a":{"type":"list"}}})", "{}"), "jsoncons");
}

TEST(SchemaFault, HasItsPlaceAndNamesTheTypes) {
  const std::pair<std::string, std::string> cases[] = {
      {R"({"type":"dict"})", R"("dict")"},
      {R"({"properties":{"a":{},"0":{"properties":{"type":{"type":"str"}}}}})", R"("str")"}};
  for (const auto& [text, part] : cases) {
    const schema::Judgement judgement = schema::check_schema(JsonView(text), "schema", kPatience);
    EXPECT_EQ(judgement.part_of(JsonView(text)).raw(), part);
    EXPECT_CONTAINS(judgement.message, ".type must be string, number, integer");
  }
}

}  // namespace
}  // namespace plugboard::test
