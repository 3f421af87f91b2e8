#include <csignal>

#include <fcntl.h>
#include <sys/wait.h>

#include "support/harness.hpp"

namespace plugboard::test {
namespace {

using namespace process;

std::string launch_error(const Words& argv, const std::filesystem::path& cwd = {}) {
  const auto outcome = launch({argv, cwd, own_environment()}, nullptr);
  EXPECT_EQ(::waitpid(-1, nullptr, WNOHANG), -1) << "a failed launch left a child";
  return std::get<LaunchError>(outcome).message;
}

TEST(Child, TellsAnExitStatusFromASignal) {
  EXPECT_EQ(Program({"sh", "-c", "exit 9"}).wait().describe(), "exited with status 9");
  EXPECT_EQ(Program({"sh", "-c", "kill -9 $$"}).wait().describe(), "was killed by signal 9 (SIGKILL)");
}

TEST(Child, StartsWithNoSignalIgnoredOrBlockedAndOnlyItsPipes) {
  const Descriptor inheritable(::open("/dev/null", O_RDONLY));
  sigset_t blocked;
  ::sigemptyset(&blocked);
  ::sigaddset(&blocked, SIGUSR1);
  ::sigprocmask(SIG_BLOCK, &blocked, nullptr);

  const std::string status = run({"cat", "/proc/self/status"}).out;
  EXPECT_CONTAINS(status, "SigBlk:\t0000000000000000");
  EXPECT_CONTAINS(status, "SigIgn:\t0000000000000000");
  EXPECT_EQ(run({"sh", "-c", "ls /proc/$$/fd; true"}).out, "0\n1\n2\n");
}

// With this many, a child is made in another way, which copies only the low descriptors.
TEST(Child, AmongManyStillGetsOnlyItsPipesAndLeavesOursAlone) {
  std::vector<Launched> many;
  while (many.size() < 100) many.push_back(std::get<Launched>(launch({{"cat"}, {}, own_environment()}, nullptr)));
  EXPECT_GT(many.back().pipes.output.get(), 512);
  const auto own_stdout = std::filesystem::read_symlink("/proc/self/fd/1");

  EXPECT_EQ(run({"sh", "-c", "ls /proc/$$/fd; cat"}, "input").out, "0\n1\n2\ninput");
  const auto refused = launch({{"/dev/null"}, {}, own_environment()}, nullptr);
  EXPECT_CONTAINS(std::get<LaunchError>(refused).message, "cannot start \"/dev/null\"");
  EXPECT_EQ(std::filesystem::read_symlink("/proc/self/fd/1"), own_stdout);
  // Each sees the end of its stdin only if no other has kept a copy.
  for (Launched& each : many) {
    each.pipes.input = {};
    int status = -1;
    EXPECT_EQ(::waitpid(each.pid, &status, 0), each.pid);
    EXPECT_EQ(status, 0);
  }
}

TEST(Child, IsSeenToExitWhileADescendantHoldsItsPipesAndTakesThatWithIt) {
  int descendant = 0;
  {
    Program parent({"sh", "-c", "sleep 600 & echo $!"});
    EXPECT_EQ(parent.wait().code, 0);
    descendant = std::stoi(parent.out);
    EXPECT_TRUE(is_running(descendant));
  }
  EXPECT_TRUE(ends(descendant));
}

TEST(Child, CanBeStartedFromTheExitOfAnother) {
  const auto loop = make_event_loop();
  Child::Started current;
  int exits = 0;
  std::function<void()> start_one = [&] {
    current = std::get<Child::Started>(Child::start(*loop, {{"true"}, {}, own_environment()}, nullptr, [&](ExitStatus) {
      if (++exits < 50) start_one();
    }));
  };
  start_one();
  EXPECT_TRUE(run_until(*loop, [&] { return exits == 50; }, kPatience));
}

TEST(Subprocess, DeliversAllOutputBeforeTheExitAndMayBeDroppedByAHandler) {
  const auto loop = make_event_loop();
  std::shared_ptr<Subprocess> running;
  std::string seen;
  const auto on_exit = [&](ExitStatus status) {
    seen += status.describe();
    running.reset();
  };
  running =
      std::get<0>(Subprocess::start(*loop, {{"sh", "-c", "read x; echo $x; exit 3"}}, nullptr,
                                    {.on_output = [&](std::string_view bytes) { seen += bytes; }, .on_exit = on_exit}));
  running->input().push("hello\n");
  ASSERT_TRUE(run_until(*loop, [&] { return !running; }, kPatience));
  EXPECT_EQ(seen, "hello\nexited with status 3");
}

TEST(Launch, NamesTheCauseOfAFailure) {
  const TempFolder folder;
  EXPECT_CONTAINS(launch_error({"no-such-program"}), "\"no-such-program\": no executable of that name is on PATH");
  EXPECT_CONTAINS(launch_error({"./gone"}, folder.path()), "there is no file");
  EXPECT_CONTAINS(launch_error({"true"}, folder.path() / "gone"), "working directory");
  EXPECT_CONTAINS(launch_error({folder.write("plain", "#!/bin/sh\n")}), "chmod +x");
  EXPECT_CONTAINS(launch_error({folder.write_program("crlf", "#!/bin/sh\r\n")}), "CR LF");
  EXPECT_CONTAINS(launch_error({folder.write_program("bom", "\xef\xbb\xbf#!/bin/sh\n")}), "byte order mark");
  EXPECT_CONTAINS(launch_error({folder.write_program("bare", "print(1)\n")}), "nor a script with a #! line");
  EXPECT_CONTAINS(launch_error({folder.write_program("lost", "#!/no/python\n")}), "(#!/no/python) was not found");
}

}  // namespace
}  // namespace plugboard::test
