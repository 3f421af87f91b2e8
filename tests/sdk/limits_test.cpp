#include <map>

#include "plugboard/sdk/dialects.hpp"
#include "support/harness.hpp"

// Which tools the C++ SDK refuses, in one dialect or in all.
namespace plugboard::test {
namespace {

// `tools` are the awkward plugin's further ones. `refusals` has the dialects that cannot carry them, each with its
// cause.
void expect_limits(const sdk::Json& tools, const std::map<std::string, std::string>& refusals) {
  const TempFolder folder;
  const std::string text = tools.dump();
  const process::Environment more{{"MORE_TOOLS", folder.write("tools.json", text)}};
  for (const std::string dialect : {"ora-ipc", "ora", "webcodex", "executa"}) {
    SCOPED_TRACE(dialect + " " + text.substr(0, 200));
    const Finished served = run({program("awkward-plugin"), "--dialect", dialect}, "", more);
    EXPECT_EQ(served.status, refusals.contains(dialect) ? 2 : 0) << served.err;
    if (!refusals.contains(dialect)) continue;
    EXPECT_EQ(served.out, "");
    EXPECT_CONTAINS(served.err, "cannot carry the tool \"");
    EXPECT_CONTAINS(served.err, refusals.at(dialect));
  }
}

sdk::Json tool_taking(const std::string& parameter) {
  return {{"t", {{"input", {{"type", "object"}, {"properties", {{"p", sdk::Json::parse(parameter)}}}}}}}};
}

TEST(CppSdkLimits, OfSchemasAreEachDialectsOwn) {
  const std::string untyped = R"("t": its parameter "p" must have one "type")";
  expect_limits(tool_taking(R"({"type": "integer", "minimum": 1})"),
                {{"webcodex", R"("t": inputSchema.properties.p has the keyword "minimum")"}});
  expect_limits(tool_taking(R"({"type": "string", "pattern": "^a"})"), {{"webcodex", "pattern"}});
  expect_limits(tool_taking(R"({"anyOf": [{"type": "string"}]})"), {{"webcodex", "anyOf"}, {"executa", untyped}});
  expect_limits(tool_taking("{}"), {{"webcodex", "p.type must be"}, {"executa", untyped}});
  expect_limits(tool_taking("true"), {{"webcodex", "p must be an object"}, {"executa", untyped}});
  expect_limits(tool_taking(R"({"type": "array", "items": {"$ref": "#"}})"),
                {{"webcodex", "$ref"}, {"executa", "$ref"}});
  expect_limits(R"({"t": {"input": {"$ref": "#/$defs/a"}}})"_json, {{"webcodex", "$ref"}, {"executa", "$ref"}});
  expect_limits(R"({"t": {"output": {"type": "array"}}})"_json, {{"webcodex", "must be object"}});
}

TEST(CppSdkLimits, OfNamesAndSizesAreEachDialectsOwn) {
  const sdk::Json plain = sdk::Json::object();
  expect_limits({{"a b", plain}}, {{"webcodex", R"("a b": a name must be)"}, {"ora", R"("a b": under Ora)"}});
  expect_limits({{"files/read", plain}}, {{"webcodex", "a name must be"}});
  expect_limits({{"$/exit", plain}}, {{"webcodex", "a name must be"}, {"ora", "a name must be"}, {"ora-ipc", "$/"}});

  const auto described = [](std::size_t bytes) {
    return tool_taking(R"({"type": "string", "description": ")" + std::string(bytes, 'x') + "\"}");
  };
  expect_limits(described(70'000), {{"webcodex", "over the limit of 65536"}});
  expect_limits(described(17'000'000), {{"webcodex", "over 1 MiB"}, {"executa", "over 16 MiB"}});
  sdk::Json many;
  for (int i = 0; i < 129; ++i) many["t" + std::to_string(i)] = plain;
  expect_limits(many, {{"webcodex", "over the limit of 128"}});
}

TEST(CppSdkRegistration, RefusesWhatIsWrongInEveryDialect) {
  const auto problem_with = [](const std::function<void(sdk::Tool&)>& change) -> std::string {
    sdk::Plugin plugin({.name = "p", .credentials = {{"TOKEN", "A token"}}});
    sdk::Tool tool{"one", "A tool", {}, [](sdk::Call&) { return 1; }};
    plugin.add(tool);
    tool.name = "two";
    change(tool);
    try {
      plugin.add(tool);
    } catch (const std::invalid_argument& problem) {
      return problem.what();
    }
    return "";
  };
  EXPECT_EQ(problem_with([](sdk::Tool&) {}), "");
  EXPECT_CONTAINS(problem_with([](sdk::Tool& tool) { tool.handler = nullptr; }), "no handler");
  EXPECT_CONTAINS(problem_with([](sdk::Tool& tool) { tool.input_schema = {{"type", "array"}}; }),
                  "schema of an object");
  EXPECT_CONTAINS(problem_with([](sdk::Tool& tool) { tool.input_schema = {{"properties", 1}}; }), "must be an object");
  EXPECT_CONTAINS(problem_with([](sdk::Tool& tool) { tool.annotations = true; }), "must be an object");
  EXPECT_CONTAINS(problem_with([](sdk::Tool& tool) { tool.name = ""; }), "a name must be");
  EXPECT_CONTAINS(problem_with([](sdk::Tool& tool) { tool.name = "one"; }), "two tools are named");
  EXPECT_CONTAINS(problem_with([](sdk::Tool& tool) { tool.name = "a\nb"; }), "a name must be");
  EXPECT_CONTAINS(problem_with([](sdk::Tool& tool) { tool.parameters = {{"token", sdk::Type::string, ""}}; }),
                  "is a credential");
  EXPECT_CONTAINS(problem_with([](sdk::Tool& tool) { tool.parameters = {{"n", sdk::Type::integer, "", false, "x"}}; }),
                  "the default of n");
}

}  // namespace
}  // namespace plugboard::test
