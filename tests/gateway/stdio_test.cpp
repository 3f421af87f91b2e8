// `plugboard mcp` as a program: what it offers, and how it starts and ends.
#include <csignal>

#include "gateway/clients.hpp"

namespace plugboard::test {
namespace {

const std::string kTellsItsPid =
    R"({"tools": [{"name": "pid", "reply": {"pid": "${pid}"}}, {"name": "hang", "do": "hang"}]})";

class GatewayOnStdio : public ::testing::Test {
 protected:
  Finished run_gateway(Words arguments, const std::string& input = "") {
    arguments.insert(arguments.begin(), {program("plugboard"), "mcp", "--data-dir", data.path().string()});
    return run(arguments, input);
  }

  DataFolder data;
};

TEST_F(GatewayOnStdio, OffersAllThatHaveToolsInBothEras) {
  for (const std::string dialect : {"executa", "webcodex", "mcp", "acp"}) data.add_mock(dialect, "", {}, dialect);
  for (const std::string& revision : {kModern, kLegacy}) {
    StdioClient client(data, {"--list-timeout=600"}, {revision});
    EXPECT_EQ(tool_names(client.ask("tools/list")),
              (Words{"executa__echo", "executa__recall", "mcp__echo", "webcodex__echo"}));
    for (const std::string plugin : {"executa", "webcodex", "mcp"}) {
      const std::string result =
          at(client.call(plugin + "__echo", R"({"text":"hi","n":12345678901234567890123})"), "result");
      EXPECT_EQ(at(result, "structuredContent"), R"({"text":"hi","n":12345678901234567890123})");
      EXPECT_EQ(each_of(at(result, "content"), "text"), Words{at(result, "structuredContent")});
      EXPECT_EQ(text_at(result, "resultType"), revision == kModern ? "complete" : "");
    }
  }
}

TEST_F(GatewayOnStdio, OnePluginKeepsItsBareNames) {
  const std::string folder = data.add_mock("shop", "", {}, "executa");
  EXPECT_EQ(tool_names(StdioClient(data, {}).ask("tools/list")), (Words{"echo", "recall"}));
  data.add_mock("desk", "", {}, "webcodex");
  EXPECT_EQ(tool_names(StdioClient(data, {"desk"}).ask("tools/list")), Words{"echo"});
  StdioClient client(data, {folder});
  EXPECT_EQ(at(client.call("echo"), "result.isError"), "false");
  EXPECT_EQ(at(client.ask("server/discover"), "result.capabilities"), R"({"tools":{"listChanged":true}})");
  EXPECT_EQ(at(client.ask("prompts/list"), "error.code"), "-32601");
}

TEST_F(GatewayOnStdio, CallsAToolByItsShortenedName) {
  data.add_mock("acme.shop",
                R"({"tools": [{"name": "a.b", "reply": {"is": "dot"}}, {"name": "a_b", "reply": {"is": "bar"}}]})", {},
                "webcodex");
  data.add_mock("other", "", {}, "webcodex");
  const Words names = tool_names(StdioClient(data, {"--list-timeout=600"}).ask("tools/list"));
  // This one has never been asked for a list.
  StdioClient client(data, {});
  EXPECT_EQ(text_at(client.call(names.at(0)), "result.structuredContent.is"), "bar");
  EXPECT_EQ(text_at(client.call(names.at(1)), "result.structuredContent.is"), "dot");
  EXPECT_CONTAINS(client.call("acme.shop__a.b"), "did you mean \\\"" + names.at(1));
}

TEST_F(GatewayOnStdio, OffersOnlyTheChosenTools) {
  const std::string script = R"({"tools": [{"name": "read", "reply": 1}, {"name": "wipe.all", "reply": 1}]})";
  for (const std::string dialect : {"executa", "mcp"}) data.add_mock(dialect, script, {}, dialect);
  StdioClient client(
      data, {"--offer=mcp__*", "--offer=read", "--hide=wipe.*", "--hide=echo", "--hide=wpie", "--list-timeout=600"});
  EXPECT_EQ(tool_names(client.ask("tools/list")), (Words{"executa__read", "mcp__read"}));
  client.gateway.wait_for_error_output(R"(--hide "wpie" matches no tool)");
  for (const std::string name : {"mcp__echo", "mcp__wipe.all", "executa__recall", "read"})
    EXPECT_EQ(at(client.call(name), "error.code"), "-32602") << name;
  EXPECT_CONTAINS(client.call("mcp__raed"), R"(did you mean \"mcp__read\"?)");
}

TEST_F(GatewayOnStdio, RefusesPluginsThatItCannotOffer) {
  data.add_mock("agent", "", {}, "acp");
  const std::string folder = data.add_mock("shop", "", {}, "executa");
  const DataFolder elsewhere;
  const std::pair<Words, std::string> mistakes[] = {
      {{"agent"}, "has no tools; it speaks the acp dialect"},
      {{"shpo"}, "shpo"},
      {{"shop", folder}, "is given twice"},
      {{"shop", elsewhere.add_mock("shop", "", {}, "mcp")}, "have the same id"}};
  for (const auto& [arguments, complaint] : mistakes) {
    const Finished finished = run_gateway(arguments);
    EXPECT_EQ(finished.status, 2);
    EXPECT_CONTAINS(finished.err, complaint);
  }
}

TEST_F(GatewayOnStdio, DoesNotStartItselfWithoutEnd) {
  const std::string file = (data.path() / "mcp.json").string();
  data.write("mcp.json", R"({"mcpServers": {"notes": {"command": "plugboard-mock", "args": ["mcp"]},
    "self": {"command": "plugboard", "args": ["mcp", "--mcp-config", "mcp.json"]}}})");
  const std::string listed = StdioClient(data, {"--mcp-config", file, "--list-timeout=600"}).ask("tools/list");
  EXPECT_EQ(tool_names(listed), Words{"notes__echo"});
  EXPECT_LACKS(listed, "plugboard/missing");
}

TEST_F(GatewayOnStdio, StopsItsPluginsAtTheEndOfItsInputOrOnASignal) {
  data.add_mock("p", kTellsItsPid, {}, "mcp");
  constexpr int kNoSignal = 0;
  for (const int signal : {kNoSignal, SIGINT, SIGTERM}) {
    StdioClient client(data, {});
    const int open = client.send("tools/call", call_params("hang"));
    const int pid = std::stoi(at(client.call("pid"), "result.structuredContent.pid"));
    if (signal == kNoSignal) {
      client.gateway.close_stdin();
    } else {
      client.gateway.signal(signal);
    }
    EXPECT_EQ(client.gateway.wait().code, 0);
    EXPECT_FALSE(is_running(pid));
    EXPECT_EQ(failure_in(client.response_to(open)), "plugin_manager_stopping outcome_unknown");
  }
}

TEST_F(GatewayOnStdio, ReadsLinesAsUsersSaveThem) {
  const std::string ping = R"({"jsonrpc":"2.0","id":"p","method":"ping"})";
  const Finished finished = run_gateway({}, "\xef\xbb\xbf" + ping + "\r\n\r\n{oops\n[]\n " + ping);
  const std::string pong = R"({"jsonrpc":"2.0","id":"p","result":{}})"
                           "\n";
  EXPECT_EQ(finished.status, 0);
  EXPECT_TRUE(finished.out.starts_with(pong) && finished.out.ends_with(pong)) << finished.out;
  EXPECT_CONTAINS(finished.out, R"({"jsonrpc":"2.0","error":{"code":-32700,)");
  EXPECT_CONTAINS(finished.out, "only 2025-03-26 has batches");
  EXPECT_CONTAINS(finished.err, "no plugin with tools is in");
}

TEST_F(GatewayOnStdio, TakesAHandshakeAfterAProbeAndThenBatches) {
  data.add_mock("p", "", {}, "executa");
  StdioClient client(data, {});
  EXPECT_EQ(at(client.ask("server/discover"), "result.supportedVersions"), R"(["2026-07-28"])");
  client.persona.revision = "2025-03-26";
  EXPECT_EQ(at(client.ask("tools/list"), "error.code"), "-32602");
  EXPECT_EQ(text_at(client.ask("initialize", client.persona.handshake()), "result.protocolVersion"), "2025-03-26");
  client.gateway.write("[" + client.persona.request(8, "tools/call", call_params("echo")) +
                       R"(,{"jsonrpc":"2.0","method":"n"},)" + client.persona.request(9, "ping", "{}") + "]\n");
  const std::string batch = client.take("[{");
  EXPECT_EQ((Words{at(batch, "0.id"), at(batch, "1.id"), at(batch, "2.id")}), (Words{"9", "8", ""}));
}

TEST_F(GatewayOnStdio, DropsAResultThatHasNoRoom) {
  data.add_mock("p", R"({"tools": [{"name": "large", "reply": {"text": "${500000|fill}"}}]})", {}, "executa");
  const std::string response = StdioClient(data, {"--max-memory=1MiB"}).call("large");
  EXPECT_EQ(at(response, "error.data"), R"({"code":"out_of_memory","outcome":"completed"})");
}

TEST_F(GatewayOnStdio, ABrokenManifestHidesNoOtherPlugin) {
  data.add_mock("sound", "", {}, "webcodex");
  const std::string broken =
      std::filesystem::path(data.write("plugins/broken/plugboard.toml", "id = ")).parent_path().string();
  StdioClient client(data, {broken, "sound"});
  EXPECT_EQ(tool_names(client.ask("tools/list")), Words{"sound__echo"});
  client.gateway.wait_for_error_output("plugboard.toml");
  EXPECT_EQ(run_gateway({broken}).status, 2);
}

}  // namespace
}  // namespace plugboard::test
