#include "support/harness.hpp"

namespace plugboard::test {
namespace {

class UnusedFlags : public ::testing::Test {
 protected:
  static Finished run_ours(Words command, const std::string& input = "") {
    command.front() = program(command.front());
    return run(command, input);
  }

  DataFolder data;
  std::string plugin = data.add_mock("p");
  std::string transcript = source_path("tests/released/stored/transcript.jsonl").string();
};

TEST_F(UnusedFlags, ThoseThatDoNotApplyAreRefused) {
  const std::pair<Words, std::string> cases[] = {
      {{"--dialect", "executa", "client", "--", "true"}, "only as acp"},
      {{"client", "--dialect", "executa", "--", "true"}, "only as acp"},
      {{"--dialect", "acp", "host", "--", "true"}, "only as ora-ipc"},
      {{"--exercise", "client", "--", "true"}, "--exercise does not apply to client"},
      {{"--watch", "host", "--", "true"}, "--watch does not apply to host"},
      {{plugin, "client", "--", "true"}, "does not apply to client"},
      {{"--json", "report.json", "fuzz", plugin}, "--json does not apply to fuzz"},
      {{"--json", "report.json", "rules"}, "--json does not apply to rules"},
      {{"--only", "json/*", "replay", transcript}, "--only does not apply to replay"},
      {{"--timeout", "1", "fuzz", "--timeout", "2", plugin}, "both before and after"},
      {{"rules", "--", "true"}, "does not apply to rules"},
      {{"rules", "explain", "json/utf-8"}, "not expected"},
      {{"replay", "--dialect", "acp", transcript}, "the transcript is of executa"}};
  for (auto [arguments, reason] : cases) {
    arguments.insert(arguments.begin(), "plugboard-check");
    const Finished refused = run_ours(arguments);
    EXPECT_EQ(refused.status, 2) << reason;
    EXPECT_CONTAINS(refused.err, reason);
  }
  EXPECT_CONTAINS(run_ours({"plugboard", "call", "--method", plugin}).err, "--method needs a name");
  EXPECT_CONTAINS(run_ours({"plugboard", "--bogus"}).err, "--bogus");
}

TEST_F(UnusedFlags, OneThatASubcommandHasMayStandBeforeIt) {
  EXPECT_EQ(run_ours({"plugboard-check", "--dialect", "webcodex", "rules"}).out,
            run_ours({"plugboard-check", "rules", "--dialect", "webcodex"}).out);
  EXPECT_CONTAINS(run_ours({"plugboard-check", "--seed", "7", "fuzz", "--runs", "1", plugin}).out, "of seed 7");
  const Finished client =
      run_ours({"plugboard-check", "--dialect", "acp", "--json", "-", "client", "--shard", "1/20", "--",
                program("plugboard"), "prompt", "--data-dir", data.path().string(), "{plugin}", "Hello"});
  EXPECT_EQ(at(client.out, "conformant"), "true") << client.err;
}

TEST_F(UnusedFlags, ThoseWithNoEffectAreNamed) {
  const std::string tools = data.add_mock("t", "", {}, "executa");
  const std::string reverse = data.write("reverse.json", R"({"no/such": {}})");
  const std::pair<Words, std::string> cases[] = {
      {{"plugboard-check", "--seed", "2", "--only", "json/utf-8", "--idle", "0", plugin}, "--seed has no effect"},
      {{"plugboard-check", "replay", "--timeout", "2", transcript}, "--timeout has no effect"},
      {{"plugboard-check", "fuzz", "--runs", "1", "--reverse", reverse, plugin},
       "\"no/such\" in --reverse was never used"},
      {{"plugboard", "prompt", "--permissions", "allow", "--permission-timeout", "1", "--data-dir",
        data.path().string(), data.add_mock("a", "", {}, "acp"), "Hello"},
       "--permission-timeout has no effect"},
      {{"plugboard-check", "--credential", "A=b", "--idle", "0", tools}, "--credential reaches no tool"},
      {{"plugboard-check", "--credential", "A=b", "--idle", "0", "--exercise", tools}, "the plugin does not declare"},
      {{"plugboard", "call", "--runner-toml", reverse, "--data-dir", data.path().string(), tools},
       "--runner-toml has no effect"},
      {{"plugboard-mock", "executa", "--", "--fault", "banner"}, "what follows -- is ignored"},
      {{"plugboard-orca", "dist/plugin.js"}, "ignored"}};
  for (const auto& [command, notice] : cases) {
    const Finished finished = run_ours(command);
    EXPECT_EQ(finished.status, 0) << notice;
    EXPECT_CONTAINS(finished.err, notice);
  }
}

TEST_F(UnusedFlags, ASlipInTheCheckersCommandLineIsPointedOut) {
  const std::pair<Words, std::string> cases[] = {
      {{"--excercise", plugin}, "Did you mean --exercise?"},
      {{"--dialect", "mcp", "python3", "server.py"}, "goes after --"},
      {{"--dialect", "mcp", "--", "python3 server.py"}, "give each as a word of its own"},
      {{"--dialect", "mcp", "--", "false", "--exercise"}, "--exercise stands after --"},
      {{"client", "--", "false"}, "for an MCP client, put {server} in it"},
      {{"client", "--", "false", "{sever}"}, "did you mean {server}?"}};
  for (const auto& [arguments, advice] : cases)
    EXPECT_CONTAINS(run_ours(concat({"plugboard-check"}, arguments)).err, advice);
  EXPECT_LACKS(run_ours({"plugboard-check", "client", "--", "false", "{server}"}).err, "ACP client");
}

TEST_F(UnusedFlags, TheOrcaPluginReadsThoseThatItsHelpLists) {
  const Finished finished =
      run_ours({"plugboard-orca", "--dialect", "executa"}, R"({"jsonrpc":"2.0","id":1,"method":"describe"})"
                                                           "\n");
  EXPECT_EQ(text_at(finished.out, "result.name"), "plugboard-orca") << finished.err;
}

}  // namespace
}  // namespace plugboard::test
