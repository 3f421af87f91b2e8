#include <csignal>

#include "support/harness.hpp"

namespace plugboard::test {
namespace {

class Cli : public ::testing::Test {
 protected:
  Finished plugboard(Words arguments, const std::string& input = "") {
    arguments.insert(arguments.begin(), program("plugboard"));
    return run(arguments, input, {{"ORA_DATA_DIR", data.path().string()}});
  }

  DataFolder data;
};

TEST_F(Cli, EveryProgramHasHelpAndAVersion) {
  for (const std::string name : {"plugboard", "plugboard-check", "plugboard-mock", "plugboard-tunnel"}) {
    EXPECT_CONTAINS(run({program(name), "--help"}).out, "Usage: " + name);
    EXPECT_TRUE(run({program(name), "--version"}).out.starts_with(name + " 0."));
    EXPECT_EQ(run({program(name), "--no-such-option"}).status, 2);
  }
}

TEST_F(Cli, ScanListsPluginsAndFailsOnAProblem) {
  data.add_mock("p", "", {}, "ora-ipc", R"(name = "P\u001b[2J")");
  EXPECT_EQ(plugboard({"scan"}).out,
            "ID  DIALECT  KIND       VERSION  NAME\np   ora-ipc  workbench  0.0.0    P\\x1b[2J\n");
  data.write("plugins/q/package.json", "{");
  const Finished broken = plugboard({"scan"});
  EXPECT_EQ(broken.status, 1);
  EXPECT_CONTAINS(broken.err, (std::filesystem::path("q") / "package.json: line 1, column 2").string());
  EXPECT_EQ(text_at(plugboard({"scan", "--json"}).out, "plugins.0.id"), "p");
}

TEST_F(Cli, CallPrintsTheResultOfAnIdOrAFolder) {
  const std::string folder = data.add_mock("p");
  EXPECT_EQ(plugboard({"call", "p", "echo", R"({"n": 1e999})"}).out, "{\"n\":1e999}\n");
  EXPECT_EQ(plugboard({"call", folder + "/", "echo", "-"}, "\xef\xbb\xbf{}\r\n").out, "{}\n");
}

TEST_F(Cli, CallRunsAToolOfEitherDialectAndFailsWithIt) {
  for (const std::string dialect : {"webcodex", "executa"}) {
    data.add_mock(dialect, R"({"tools": [{"name": "sulk", "fail": "not today"}]})", {}, dialect);
    EXPECT_CONTAINS(plugboard({"call", dialect}).out, R"({"name":"sulk",)");
    const Finished echoed = plugboard({"call", dialect, "echo", R"({"text":"hi"})"});
    EXPECT_EQ(echoed.status, 0);
    EXPECT_CONTAINS(echoed.out, R"({"text":"hi"})");
    const Finished failed = plugboard({"call", dialect, "sulk"});
    EXPECT_EQ(failed.status, 1);
    EXPECT_CONTAINS(failed.out, "not today");
  }
  EXPECT_EQ(plugboard({"call", "executa", "--method", "health"}).out, "{\"status\":\"ready\"}\n");
}

TEST_F(Cli, CallMakesNoDataFolderUntilAPluginUsesItsStorage) {
  const std::string unused = (data.path() / "unused").string();
  const auto call = [&](const std::string& dialect, const std::string& tool, const std::string& arguments) {
    const std::string plugin = data.add_mock(dialect, "", {}, dialect);
    return run({program("plugboard"), "call", "--data-dir", unused, plugin, tool, arguments});
  };
  for (const std::string dialect : {"mcp", "webcodex", "executa"})
    EXPECT_EQ(call(dialect, "echo", R"({"text":"a"})").status, 0) << dialect;
  EXPECT_FALSE(std::filesystem::exists(unused));
  const Finished recalled = call("executa", "recall", R"({"key":"k"})");
  EXPECT_EQ(recalled.status, 0) << recalled.out << recalled.err;
  EXPECT_TRUE(std::filesystem::is_directory(unused + "/plugin-data/executa"));
}

TEST_F(Cli, CallShowsATracebackLineByLine) {
  data.add_mock("p", R"({"on": [{"method": "echo", "do": [{"log": "Traceback:\n  line 3\nKeyError"}, {"exit": 1}]}]})");
  const std::string told = plugboard({"call", "p", "echo"}).err;
  EXPECT_CONTAINS(told,
                  "[plugin_eof, outcome_unknown]; its last stderr lines:\n  Traceback:\n    line 3\n  KeyError\n");
  EXPECT_EQ(told.find("KeyError"), told.rfind("KeyError"));
}

TEST_F(Cli, CallTellsAFailureFromAMistake) {
  data.add_mock("p");
  const Finished failed = plugboard({"call", "p", "nope"});
  EXPECT_EQ(failed.status, 1);
  EXPECT_CONTAINS(failed.err, "error -32601");
  EXPECT_EQ(plugboard({"call", "p", "echo", "{oops"}).status, 2);
  EXPECT_EQ(plugboard({"call", "q", "echo"}).status, 2);
  EXPECT_EQ(plugboard({"call", "p", "echo", "[1]"}).status, 2);
  data.add_mock("dead", "", {"exits-at-start"});
  EXPECT_CONTAINS(plugboard({"call", "dead", "echo"}).err, "[plugin_eof, not_started]");
  EXPECT_EQ(
      run({"sh", "-c", R"("$0" call p echo --data-dir "$1" >/dev/full)", program("plugboard"), data.path().string()})
          .status,
      1);
  for (const char* seconds : {"0", "-1", "nan", "soon"})
    EXPECT_EQ(plugboard({"call", "p", "echo", "--call-timeout", seconds}).status, 2);
}

TEST_F(Cli, PromptPrintsTheAgentsWordsAsText) {
  data.add_tunnel("agent");
  const Finished said = plugboard({"prompt", "agent", "a\n\x1b[2Jb"});
  EXPECT_EQ(said.status, 0);
  EXPECT_EQ(said.out, "You said: a\n\\x1b[2Jb\n");
  EXPECT_TRUE(plugboard({"prompt", "agent", "--json", "hi"}).out.ends_with("{\"type\":\"end\"}\n"));
  EXPECT_EQ(plugboard({"prompt", "agent", "/fail"}).status, 1);
}

TEST_F(Cli, PromptRejectsWhatItCannotAskAbout) {
  data.add_tunnel("agent");
  EXPECT_EQ(plugboard({"prompt", "agent", "/permission"}).out, "permission: reject\n");
  EXPECT_EQ(plugboard({"prompt", "agent", "/permission", "--permissions", "allow"}).out, "permission: allow\n");
}

TEST_F(Cli, AnInterruptCancelsThePrompt) {
  Program prompt(
      {program("plugboard"), "prompt", "--data-dir", data.path().string(), data.add_tunnel("agent"), "/wait"});
  prompt.wait_for_output("waiting");
  prompt.signal(SIGINT);
  EXPECT_EQ(prompt.wait().code, 130);
  EXPECT_CONTAINS(prompt.err, "cancelled");
}

}  // namespace
}  // namespace plugboard::test
