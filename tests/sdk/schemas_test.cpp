#include <array>

#include "plugboard/sdk/core.hpp"
#include "plugboard/wire/schema.hpp"
#include "support/harness.hpp"

namespace plugboard::test {
namespace {

TEST(CppSdkSchemas, AreEnforcedAsTheManualSays) {
  const std::array<const char*, 3> cases[] = {
      {R"({"type": ["string", "null"]})", "1", "v must be of type string or null, not number"},
      {R"({"minimum": 1})", "0.5", "v must be at least 1"},
      {R"({"minimum": 1, "maximum": 1})", "1", ""},
      {R"({"maximum": -1})", "18446744073709551615", "v must be at most -1"},
      {R"({"exclusiveMinimum": 1})", "1", "v must be above 1"},
      {R"({"exclusiveMaximum": 1.5})", "1.5", "v must be below 1.5"},
      {R"({"additionalProperties": {"type": "string"}})", R"({"a": 1})", "v.a must be of type string, not number"},
      {R"({"properties": {"a": false}})", R"({"a": 1})", "v.a is not allowed"},
      {R"({"patternProperties": {"^a": {}}, "additionalProperties": false})", R"({"a": 1})", ""},
      {R"({"prefixItems": [{}], "items": false})", "[1, 2]", "v[1] is not allowed"},
      {R"({"pattern": "^a", "anyOf": [false], "$ref": "#"})", R"("b")", ""}};
  for (const auto& [schema, value, mismatch] : cases)
    EXPECT_EQ(wire::find_mismatch(sdk::Json::parse(schema), sdk::Json::parse(value), "v").value_or(""), mismatch);
}

TEST(CppSdkSchemas, MayHaveAnyValueUnderAnyKeyword) {
  sdk::Json values = R"([null, true, false, -1, 1e300, "a", [], [1, "a", {}], {}, {"a": 1}, {"a": {"type": 1}}])"_json;
  values.push_back("\xff");
  for (const char* keyword : {"type", "const", "enum", "properties", "required", "additionalProperties", "items",
                              "prefixItems", "minLength", "maxLength", "minItems", "maxItems", "minimum"}) {
    for (const sdk::Json& setting : values) {
      for (const sdk::Json& value : values) EXPECT_NO_THROW(wire::find_mismatch({{keyword, setting}}, value, "v"));
    }
  }
}

}  // namespace
}  // namespace plugboard::test
