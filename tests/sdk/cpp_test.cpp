#include <csignal>

#include "plugboard/sdk/dialects.hpp"
#include "plugboard/wire/envelope.hpp"
#include "support/served.hpp"

namespace plugboard::test {
namespace {

// The awkward plugin under the shipped host, in each dialect.
class CppSdk : public Served, public ::testing::WithParamInterface<std::string> {
 protected:
  std::string start_in(const std::string& dialect, const std::string& more_toml = "") {
    data.add(dialect, dialect, {program("awkward-plugin"), "--dialect", dialect}, more_toml);
    has_tools_ = dialect_has_tools(dialect);
    return start(dialect);
  }
  HttpClient begin(const std::string& plugin, const std::string& tool, const std::string& arguments = "{}") {
    if (has_tools_) return begin_post(plugin + "/call", R"({"arguments":)" + arguments + R"(,"tool":")" + tool + "\"}");
    return begin_post(plugin + "/invoke", R"({"params":)" + arguments + R"(,"method":")" + tool + "\"}");
  }
  Answer use(const std::string& plugin, const std::string& tool, const std::string& arguments = "{}") {
    return begin(plugin, tool, arguments).receive();
  }

 private:
  bool has_tools_ = false;
};

INSTANTIATE_TEST_SUITE_P(, CppSdk, ::testing::ValuesIn(sdk::served_dialects()), param_as_name);

TEST_P(CppSdk, NothingThatAHandlerDoesBreaksThePlugin) {
  const std::string plugin = start_in(GetParam());
  EXPECT_EQ(use(plugin, "noisy").status, 200);
  EXPECT_EQ(use(plugin, "garbled").status, 200);
  EXPECT_CONTAINS(use(plugin, "crlf").body, R"("one\r\ntwo")");
  EXPECT_CONTAINS(use(plugin, "throws").body, "boom");
  EXPECT_CONTAINS(use(plugin, "fails").body, "no such city");
  EXPECT_CONTAINS(use(plugin, "inline", R"({"bytes":17000000})").body.substr(0, 1000), "limit");
  EXPECT_CONTAINS(use(plugin, "typed", R"({"x":1,"tags":["a"]})").body, R"({"point":{"tags":["a"],"x":1},"unit":"m"})");
  EXPECT_CONTAINS(use(plugin, "typed", R"({"x":"1","tags":[]})").body,
                  GetParam() == "mcp" ? "arguments.x: Expected integer" : "arguments.x must be of type integer");
  EXPECT_EQ(at(listed(plugin), "restarts"), "0");
  for (const char* stray : {"stray banner", "stray printf", "stray cout", "stray child"})
    EXPECT_CONTAINS(logs(plugin), stray);
}

TEST_P(CppSdk, AnUnknownOutcomeReachesTheCallerAsThat) {
  EXPECT_EQ(summary(use(start_in(GetParam()), "unsure")), "502 plugin_eof outcome_unknown");
}

TEST_F(CppSdk, ASlowHandlerHoldsUpNoOther) {
  for (const std::string dialect : {"ora-ipc", "ora", "executa"}) {
    const std::string plugin = start_in(dialect);
    HttpClient first = begin(plugin, "meet");
    EXPECT_CONTAINS(use(plugin, "meet").body, "met");
    EXPECT_CONTAINS(first.receive().body, "met");
  }
}

TEST_F(CppSdk, AResultThatBreaksItsSchemaDoesNotRetireThePlugin) {
  const std::string plugin = start_in("webcodex");
  EXPECT_CONTAINS(use(plugin, "shaped").body, "structuredContent.n must be of type integer");
  EXPECT_EQ(text_at(listed(plugin), "status"), "running");
}

TEST_F(CppSdk, HasTheContextOfOraIpc) {
  const std::string plugin = start_in("ora-ipc");
  HttpClient stream = events(plugin);
  const std::string identity = use(plugin, "whoami").body;
  EXPECT_EQ(text_at(identity, "result.0"), "ora-ipc");
  EXPECT_EQ(text_at(identity, "result.1"), (data.path() / "plugin-data/ora-ipc").string());
  EXPECT_EQ(at(use(plugin, "tells").body, "result"), "true");
  EXPECT_EQ(at(stream.line_with("progress"), "params"), R"({"done":1})");

  data.add("failing", "ora-ipc", {program("awkward-plugin")}, "[env]\nFAIL_ACTIVATION = '1'");
  EXPECT_CONTAINS(try_start("failing").body, "no database");
}

TEST_F(CppSdk, AsksTheHost) {
  const std::string tool = start_in("executa");
  use(tool, "asks", R"({"method":"storage/set","params":{"key":"k","value":7}})");
  EXPECT_EQ(at(use(tool, "asks", R"({"method":"storage/get","params":{"key":"k"}})").body, "result.data.value"), "7");
  EXPECT_CONTAINS(use(tool, "asks", R"({"method":"sampling/createMessage"})").body, "host_capabilities");
  EXPECT_CONTAINS(use(start_in("ora"), "asks", R"({"method":"ora/storage/list","params":{"path":""}})").body,
                  "downloads");
  EXPECT_CONTAINS(use(start_in("webcodex"), "asks", R"({"method":"x"})").body, "takes no requests");
}

std::string invoke_line(const std::string& tool, const std::string& arguments = "{}", const std::string& more = "") {
  return wire::encode_request("1", "invoke", R"({"tool":")" + tool + R"(","arguments":)" + arguments + more + "}") +
         "\n";
}

Finished piped(const std::string& lines, Words options = {}, const process::Environment& environment = {}) {
  options.insert(options.begin(), {program("awkward-plugin"), "--dialect", "executa"});
  return run(options, lines, environment);
}

TEST(CppSdkExecuta, StopsItsHandlersThenDeactivatesThenDisposesInReverse) {
  Program plugin({program("awkward-plugin"), "--dialect", "executa"});
  plugin.write(invoke_line("linger"));
  plugin.wait_for_error_output("lingering");
  plugin.signal(SIGTERM);
  EXPECT_EQ(plugin.wait().code, 0);
  EXPECT_EQ(text_at(plugin.out, "result.data"), "stopped");
  EXPECT_CONTAINS(plugin.err, "deactivated\n[plugin:info] disposed second\n[plugin:info] disposed first\n");
}

TEST(CppSdkExecuta, GivesCredentialsToTheHandlerAndKeepsThemOutOfTheLog) {
  const Finished given = piped(invoke_line("secret", "{}", R"(,"context":{"credentials":{"API_KEY":"from-host"}})"), {},
                               {{"API_KEY", "from-environment"}});
  EXPECT_EQ(text_at(given.out, "result.data"), "from-host");
  EXPECT_CONTAINS(given.err, "using [redacted]");
  EXPECT_EQ(text_at(piped(invoke_line("secret"), {}, {{"API_KEY", "from-environment"}}).out, "result.data"),
            "from-environment");
}

TEST(CppSdkExecuta, SendsByFileAsEachToolSays) {
  const TempFolder folder;
  const auto file_of = [&](const std::string& tool, int bytes) {
    const Finished finished =
        run({"env", "-C", folder.path(), program("awkward-plugin"), "--dialect", "executa"},
            invoke_line(tool, R"({"bytes":)" + std::to_string(bytes) + "}"), {{"TMPDIR", folder.path()}});
    return std::filesystem::path(text_at(finished.out, "__file_transport"));
  };
  EXPECT_EQ(file_of("large", 500000), "");
  EXPECT_EQ(file_of("inline", 600000), "");
  EXPECT_NE(file_of("small_file", 200), "");
  EXPECT_TRUE(file_of("filed", 1).filename().string().starts_with("mine-"));
  const std::filesystem::path file = file_of("large", 600000);
  EXPECT_TRUE(file.filename().string().starts_with("executa-resp-"));
  EXPECT_EQ(status(file).permissions(), std::filesystem::perms(0600));
  EXPECT_EQ(text_at(read_file(file), "result.data").size(), 600000);
}

TEST(CppSdkExecuta, ServesOneShotAndPrettyOnlyWhenAsked) {
  const std::string two = "\n" + invoke_line("fails") + invoke_line("fails");
  const std::string failure =
      R"({"jsonrpc":"2.0","id":1,"result":{"success":false,"tool":"fails","error":"no such city"}})"
      "\n";
  EXPECT_EQ(piped(two).out, failure + failure);
  EXPECT_EQ(piped(two, {"--one-shot"}).out, failure);
  EXPECT_CONTAINS(piped(two, {"--pretty"}).out, "{\n  \"jsonrpc\": \"2.0\",\n  \"id\": 1,");
}

TEST(CppSdkExecuta, TakesTextThatNoLibraryDoes) {
  EXPECT_EQ(
      text_at(piped(invoke_line("typed", R"({"x":1,"tags":["\ud83d"],"unit":null})")).out, "result.data.point.tags.0"),
      "\xef\xbf\xbd");
  EXPECT_EQ(at(piped(invoke_line("typed", R"({"x":1e999,"tags":[]})")).out, "error.code"), "-32602");
}

TEST(CppSdkCommands, LeaveNoStateAndGiveStructuredHelpAndErrors) {
  const auto command = [](const std::string& args) { return invoke_line("counter", R"({"args":)" + args + "}"); };
  const std::string twice = piped(command(R"(["-cc","show"])") + command(R"(["show"])")).out;
  EXPECT_EQ(text_at(twice.substr(0, twice.find('\n')), "result.data.output"), "count=2 runs=1");
  EXPECT_EQ(text_at(twice.substr(twice.find('\n')), "result.data.output"), "count=0 runs=1");

  const std::string help = piped(command(R"(["--help"])")).out;
  EXPECT_CONTAINS(text_at(help, "result.data.output"), "Usage: counter");
  EXPECT_EQ(at(help, "result.data.help.subcommands.0"), R"({"description":"Prints the count","name":"show"})");
  const std::string misuse = piped(command(R"(["show","--wrong"])")).out;
  EXPECT_EQ(at(misuse, "error.code"), "-32602");
  EXPECT_EQ(at(misuse, "error.data.help.path"), R"(["show"])");
  EXPECT_EQ(
      at(piped(command(R"(["quit"])")).out, "error"),
      R"({"code":-32603,"message":"no disk","data":{"exit_code":3,"output":"","stderr":"no disk\nsecond line\n"}})");
}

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

TEST_F(CppSdk, ServesAToolThatWebCodexCannotCarry) {
  const std::string tools = data.write("tools.json", tool_taking(R"({"type": "integer", "minimum": 1})").dump());
  for (const std::string dialect : {"ora-ipc", "ora", "executa"}) {
    const std::string plugin = start_in(dialect, "[env]\nMORE_TOOLS = '" + tools + "'");
    EXPECT_CONTAINS(use(plugin, "t", R"({"p":1})").body, R"({"p":1})");
    EXPECT_CONTAINS(use(plugin, "t", R"({"p":0})").body, "arguments.p must be at least 1");
  }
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
