#include "plugboard/sdk/dialects.hpp"
#include "support/checker.hpp"

namespace plugboard::test {
namespace {

namespace fs = std::filesystem;

class Examples : public Checker, public ::testing::WithParamInterface<std::string> {
 protected:
  static fs::path shipped(const std::string& name) { return program("../share/plugboard/plugins") + "/" + name; }

  void expect_flawless(Words target, const std::string& calls = "[]") {
    target.insert(target.begin(), {"--exercise", "--calls", data.write("calls.json", calls)});
    const Finished checked = check(target, bun);
    EXPECT_EQ(rules_with("fail"), Words{}) << checked.out;
    EXPECT_EQ(rules_with("blocked"), Words{});
    EXPECT_GT(rules_with("pass").size(), 50);
    target.insert(target.begin(),
                  {program("plugboard-check"), "fuzz", "--runs", "15", "-o", data.path() / "fuzz.jsonl"});
    const Finished fuzzed = run(target, "", bun);
    EXPECT_EQ(fuzzed.status, 0) << fuzzed.out;
  }

  process::Environment bun{{"ORA_BUN_PATH", tool("tools/bun")}};
};

INSTANTIATE_TEST_SUITE_P(, Examples, ::testing::ValuesIn(sdk::served_dialects()), param_as_name);

TEST_P(Examples, EchoIsFlawless) {
  expect_flawless({"--dialect", GetParam(), "--", program("example-echo"), "--dialect", GetParam()},
                  R"([{"method": "echo", "params": {"text": "é"}}])");
}

TEST_P(Examples, CliIsFlawless) {
  expect_flawless({"--dialect", GetParam(), "--", program("example-cli"), "--dialect", GetParam()},
                  R"([{"method": "demo_cli", "params": {"args": ["echo", "é"]}}])");
}

TEST_F(Examples, TheTypeScriptPluginIsFlawless) { expect_flawless({shipped("example-ts")}, R"([{"method": "echo"}])"); }

TEST_F(Examples, TheTypeScriptAgentIsFlawless) {
  fs::create_symlink(program("plugboard-mock"), data.path() / "opencode");
  bun["PATH"] = data.path().string() + ":" + *process::variable("PATH");
  expect_flawless({shipped("example-ts-agent")});
  EXPECT_EQ(rules_with("skip"), (Words{"calls/answered", "calls/expected", "idle/after-calls"}));
}

TEST_F(Examples, TheirManifestsWork) {
  EXPECT_EQ(run({program("plugboard"), "call", "--data-dir", data.path(), shipped("example-echo"), "echo",
                 R"({"text":"hi"})"})
                .out,
            "{\"text\":\"hi\"}\n");
  EXPECT_EQ(check({shipped("example-cli")}).status, 0);
}

TEST_F(Examples, CliAnswersAsTheGoSdkDoes) {
  const std::string out =
      run({program("example-cli"), "--dialect", "executa"}, R"({"jsonrpc":"2.0","method":"describe","id":1}
{"jsonrpc":"2.0","method":"invoke","params":{"tool":"demo_cli","arguments":{"args":["echo","hello"]}},"id":2}
{"jsonrpc":"2.0","method":"invoke","params":{"tool":"demo_cli","arguments":{"args":["context"],"cwd":"/tmp/demo"},"context":{"credentials":{"TOKEN":"secret"}}},"id":3})")
          .out;
  EXPECT_EQ(text_at(out.substr(0, out.find('\n')), "result.tools.0.name"), "demo_cli");
  EXPECT_EQ(out.substr(out.find('\n')), R"(
{"jsonrpc":"2.0","id":2,"result":{"success":true,"tool":"demo_cli","data":{"output":"hello"}}}
{"jsonrpc":"2.0","id":3,"result":{"success":true,"tool":"demo_cli","data":{"output":"cwd=/tmp/demo token=secret"}}}
)");
}

class NewPlugin : public Examples {
 protected:
  Finished plugboard(Words arguments) {
    arguments.insert(arguments.begin(), {"env", "-C", data.path(), program("plugboard")});
    return run(arguments, "", bun);
  }
};

TEST_F(NewPlugin, InCppBuildsPassesItsCheckAndIsHosted) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "a project of its own is not built with the sanitizers that these libraries need";
#endif
  ASSERT_EQ(plugboard({"new", "webcodex", "greeter"}).status, 0);
  const Finished built =
      run({"sh", "-ec",
           R"(cd "$0/greeter"; cmake -G Ninja -B build; cmake --build build; ctest --test-dir build --no-tests=error)",
           data.path()});
  ASSERT_EQ(built.status, 0) << built.out << built.err;
  EXPECT_CONTAINS(plugboard({"call", "./greeter", "greet", R"({"who":"you"})"}).out, "Hello, you");
}

TEST_F(NewPlugin, InTypeScriptAndForAcpWorksAtOnce) {
  plugboard({"new", "ora-ipc", "scripted", "--typescript"});
  EXPECT_CONTAINS(plugboard({"call", "./scripted", "greet", R"({"who":"you"})"}).out, "Hello, you");
  const std::string scripted = data.path() / "scripted";
  const Finished checked = check({"--calls", scripted + "/calls.json", "--fail-on", "should,untested", scripted}, bun);
  EXPECT_EQ(checked.status, 0) << checked.out;
  plugboard({"new", "acp", "agent"});
  EXPECT_EQ(plugboard({"prompt", "./agent", "hi"}).out, "You said: hi\n");
  EXPECT_CONTAINS(check({"--exercise", data.path() / "agent"}).out, " 0 failed, 0 warned");
}

TEST_F(NewPlugin, RefusesABadNameAndAFolderInUse) {
  data.write("taken/notes.txt", "mine");
  EXPECT_CONTAINS(plugboard({"new", "executa", "taken"}).err, "exists already");
  EXPECT_CONTAINS(plugboard({"new", "executa", "My \"Plugin\""}).err, "name must be");
  EXPECT_CONTAINS(plugboard({"new", "ora", "x", "--typescript"}).err, "--typescript is only for ");
  EXPECT_CONTAINS(plugboard({"new", "acp", "x", "--python"}).err, "--python is only for ");
  EXPECT_CONTAINS(plugboard({"new", "executa", "x", "--python", "--typescript"}).err, "excludes");
  EXPECT_FALSE(fs::exists(data.path() / "x"));
}

}  // namespace

}  // namespace plugboard::test
