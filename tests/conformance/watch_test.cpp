#include <csignal>

#include "plugboard/conformance/shell.hpp"
#include "plugboard/conformance/watcher.hpp"
#include "support/harness.hpp"

namespace plugboard::test {
namespace {

namespace fs = std::filesystem;

class CheckerWatch : public ::testing::Test {
 protected:
  // Gives the output of the next check.
  static std::string next_check(Program& checker) {
    checker.wait_for_error_output("Ctrl-C ends it");
    checker.wait_for_output("Rules: ");
    checker.err.clear();
    return std::exchange(checker.out, "");
  }

  void write_plugin(const std::string& prelude) const {
    data.write("plugins/p/main.sh", prelude + "\nexec " + program("plugboard-mock") + " executa\n");
  }

  DataFolder data;
  std::string folder = data.add("p", "executa", {"sh", "main.sh"});
};

TEST_F(CheckerWatch, ChecksAgainAfterEachChangeUntilInterrupted) {
  write_plugin("");
  Program checker({program("plugboard-check"), "--watch", "--idle", "0", "--json", folder + "/report.json", folder});
  EXPECT_LACKS(next_check(checker), "NOT CONFORMANT");
  write_plugin("echo Loading");
  const std::string broken = next_check(checker);
  EXPECT_CONTAINS(broken, "FAIL framing/no-stray-text");
  EXPECT_LACKS(broken, "--watch");

  const std::string manifest = read_file(folder + "/plugboard.toml");
  fs::remove(folder + "/plugboard.toml");
  checker.wait_for_error_output("Ctrl-C ends it");
  EXPECT_CONTAINS(std::exchange(checker.err, ""), "has no plugin manifest");
  write_plugin("");
  data.write("plugins/p/plugboard.toml", manifest);
  checker.wait_for_output(" 0 failed");
  checker.signal(SIGINT);
  EXPECT_EQ(checker.wait().signal, SIGINT);
}

TEST_F(CheckerWatch, WatchesTheFolderOfACommandsScript) {
  write_plugin(R"(. "${0%/*}/part.sh")");
  data.write("plugins/p/part.sh", "");
  Program checker(
      {program("plugboard-check"), "--watch", "--idle", "0", "--dialect", "executa", "--", "sh", folder + "/main.sh"});
  EXPECT_LACKS(next_check(checker), "NOT CONFORMANT");
  data.write("plugins/p/part.sh", "echo Loading");
  EXPECT_CONTAINS(next_check(checker), "NOT CONFORMANT");
}

TEST_F(CheckerWatch, RefusesAFolderThatIsNotThere) {
  const Finished refused = run({program("plugboard-check"), "--watch", folder + "/none"});
  EXPECT_EQ(refused.status, 2);
  EXPECT_CONTAINS(refused.err, "not a folder");
}

// The change that counts sorts last, so any other that counted would be named in its place.
TEST_F(CheckerWatch, WhatThePluginAndItsToolsWriteIsNoChange) {
  write_plugin("");
  conformance::Watcher watcher({.folder = folder, .outputs = {folder + "/a-report.json"}});
  watcher.before_check();
  data.write("plugins/p/a-state.json", "written by the plugin");
  write_plugin("");
  watcher.after_check();
  for (const std::string file : {".git/index", "__pycache__/a.pyc", "a-report.json", "a.log", "node_modules/a/a.js"})
    data.write("plugins/p/" + file, "new");
  const std::string data_file = data.write("plugins/p/words.txt", "new");
  EXPECT_EQ(watcher.wait_for_change(), data_file);
}

TEST_F(CheckerWatch, AnEditDuringACheckIsNotMissed) {
  const std::string calls = data.write("calls.json", "[]");
  conformance::Watcher watcher({.folder = folder, .inputs = {calls}});
  for (const std::string file : {"plugins/p/main.sh", "calls.json"}) {
    watcher.before_check();
    const std::string edited = data.write(file, "edited");
    watcher.after_check();
    EXPECT_EQ(watcher.wait_for_change(), edited);
  }
}

class CheckerProgress : public CheckerWatch {
 protected:
  // The plugin does not start until the FIFO has been written to.
  Words on_terminal(const std::string& setup, const Words& arguments) const {
    make_fifo(folder + "/gate");
    write_plugin("if [ -p gate ]; then cat gate; rm gate; fi");
    const Words command = concat({program("plugboard-check")}, arguments);
    return {"script", "-qec", setup + "; " + conformance::shell_command(command), "/dev/null"};
  }
  void open_gate() const { run({"sh", "-c", R"(: >"$0/gate")", folder}); }
};

TEST_F(CheckerProgress, NamesTheRuleThatIsRunningAndIsErasedAtTheEnd) {
  Program checker(on_terminal("stty cols 24", {"--idle", "0", folder}), {{"TERM", "xterm"}, {"NO_COLOR", "1"}});
  checker.wait_for_output("] init");
  open_gate();
  EXPECT_EQ(checker.wait().code, 0);
  const std::size_t last = checker.out.rfind("\r\x1b[K");
  EXPECT_LACKS(checker.out.substr(last), " s, [");
  EXPECT_CONTAINS(checker.out.substr(last), "CONFORMANT");
  const std::size_t line = checker.out.rfind("\x1b[K", checker.out.find("] init")) + 3;
  EXPECT_EQ(checker.out.find('\r', line) - line, 23);
}

TEST_F(CheckerProgress, CountsGeneratedConversations) {
  Program checker(on_terminal("true", {"fuzz", "--runs", "2", folder}), {{"TERM", "xterm"}});
  checker.wait_for_output("s, conversation 0");
  open_gate();
  checker.wait_for_output("s, conversation 1");
  EXPECT_EQ(checker.wait().code, 0);
}

TEST_F(CheckerProgress, IsNotShownWithoutATerminal) {
  write_plugin("");
  EXPECT_EQ(run({program("plugboard-check"), "--idle", "0", folder}, "", {{"TERM", "xterm"}}).err, "");
}

}  // namespace
}  // namespace plugboard::test
