#include <csignal>

#include "support/harness.hpp"

namespace plugboard::test {
namespace {

// The program under test writes the ids of what must not outlive the checker into a FIFO.
class Interrupt : public ::testing::Test {
 protected:
  void expect_nothing_left(Words arguments) {
    make_fifo(fifo);
    const TempFolder temporary;
    arguments.insert(arguments.begin(), program("plugboard-check"));
    Program checker(arguments, {{"TMPDIR", temporary.path().string()}, {"FIFO", fifo}});
    const std::string pids = run({"cat", fifo}).out;
    checker.signal(SIGINT);
    EXPECT_EQ(checker.wait().signal, SIGINT);
    EXPECT_TRUE(ends(std::stoi(at(pids, "0"))));
    EXPECT_TRUE(ends(std::stoi(at(pids, "1"))));
    EXPECT_TRUE(std::filesystem::is_empty(temporary.path()));
  }

  TempFolder folder;
  std::string fifo = (folder.path() / "pids").string();
};

TEST_F(Interrupt, EndsAPluginThatReadsNothingAndItsChild) {
  expect_nothing_left({"--dialect", "ora-ipc", "--timeout", "600", "--", "sh", "-c",
                       R"(trap '' INT TERM HUP; sleep 600 & echo "[$$, $!]" >"$FIFO"; wait)"});
}

TEST_F(Interrupt, EndsAHostAndTheMocksThatItPutInGroupsOfTheirOwn) {
  expect_nothing_left({"host", "--timeout", "600", "--", "sh", "-c", R"(
    echo '{"start": [{"log": "${pid}"}, "freeze"]}' >"$ORA_DATA_DIR/../mock.jsonc"
    setsid "$0" ora-ipc "${ORA_DATA_DIR%/*}/mock.jsonc" 2>&1 | { read -r mock; echo "[$$, $mock]" >"$FIFO"; sleep 600; })",
                       program("plugboard-mock")});
}

}  // namespace
}  // namespace plugboard::test
