#include "plugboard/sdk/dialects.hpp"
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
  EXPECT_EQ(text_at(identity, "result.1"), (data.path() / "plugin-data" / "ora-ipc").string());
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

TEST_F(CppSdk, ServesAToolThatWebCodexCannotCarry) {
  const std::string tools = data.write(
      "tools.json", R"({"t": {"input": {"type": "object", "properties": {"p": {"type": "integer", "minimum": 1}}}}})");
  for (const std::string dialect : {"ora-ipc", "ora", "executa"}) {
    const std::string plugin = start_in(dialect, "[env]\nMORE_TOOLS = '" + tools + "'");
    EXPECT_CONTAINS(use(plugin, "t", R"({"p":1})").body, R"({"p":1})");
    EXPECT_CONTAINS(use(plugin, "t", R"({"p":0})").body, "arguments.p must be at least 1");
  }
}

}  // namespace

}  // namespace plugboard::test
