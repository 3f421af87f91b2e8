#include "plugboard/schema/plain_schema.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <rapidcheck/gtest.h>

#include "plugboard/schema/validator.hpp"
#include "support/harness.hpp"

namespace plugboard::test {
namespace {

bool surely_fits(const std::string& schema, const std::string& value) {
  return schema::PlainSchema(wire::JsonView(schema)).surely_fits(wire::JsonView(value));
}

TEST(PlainSchema, KnowsWhatZodAndPydanticWrite) {
  const std::string schema = R"({"$schema": "http://json-schema.org/draft-07/schema#", "type": "object", "title": "T",
    "properties": {
      "path": {"type": "string", "minLength": 1, "format": "uri", "description": "A file"},
      "count": {"type": "integer", "exclusiveMinimum": 0, "maximum": 9007199254740991, "default": 3},
      "mode": {"anyOf": [{"enum": ["fast", "slow"]}, {"type": "null"}]},
      "tags": {"type": "array", "items": {"type": ["string", "boolean"]}, "maxItems": 2},
      "id": {"type": "string", "pattern": "^a"}},
    "required": ["path"], "additionalProperties": false})";
  EXPECT_TRUE(surely_fits(schema, R"({"path": "é", "count": 1, "mode": null, "tags": ["a", true]})"));
  EXPECT_TRUE(surely_fits(schema, R"({"p\u0061th": "\n", "mode": "slow"})"));
  for (const char* wrong :
       {R"({})", R"({"path": ""})", R"({"path": "a", "count": 0})", R"({"path": "a", "count": 1.5})",
        R"({"path": "a", "mode": "other"})", R"({"path": "a", "tags": [1]})",
        R"({"path": "a", "tags": ["a", "b", "c"]})", R"({"path": "a", "more": 1})", R"([])"})
    EXPECT_FALSE(surely_fits(schema, wrong)) << wrong;
  // It fits, but only the full validator can tell.
  EXPECT_FALSE(surely_fits(schema, R"({"path": "a", "id": "a"})"));
}

TEST(PlainSchema, LeavesWhatWouldTakeLongToTheValidatorWithATimeLimit) {
  const auto schema_after = [](std::size_t failing) {
    return fmt::format(R"({{"anyOf": [{}, true]}})", fmt::join(Words(failing, R"({"maxItems": 1})"), ","));
  };
  EXPECT_TRUE(surely_fits(schema_after(3), "[1, 2]"));
  EXPECT_FALSE(surely_fits(schema_after(1000), "[1, 2]"));
}

std::string pick(const Words& choices) { return *rc::gen::elementOf(choices); }
int up_to(int most) { return *rc::gen::resize(100, rc::gen::inRange(0, most + 1)); }

std::string any_key() { return pick({R"("a")", R"("b")", R"("\u0061")", R"("\ud83d")"}); }
std::string any_number() {
  return pick({"0", "-0", "1", "1.0", "2", "1.5", "-3", "1e1", "9007199254740992", "9007199254740993", "1e999"});
}

std::string some(const std::function<std::string()>& make) {
  Words made(up_to(3));
  std::ranges::generate(made, make);
  return fmt::format("{}", fmt::join(made, ","));
}

std::string any_instance(int depth) {
  const int kind = up_to(depth > 0 ? 4 : 2);
  if (kind == 0) return pick({"null", "true", "false"});
  if (kind == 1) return any_number();
  if (kind == 2) return pick({R"("")", R"("a")", R"("\u0061")", R"("é😀")", R"("\ud83d\ude00")"});
  if (kind == 3) return "[" + some([&] { return any_instance(depth - 1); }) + "]";
  return "{" + some([&] { return any_key() + ":" + any_instance(depth - 1); }) + "}";
}

std::string any_schema(int depth);

std::string any_keyword(int depth) {
  const auto any_type = [] {
    return '"' + pick({"null", "boolean", "integer", "number", "string", "array", "object"}) + '"';
  };
  const auto inner = [depth] { return any_schema(depth - 1); };
  switch (up_to(depth > 0 ? 9 : 5)) {
    case 0: return R"("type":)" + (up_to(1) == 0 ? any_type() : "[" + some(any_type) + "]");
    case 1:
      return pick({R"("minimum":)", R"("maximum":)", R"("exclusiveMinimum":)", R"("exclusiveMaximum":)"}) +
             any_number();
    case 2:
      return pick({R"("minLength":)", R"("maxLength":)", R"("minItems":)", R"("maxItems":)"}) + pick({"0", "1", "2"});
    case 3:
      return up_to(1) == 0 ? R"("const":)" + any_instance(1)
                           : R"("enum":[)" + some([] { return any_instance(1); }) + "]";
    case 4: return R"("required":[)" + some(any_key) + "]";
    case 5:
      return pick({R"("title":"t")", R"("default":1)", R"("uniqueItems":true)", R"("prefixItems":[false])",
                   R"("patternProperties":{"a":false})"});
    case 6: return R"("properties":{)" + some([&] { return any_key() + ":" + inner(); }) + "}";
    case 7: return R"("additionalProperties":)" + inner();
    case 8: return R"("items":)" + inner();
    default: return R"("anyOf":[)" + some(inner) + "]";
  }
}

std::string any_schema(int depth) {
  return up_to(7) == 0 ? pick({"true", "false"}) : "{" + some([&] { return any_keyword(depth); }) + "}";
}

RC_GTEST_PROP(PlainSchemaProperty, NeverPassesWhatTheFullValidatorRefuses, ()) {
  const std::string draft =
      pick({"https://json-schema.org/draft/2020-12/schema", "http://json-schema.org/draft-07/schema#",
            "http://json-schema.org/draft-04/schema#"});
  const std::string schema = fmt::format(R"({{"$schema":"{}",{},{}}})", draft, any_keyword(2), any_keyword(2));
  const schema::Validator validator{wire::JsonView(schema)};
  for (int tries = 0; tries < 20; ++tries) {
    const std::string value = any_instance(2);
    const auto verdict = validator.check(wire::JsonView(value), "value", kPatience).kind;
    RC_LOG() << schema << ' ' << value << '\n';
    RC_ASSERT(verdict == validator.check_in_full(wire::JsonView(value), "value", kPatience).kind);
  }
}

}  // namespace
}  // namespace plugboard::test
