#include <csignal>

#include <fcntl.h>
#include <unistd.h>

#include "support/served.hpp"

namespace plugboard::test {
namespace {

// A plugin that stays at the end of its stdin, and has a child.
const std::string kStubborn = R"({"eof": "freeze", "on": [
  {"method": "spawn", "do": ["leave-child", {"reply": "${state.child}"}]}, {"method": "quit", "exit": 7}]})";

class Guarded : public Served {
 protected:
  void TearDown() override {}

  void start_stubborn() {
    data.add_mock("p", kStubborn);
    instance = start("p");
    plugin = pid_of(instance);
    child = std::stoi(at(invoke(instance, "spawn").body, "result"));
  }
  [[nodiscard]] int guardian() const {
    const std::string host = std::to_string(server->pid());
    std::istringstream children(read_file("/proc/" + host + "/task/" + host + "/children"));
    int newest_other = 0;
    for (int pid = 0; children >> pid;) {
      if (pid != plugin) newest_other = pid;
    }
    return newest_other;
  }
  void expect_all_to_end_with_the_host() {
    server->signal(SIGKILL);
    EXPECT_TRUE(ends(plugin));
    EXPECT_TRUE(ends(child));
  }

  std::string instance;
  int plugin = 0;
  int child = 0;
};

TEST_F(Guarded, AKilledGuardianGetsASuccessorThatKnowsEveryGroup) {
  start_stubborn();
  const int first = guardian();
  send_signal(first, SIGKILL);
  server->wait_for_error_output("a new one has taken over");
  const int second = guardian();
  EXPECT_NE(second, first);

  // A copy of every pipe that the host reads keeps the kernel from doing the guardian's work.
  std::vector<process::Descriptor> copies;
  for (const auto& entry : std::filesystem::directory_iterator("/proc/" + std::to_string(server->pid()) + "/fd")) {
    const std::string about =
        read_file(entry.path().parent_path().string() + "info/" + entry.path().filename().string());
    if (!contains(about, "flags:\t02020001")) continue;
    copies.emplace_back(::open(entry.path().c_str(), O_RDWR | O_CLOEXEC));
  }
  EXPECT_EQ(copies.size(), 1);
  expect_all_to_end_with_the_host();
  EXPECT_TRUE(ends(second));
}

TEST_F(Guarded, ASuccessorThatWasMadeUnderLoadGivesWayOnceThatIsOver) {
  start_stubborn();
  HttpClient upload = connect();
  upload.send_raw("POST /api/plugins HTTP/1.1\r\nContent-Length: 20000001\r\n\r\n" + std::string(20'000'000, ' '));
  wait_for_metric("memory_bytes", [](std::size_t used) { return used >= 20'000'000; });
  send_signal(guardian(), SIGKILL);
  server->wait_for_error_output("a new one has taken over");
  const int large = guardian();
  upload.close();
  EXPECT_TRUE(ends(large));
  EXPECT_EQ(invoke(instance, "echo").status, 200);
  EXPECT_NE(guardian(), 0);
  expect_all_to_end_with_the_host();
}

TEST_F(Guarded, NothingIsLeftWhenTheGuardianDiesTogetherWithTheHost) {
  start_stubborn();
  server->signal(SIGSTOP);
  const int doomed = guardian();
  send_signal(doomed, SIGKILL);
  ASSERT_TRUE(ends(doomed));
  expect_all_to_end_with_the_host();
}

TEST_F(Guarded, AFrozenGuardianHoldsUpNeitherStartsNorTheStop) {
  serve();
  send_signal(guardian(), SIGSTOP);
  data.add_mock("p");
  for (int i = 0; i < 3; ++i) EXPECT_EQ(post(start("p") + "/stop").status, 200);
  server->signal(SIGTERM);
  EXPECT_EQ(server->wait().code, 0);
}

TEST_F(Guarded, APluginCannotReachTheTerminalOfItsHost) {
  const process::Descriptor terminal(::posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC));
  ASSERT_EQ(::unlockpt(terminal.get()), 0);
  launcher = {"setsid", "--wait", "sh", "-c", R"(exec <"$0"; true </dev/tty && exec "$@")", ::ptsname(terminal.get())};
  data.add("p", "acp", {"sh", "-c", "true </dev/tty; exec \"$0\" acp", program("plugboard-mock")});
  instance = start("p");
  EXPECT_CONTAINS(logs(instance), "/dev/tty: No such device or address");
  // `setsid` has made the host leave the group that ends with this test.
  const std::string about = read_file("/proc/" + std::to_string(pid_of(instance)) + "/status");
  send_signal(std::stoi(about.substr(about.find("PPid:") + 5)), SIGKILL);
}

class OldKernel : public Guarded, public ::testing::WithParamInterface<int> {};

TEST_P(OldKernel, PluginsStartWithOnlyTheirPipesAreSeenToExitAndDieWithTheHost) {
  launcher = {"sh", "-c", "exec 7</dev/null \"$0\" \"$@\"", program("without-calls"), std::to_string(GetParam())};
  start_stubborn();
  EXPECT_FALSE(std::filesystem::exists("/proc/" + std::to_string(plugin) + "/fd/7"));
  const int watcher = guardian();
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator("/proc/" + std::to_string(watcher) + "/fd"), {}), 1);
  EXPECT_CONTAINS(invoke(start("p"), "quit").body, "exited with status 7");
  expect_all_to_end_with_the_host();
  EXPECT_TRUE(ends(watcher));
}
INSTANTIATE_TEST_SUITE_P(Errors, OldKernel, ::testing::Values(ENOSYS, EPERM));

}  // namespace
}  // namespace plugboard::test
