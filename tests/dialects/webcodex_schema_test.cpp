#include "plugboard/dialects/webcodex/catalogue.hpp"
#include "support/harness.hpp"

namespace plugboard::test {
namespace {

using namespace dialects::webcodex;
using wire::JsonView;

std::string diagnosis(const std::string& list_result) {
  const auto admitted = Catalogue::admit(JsonView(list_result));
  const auto* rejection = std::get_if<Rejection>(&admitted);
  return rejection ? text_at(rejection->diagnostic(), "code") : "ok";
}

std::string list_with(const std::string& members) { return R"({"tools":[{"name":"t",)" + members + "}]}"; }
std::string list_with_property(const std::string& schema) {
  return list_with(R"("inputSchema":{"type":"object","properties":{"p":)" + schema + "}}");
}

const std::string kAnyInput = R"("inputSchema":{"type":"object"})";

bool accepts(const std::string& schema, const std::string& value) {
  const auto catalogue = std::get<Catalogue>(Catalogue::admit(JsonView(list_with_property(schema))));
  return !catalogue.check_arguments("t", JsonView(R"({"p":)" + value + "}"));
}

std::string result_verdict(const std::string& result, const std::string& more_members = "") {
  const auto catalogue = std::get<Catalogue>(Catalogue::admit(JsonView(list_with(kAnyInput + more_members))));
  const auto finding = catalogue.check_result("t", JsonView(result));
  return finding ? std::string(finding->code) : "ok";
}

TEST(WebCodexCatalogue, GivesTheRunnersDiagnostic) {
  const std::string tool = R"({"name":"t",)" + kAnyInput + "}";
  const std::pair<std::string, std::string> cases[] = {
      {R"({"tools":[]})", "ok"},
      {list_with(kAnyInput + R"(,"title":null,"outputSchema":null,"annotations":null,"description":"a\r\n\tb")"), "ok"},
      {R"({"tools":[],"nextCursor":null})", "tools_list_result_malformed"},
      {list_with(kAnyInput + R"(,"_meta":{})"), "tools_list_result_malformed"},
      {list_with(R"("title":"no schema")"), "tools_list_result_malformed"},
      {R"({"tools":[)" + repeated(tool, 129, ",") + "]}", "tool_count_exceeded"},
      {R"({"tools":[)" + repeated(tool, 2, ",") + "]}", "duplicate_tool_name"},
      {R"({"tools":[{"name":"a b",)" + kAnyInput + "}]}", "invalid_tool_name"},
      {list_with(kAnyInput + R"(,"title":"")"), "invalid_tool_title"},
      {list_with(kAnyInput + R"(,"description":"\u009b")"), "invalid_tool_description"},
      {list_with(kAnyInput + R"(,"description":")" + std::string(4097, 'd') + "\""), "invalid_tool_description"},
      {list_with(kAnyInput + R"(,"annotations":[])"), "annotations_invalid"},
      {list_with(R"("inputSchema":{"type":"string"})"), "input_schema_invalid"},
      {list_with(kAnyInput + R"(,"outputSchema":true)"), "output_schema_invalid"}};
  for (const auto& [list, expected] : cases) EXPECT_EQ(diagnosis(list), expected) << list.substr(0, 200);
}

TEST(WebCodexCatalogue, AdmitsOnlyTheSchemaProfile) {
  for (const char* schema :
       {R"({"type":"integer","minimum":1})", R"({"$ref":"#"})", R"({"type":"string","default":""})"}) {
    EXPECT_EQ(diagnosis(list_with_property(schema)), "schema_keyword_unsupported") << schema;
  }
  for (const char* schema : {"true", "{}", R"({"type":["string","null"]})", R"({"type":"number","minLength":1})",
                             R"({"type":"string","enum":[]})", R"({"type":"string","minLength":2,"maxLength":1})",
                             R"({"type":"array","maxItems":1.0})", R"({"type":"object","required":["a","a"]})",
                             R"({"type":"object","required":["a"],"additionalProperties":false})",
                             R"({"type":"object","additionalProperties":{}})", R"({"type":"array","items":[]})"}) {
    EXPECT_EQ(diagnosis(list_with_property(schema)), "input_schema_invalid") << schema;
  }
  EXPECT_EQ(diagnosis(list_with_property(R"({"type":"string","maxLength":65536,"enum":[1]})")), "ok");
  EXPECT_EQ(diagnosis(list_with_property(R"({"type":"string","maxLength":65537})")), "schema_bounds_exceeded");
  const auto nested = [](int levels) {
    return repeated(R"({"type":"object","properties":{"p":)", levels - 1) + R"({"type":"null"})" +
           repeated("}}", levels - 1);
  };
  EXPECT_EQ(diagnosis(list_with_property(nested(7))), "ok");
  EXPECT_EQ(diagnosis(list_with_property(nested(8))), "schema_bounds_exceeded");
}

TEST(WebCodexCatalogue, MatchesWithoutCoercion) {
  EXPECT_TRUE(accepts(R"({"type":"integer"})", "18446744073709551615"));
  for (const char* value : {"1.0", "1e2", "18446744073709551616", "\"1\""})
    EXPECT_FALSE(accepts(R"({"type":"integer"})", value)) << value;
  EXPECT_TRUE(accepts(R"({"type":"number","enum":[1,2.5]})", "2.50"));
  EXPECT_FALSE(accepts(R"({"type":"number","const":1})", "1.0"));
  EXPECT_TRUE(accepts(R"({"type":"string","minLength":2,"maxLength":2})", "\"é😀\""));
  EXPECT_FALSE(accepts(R"({"type":"array","items":{"type":"boolean"}})", "[true,null]"));
  EXPECT_FALSE(accepts(R"({"type":"array","minItems":1})", "[]"));
  EXPECT_TRUE(accepts(R"({"type":"object","required":["a"]})", R"({"a":1,"b":2})"));
  EXPECT_FALSE(accepts(R"({"type":"object","additionalProperties":false})", R"({"b":2})"));
}

TEST(WebCodexCatalogue, HoldsValuesToEveryLimit) {
  const auto passes = [](const std::string& value) {
    return !check_argument_limits(JsonView(R"({"p":)" + value + "}"));
  };
  for (const int over : {0, 1}) {
    EXPECT_EQ(passes(repeated("[", 15 + over) + "1" + repeated("]", 15 + over)), over == 0);
    EXPECT_EQ(passes("[" + repeated("0", 4094 + over, ",") + "]"), over == 0);
    EXPECT_EQ(passes("{\"" + repeated("k", 1024 + over) + "\":0}"), over == 0);
    EXPECT_EQ(passes(" \"" + repeated("\\u0078", 65528 + over) + "\""), over == 0);
  }
  EXPECT_FALSE(passes(R"({"a\n":0})"));
  EXPECT_TRUE(passes(R"("\u001b")"));
}

TEST(WebCodexCatalogue, JudgesResults) {
  const auto with_items = [](const std::string& items) { return R"({"content":[)" + items + "]}"; };
  const auto text = [](const std::string& content) { return R"({"type":"text","text":")" + content + "\"}"; };
  EXPECT_EQ(result_verdict(R"({"content":[],"structuredContent":null})"), "ok");
  EXPECT_EQ(result_verdict(with_items(repeated(text("a\\n"), 32, ","))), "ok");
  for (const char* result : {"null", "{}", R"({"content":[],"_meta":{}})", R"({"content":[],"isError":null})",
                             R"({"content":[],"structuredContent":[]})"}) {
    EXPECT_EQ(result_verdict(result), "result/shape") << result;
  }
  for (const std::string& item :
       Words{text("\\u001b[31m"), R"({"type":"image","data":""})", R"({"type":"text","text":"","x":1})", "1"}) {
    EXPECT_EQ(result_verdict(with_items(item)), "result/text-items") << item;
  }
  EXPECT_EQ(result_verdict(with_items(repeated(text(""), 33, ","))), "result/limits");
  EXPECT_EQ(result_verdict(with_items(repeated(text(std::string(300'000, 'x')), 2, ","))), "result/limits");
  EXPECT_EQ(result_verdict(R"({"content":[],"isError":true})", R"(,"outputSchema":{"type":"object"})"),
            "result/matches-output-schema");
}

}  // namespace
}  // namespace plugboard::test
