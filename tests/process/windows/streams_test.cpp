#include "plugboard/process/windows/win32.hpp"
#include "support/checker.hpp"

namespace plugboard::test {
namespace {

using namespace process;

TEST(WindowsStreams, CarryEveryByteAndNoStrayPrint) {
  std::string bytes;
  for (int i = 0; i < 1'000'000; ++i) bytes += static_cast<char>(i % 251);
  bytes += "\r\n\x1a\n";
  const Finished echoed = run({"windows-child", "echo"}, bytes);
  EXPECT_TRUE(echoed.out == bytes) << echoed.out.size();
  EXPECT_EQ(echoed.err, "stray\n");
}

TEST(WindowsStreams, TellAPluginThatItsHostHasStoppedReading) {
  const auto loop = make_event_loop();
  const auto child = std::get<0>(Subprocess::start(*loop, {{"windows-child", "echo"}}, nullptr, {}));
  child->output().close();
  child->input().push("x");
  ASSERT_TRUE(run_until(*loop, [&] { return child->exit().has_value(); }, kPatience));
  EXPECT_EQ(child->exit()->code, 7);
}

TEST(WindowsStreams, TellWhatAChildHasNotReadAndWhatNeverLeft) {
  const auto loop = make_event_loop();
  const auto asleep = std::get<0>(Subprocess::start(*loop, {{"windows-child", "sleep"}}, nullptr, {}));
  asleep->input().push(std::string(100'000, 'x'));
  ASSERT_TRUE(run_until(*loop, [&] { return asleep->input().unread_bytes() > 0; }, kPatience));
  EXPECT_EQ(asleep->input().unread_bytes() + asleep->input().queued_bytes(), 100'000);

  bool has_closed = false;
  bool is_broken = false;
  const auto deaf = std::get<0>(Subprocess::start(
      *loop, {{"windows-child", "close-stdin"}}, nullptr,
      {.on_output = [&](std::string_view) { has_closed = true; }, .on_input_broken = [&] { is_broken = true; }}));
  ASSERT_TRUE(run_until(*loop, [&] { return has_closed; }, kPatience));
  const auto ticket = deaf->input().push("never");
  ASSERT_TRUE(run_until(*loop, [&] { return is_broken; }, kPatience));
  EXPECT_TRUE(deaf->input().withdraw(ticket));
}

TEST(WindowsStreams, ShowUtf8OnAConsoleOfAnyCodePage) {
  STARTUPINFOW startup{.cb = sizeof startup};
  PROCESS_INFORMATION child{};
  std::wstring line = L"windows-child console";
  ASSERT_TRUE(::CreateProcessW(nullptr, line.data(), nullptr, nullptr, FALSE, CREATE_NO_WINDOW, nullptr, nullptr,
                               &startup, &child));
  ASSERT_TRUE(ends(child.dwProcessId));
  DWORD code = 1;
  ::GetExitCodeProcess(child.hProcess, &code);
  EXPECT_EQ(code, 0);
}

using WindowsTextMode = Checker;

TEST_F(WindowsTextMode, OfTheRealCRuntimeIsNamedAsTheCause) {
  const std::pair<std::string, std::string> modes[] = {{"text-out", "stdout is in text mode"},
                                                       {"text-in", "it takes Ctrl-Z for the end of input"}};
  for (const std::string dialect : {"ora-ipc", "ora"}) {
    for (const auto& [mode, cause] : modes) {
      check({"--only", "framing/binary-streams", "--dialect", dialect, "--", "windows-child", mode, "plugboard-mock",
             dialect});
      EXPECT_CONTAINS(member_of("framing/binary-streams", "cause"), cause) << dialect << report;
    }
  }
  check({"--only", "framing/no-crlf", "--dialect", "mcp", "--", "windows-child", "text-out", "plugboard-mock", "mcp"});
  EXPECT_EQ(rules_with("fail"), Words{"framing/no-crlf"});
}

}  // namespace
}  // namespace plugboard::test
