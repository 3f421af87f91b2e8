#include "plugboard/process/capture.hpp"
#include "plugboard/process/process_table.hpp"
#include "plugboard/process/windows/win32.hpp"
#include "support/harness.hpp"

namespace plugboard::test {
namespace {

using namespace process;

TEST(WindowsChild, TellsAnExitStatusFromACrash) {
  const auto ending_of = [](const Words& words) { return Program(concat({"windows-child"}, words)).wait(); };
  EXPECT_EQ(ending_of({"exit", "9009"}).describe(), "exited with status 9009");
  EXPECT_EQ(ending_of({"exit", "0xFFFFFFFF"}).describe(), "exited with status -1");
  EXPECT_EQ(ending_of({"exit", "0xC0000135"}).describe(),
            "exited with status 0xC0000135 (a DLL that it needs was not found)");
  const ExitStatus crash = ending_of({"crash"});
  EXPECT_EQ(crash.signal, SIGSEGV);
  EXPECT_EQ(crash.describe(), "crashed with an access violation or a stack overflow");
}

TEST(WindowsChild, InheritsNoHandleButItsStreams) {
  SECURITY_ATTRIBUTES inheritable{sizeof inheritable, nullptr, TRUE};
  // So that its number is none that the child has for a purpose of its own.
  std::vector<Descriptor> events(500);
  for (Descriptor& event : events) event = own_handle(::CreateEventW(&inheritable, TRUE, FALSE, nullptr));
  EXPECT_EQ(run({"windows-child", "set-event", std::to_string(events.back().get())}).status, 1);
  EXPECT_EQ(::WaitForSingleObject(handle_of(events.back()), 0), WAIT_TIMEOUT);
}

TEST(WindowsChild, IsSeenToExitWhileADescendantHoldsItsPipesAndTakesThatWithIt) {
  int descendant = 0;
  {
    Program parent({"windows-child", "leave-child"});
    EXPECT_EQ(parent.wait().code, 0);
    descendant = std::stoi(parent.out);
    EXPECT_TRUE(is_running(descendant));
    EXPECT_EQ(members_of_group(parent.pid()).at(0).pid, descendant);
  }
  EXPECT_TRUE(ends(descendant));
}

TEST(WindowsChild, ThatIsABatchFileTakesItsProgramWithItAtALimit) {
  const TempFolder folder;
  const std::string batch = folder.write("wrapper.cmd", "@\"%CHILD%\" keep-child\r\n");
  const auto has_line = [](const Captured& so_far) { return so_far.output.ends_with('\n'); };
  const auto outcome = run_and_capture({{batch}, {}, {{"CHILD", program("windows-child")}}}, {.is_too_much = has_line});
  EXPECT_TRUE(ends(std::stoi(std::get<Captured>(outcome).output)));
}

TEST(WindowsChild, HearsCtrlCAndCtrlBreakAsRequestsToStop) {
  for (const int signal : {SIGINT, SIGTERM}) {
    Program child({"windows-child", "stop-signal"});
    child.wait_for_output("waiting");
    child.signal(signal);
    EXPECT_EQ(child.wait().code, signal);
  }
}

TEST(WindowsChild, CanBeStartedFromTheExitOfAnother) {
  const auto loop = make_event_loop();
  Child::Started current;
  int exits = 0;
  std::function<void()> start_one = [&] {
    current = std::get<Child::Started>(Child::start(*loop, {{"windows-child", "exit", "0"}}, nullptr, [&](ExitStatus) {
      if (++exits < 20) start_one();
    }));
  };
  start_one();
  EXPECT_TRUE(run_until(*loop, [&] { return exits == 20; }, kPatience));
}

}  // namespace
}  // namespace plugboard::test
