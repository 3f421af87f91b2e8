#include "support/served.hpp"

namespace plugboard::test {
namespace {

namespace fs = std::filesystem;

// The SDK as `npm pack` gives it, under each runtime.
class PackedSdk : public Served, public ::testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    fs::copy(source_path("host/sdk/ts"), data.path() / "sdk", fs::copy_options::recursive);
    const Finished packed =
        run({"sh", "-ec", R"(cd "$0/sdk"; npm pack --silent; mkdir -p ../node_modules/@plugboard/plugin-sdk
                                                 tar xf *.tgz -C ../node_modules/@plugboard/plugin-sdk --strip-components=1)",
             data.path().string()});
    ASSERT_EQ(packed.status, 0) << packed.out << packed.err;
  }
  [[nodiscard]] std::string runtime() const { return GetParam() == "bun" ? typescript_runtime() : "node"; }
};

INSTANTIATE_TEST_SUITE_P(, PackedSdk, ::testing::Values("bun", "node"), param_as_name);

TEST_P(PackedSdk, ServesAnAwkwardPluginSoundly) {
  const std::string main = data.write("awkward.mjs", read_file(source_path("tests/sdk/awkward-plugin.mjs")));
  const std::string folder = data.add("awkward", "ora-ipc", {runtime(), main});
  data.add("logged", "ora-ipc", {"sh", "-c", R"(exec "$0" "$1" 2>>log)", runtime(), main});
  data.add("failing", "ora-ipc", {runtime(), main}, "[env]\nFAIL_ACTIVATION = '1'");
  EXPECT_CONTAINS(run({program("plugboard-check"), folder}).out, " 0 failed, 0 warned, 0 noted, 0 blocked");

  const std::string plugin = start("logged");
  HttpClient stream = events(plugin);
  EXPECT_EQ(text_at(invoke(plugin, "whoami").body, "result.1"), (data.path() / "plugin-data/logged").string());
  EXPECT_EQ(at(invoke(plugin, "noisy").body, "result"), "null");
  EXPECT_EQ(at(invoke(plugin, "throws").body, "error.rpc"), R"({"code":-32001,"message":"boom","data":{"why":1}})");
  EXPECT_CONTAINS(invoke(plugin, "large").body, "over the limit of 8388608");
  EXPECT_CONTAINS(invoke(plugin, "deep").body, "deeper than 64");
  EXPECT_EQ(summary(invoke(plugin, "bigint")), "502 plugin_rpc_error completed");
  invoke(plugin, "tells");
  EXPECT_EQ(at(stream.line_with("progress"), "params"), R"({"done":1})");
  post(plugin + "/stop");
  EXPECT_EQ(read_file(data.path() / "plugins/logged/log"),
            "stray banner\nstray write\nstray bytes\nstray child\n[plugin:info] aborted\ndeactivated\n[plugin:info] "
            "disposed second\n[plugin:info] disposed first\n");
  EXPECT_CONTAINS(try_start("failing").body, "no database");
}

TEST_P(PackedSdk, TunnelsAnAgentWithNoneOfUpstreamsFaults) {
  const std::string main = data.write("agent.mjs", R"(import { definePlugin } from "@plugboard/plugin-sdk";
    import { runAgentBootstrap } from "@plugboard/plugin-sdk/bootstrap/agent";
    definePlugin({ agentPath: process.argv[2], agentArgs: ["acp"] });
    runAgentBootstrap();)");
  const std::string folder = data.add("agent", "ora-ipc", {runtime(), main, program("plugboard-mock")});
  data.add("missing", "ora-ipc", {runtime(), main, "no-such-agent"});
  EXPECT_CONTAINS(run({program("plugboard-check"), "--exercise", folder}).out,
                  " 0 failed, 0 warned, 0 noted, 0 blocked");
  EXPECT_CONTAINS(post(start("missing") + "/connect").body, R"(\"no-such-agent\" cannot be started)");

  const std::string agent = start("agent");
  const std::string session = new_session(agent);
  const std::string exact = R"({"n":9007199254740993,"s":"\ud83d \\\"}"})";
  EXPECT_EQ(
      at(post(agent + "/forward", R"({"message":{"method":"echo","params":)" + exact + "}}").body, "result.response"),
      exact);

  HttpClient asking = prompt(agent, session, "/permission");
  const std::string id = text_at(asking.line_with("permission_request"), "data.permissionId");
  answer_permission(agent, "session-1", id, "allow");
  EXPECT_EQ(spoken(asking.remaining_lines()), "permission: allow");
  HttpClient waiting = prompt(agent, session, "/wait");
  waiting.line_with("waiting");
  cancel_turn(agent, "session-1");
  EXPECT_CONTAINS(waiting.remaining_lines().at(0), "cancelled");
  EXPECT_EQ(prompt(agent, session, "/stream 3000").remaining_lines().size(), 3002);
  EXPECT_EQ(at(prompt(agent, session, "/fail").remaining_lines().back(), "error.code"), "-32042");
  EXPECT_CONTAINS(prompt(agent, session, "/large 9000000").remaining_lines().back(), "over the limit");
  EXPECT_CONTAINS(prompt(agent, session, "/crash").remaining_lines().back(),
                  "exited with status 7; its last stderr lines: fatal: told to crash");
}

TEST(InstalledSdk, ImportsUnderPlainNode) {
  const TempFolder folder;
  fs::create_directories(folder.path() / "node_modules/@plugboard");
  fs::copy(shared_files() / "sdk-ts", folder.path() / "node_modules/@plugboard/plugin-sdk",
           fs::copy_options::recursive);
  const std::string main = folder.write("main.mjs", R"(
    import { definePlugin } from "@plugboard/plugin-sdk";
    import { runAgentBootstrap } from "@plugboard/plugin-sdk/bootstrap/agent";
    import { serveTools } from "@plugboard/plugin-sdk/tools";
    console.error(definePlugin.name, runAgentBootstrap.name, serveTools.name);)");
  EXPECT_EQ(run({"node", main}).err, "definePlugin runAgentBootstrap serveTools\n");
}

}  // namespace

}  // namespace plugboard::test
