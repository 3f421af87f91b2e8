#include "support/served.hpp"

// What the tests for Linux show with a shell.
namespace plugboard::test {
namespace {

using WindowsHost = Served;

TEST_F(WindowsHost, StopsAStubbornPluginInStagesAndItsChildWithIt) {
  data.add_mock("p", R"({"start": ["ignore-sigterm", "leave-child"], "eof": [{"log": "eof"}, "hang"],
    "on": [{"method": "$/deactivate", "do": [{"log": "deactivate"}, "hang"]}, {"method": "$/exit", "log": "exit"},
           {"method": "child", "reply": "${state.child}"}]})",
                {}, "ora-ipc", "timeouts.stop = 0.5");
  const Finished called = run({"plugboard", "call", "--trace", (data.path() / "plugins/p").string(), "child"});
  const std::size_t exit = called.err.find("stderr  | exit", called.err.find("stderr  | deactivate"));
  EXPECT_NE(called.err.find("(was killed)", called.err.find("stderr  | eof", exit)), std::string::npos) << called.err;
  EXPECT_FALSE(is_running(std::stoi(called.out)));
}

TEST_F(WindowsHost, RunsAnAgentsCommandLineInCmdAndTakesItsPathsInAnyCase) {
  const std::string agent = data.add_mock("agent", "", {}, "acp", "[acp]\nfs = true\nterminal = true");
  data.write("Work/Note.txt", "é\r\n");
  data.write("secret.txt", "secret");
  const auto prompt_with = [&](const std::string& text) {
    return run({"plugboard", "prompt", "--cwd", (data.path() / "Work").string(), agent, text}).out;
  };
  EXPECT_CONTAINS(prompt_with("/run echo one&echo two"), "two");
  EXPECT_CONTAINS(prompt_with("/read " + (data.path() / "WORK" / "note.txt").string()), "é");
  EXPECT_CONTAINS(prompt_with("/read " + (data.path() / "Work" / ".." / "secret.txt").string()),
                  "outside the session's");
}

TEST_F(WindowsHost, RefusesABatchFileOnlyWhereTheDialectsOwnHostDoes) {
  for (const std::string dialect : {"mcp", "webcodex"}) {
    data.write("plugins/" + dialect + "/start.cmd", "@\"%MOCK%\" %*\r\n");
    data.add(dialect, dialect, {"./start", dialect});
  }
  serve({}, {{"MOCK", program("plugboard-mock")}});
  EXPECT_EQ(try_start("mcp").status, 200);
  EXPECT_CONTAINS(try_start("webcodex").body, "is a batch file");
}

TEST_F(WindowsHost, FillsInAClientsFileWithThePathsAndVariablesOfWindows) {
  data.write("project/start.cmd", "@echo started: %* %A% in %CD% >&2\r\n@\"%MOCK%\" mcp\r\n");
  const std::string config = data.write("project/.vscode/mcp.json", R"({"servers": {"s": {
    "command": "${workspaceFolder}\\start", "args": ["${userHome}${/}notes"], "env": {"a": "${env:value}"}}}})");
  const Finished called = run({"plugboard", "call", "--mcp-config", config, "--trace", "s"}, "",
                              {{"MOCK", program("plugboard-mock")}, {"USERPROFILE", R"(D:\home)"}, {"VALUE", "one"}});
  EXPECT_EQ(called.status, 0);
  EXPECT_CONTAINS(called.err, R"(started: D:\home\notes one in )");
  EXPECT_CONTAINS(called.err, R"(\project)");
}

TEST(WindowsRecorder, ChangesNoByte) {
  const TempFolder folder;
  std::string bytes = "{ \"jsonrpc\": \"2.0\", \"method\": \"m\" }\r\nnot JSON \xff\x1a\n";
  for (int i = 0; i < 300000; ++i) bytes += static_cast<char>(i * 7);
  const std::string file = (folder.path() / "recorded.jsonl").string();
  EXPECT_TRUE(run({"plugboard-mock", "record", "-o", file, "--", "windows-child", "echo"}, bytes).out == bytes);
  EXPECT_LACKS(read_file(file), "\r");
  EXPECT_EQ(run({"plugboard-mock", "record", "-o", file, "--", "windows-child", "exit", "9009"}).status, 9009);
  EXPECT_CONTAINS(read_file(folder.path() / "recorded-2.jsonl"), R"("status":9009)");
}

TEST(WindowsWatch, ChecksAgainAtOnceAfterAChangeUntilCtrlC) {
  const DataFolder data;
  const std::string folder = data.add_mock("p", R"({"start": {"log": "one"}})", {}, "executa");
  Program checker({"plugboard-check", "--watch", "--only", "framing/no-stray-text", "--only", "initialize/*", folder});
  checker.wait_for_error_output("Ctrl-C ends it");
  // Of the same size, and perhaps within the same second.
  data.write("plugins/p/script.jsonc", R"({"start": {"raw": "x\n"}})");
  checker.wait_for_output("NOT CONFORMANT");
  checker.signal(SIGINT);
  EXPECT_EQ(checker.wait().describe(), "was ended by Ctrl-C or Ctrl-Break");
}

}  // namespace
}  // namespace plugboard::test
