#include "plugboard/sdk/dialects.hpp"
#include "support/checker.hpp"

namespace plugboard::test {
namespace {

namespace fs = std::filesystem;

class Examples : public Checker, public ::testing::WithParamInterface<std::string> {
 protected:
  static fs::path shipped(const std::string& name) { return shared_files() / "plugins" / name; }

  void expect_flawless(Words target, const std::string& calls = "[]") {
    target.insert(target.begin(), {"--exercise", "--calls", data.write("calls.json", calls)});
    const Finished checked = check(target, bun);
    EXPECT_EQ(rules_with("fail"), Words{}) << checked.out;
    EXPECT_EQ(rules_with("blocked"), Words{});
    EXPECT_GT(rules_with("pass").size(), 50);
    target.insert(target.begin(),
                  {program("plugboard-check"), "fuzz", "--runs", "15", "-o", (data.path() / "fuzz.jsonl").string()});
    const Finished fuzzed = run(target, "", bun);
    EXPECT_EQ(fuzzed.status, 0) << fuzzed.out;
  }

  process::Environment bun{{"ORA_BUN_PATH", typescript_runtime()}};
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

TEST_F(Examples, TheTypeScriptPluginIsFlawless) {
  expect_flawless({shipped("example-ts").string()}, R"([{"method": "echo"}])");
}

TEST_F(Examples, TheTypeScriptAgentIsFlawless) {
  fs::create_symlink(program("plugboard-mock"), data.path() / "opencode");
  bun["PATH"] = data.path().string() + ":" + *process::variable("PATH");
  expect_flawless({shipped("example-ts-agent").string()});
  EXPECT_EQ(rules_with("skip"), (Words{"calls/answered", "calls/expected", "idle/after-calls"}));
}

TEST_F(Examples, TheirManifestsWork) {
  EXPECT_EQ(run({program("plugboard"), "call", "--data-dir", data.path().string(), shipped("example-echo").string(),
                 "echo", R"({"text":"hi"})"})
                .out,
            "{\"text\":\"hi\"}\n");
  EXPECT_EQ(check({shipped("example-cli").string()}).status, 0);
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

}  // namespace

}  // namespace plugboard::test
