#include "plugboard/process/output.hpp"

#include <array>
#include <future>

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "plugboard/process/background_log.hpp"
#include "support/served.hpp"

namespace plugboard::test {
namespace {

using process::Descriptor;

std::string read_to_end(const Descriptor& pipe) {
  std::string text;
  std::array<char, 4096> buffer{};
  for (ssize_t count = 0; (count = ::read(pipe.get(), buffer.data(), buffer.size())) > 0;)
    text.append(buffer.data(), count);
  return text;
}

void fill(const std::string& path) {
  const Descriptor pipe(::open(path.c_str(), O_WRONLY | O_NONBLOCK | O_CLOEXEC));
  while (::write(pipe.get(), "\n", 1) == 1) {
  }
}

std::string path_of(const Descriptor& own) {
  return "/proc/" + std::to_string(::getpid()) + "/fd/" + std::to_string(own.get());
}

TEST(Output, WaitsForANonBlockingPipeThatIsFull) {
  auto pipe = process::make_pipe();
  ::fcntl(pipe->write_end.get(), F_SETFL, O_NONBLOCK);
  const std::string large(1'000'000, 'x');
  auto written = std::async(std::launch::async, [&] {
    const Descriptor end = std::move(pipe->write_end);
    return process::write_all(end.get(), large);
  });
  EXPECT_EQ(read_to_end(pipe->read_end).size(), large.size());
  EXPECT_TRUE(written.get());
}

TEST(Output, EveryProgramSaysSoAndFailsWhenStdoutTakesNothing) {
  const DataFolder data;
  const std::string plugin = data.add_mock("p");
  const std::string agent = data.add_mock("a", "", {}, "acp");
  const std::string request = R"({"jsonrpc":"2.0","id":1,"method":"describe"})"
                              "\n";
  const std::vector<Words> commands{{"plugboard", "--help"},
                                    {"plugboard", "scan", "--data-dir", data.path()},
                                    {"plugboard", "scan", "--json", "--data-dir", data.path()},
                                    {"plugboard", "serve", "--port", "0", "--data-dir", data.path()},
                                    {"plugboard", "call", plugin, "echo", "{}", "--data-dir", data.path()},
                                    {"plugboard", "prompt", agent, "hi", "--data-dir", data.path()},
                                    {"plugboard", "new", "acp", data.path() / "fresh"},
                                    {"plugboard-check", "--version"},
                                    {"plugboard-check", "rules"},
                                    {"plugboard-mock", "faults"},
                                    {"plugboard-mock", "executa"},
                                    {"plugboard-mock", "record", "-o", data.path() / "t.jsonl", "--", "cat"},
                                    {"plugboard-mock-orca", "--version"},
                                    {"plugboard-orca", "--help"},
                                    {"plugboard-tunnel", "--help"},
                                    {"example-echo", "--dialect", "executa"}};
  for (const Words& command : commands) {
    Words argv{"sh", "-c", R"(exec "$0" "$@" >/dev/full)", program(command.front())};
    argv.insert(argv.end(), command.begin() + 1, command.end());
    const Finished finished = run(argv, request);
    EXPECT_TRUE(finished.status == 1 || finished.status == 2) << command[0] << " " << command[1];
    EXPECT_CONTAINS(finished.err, "stdout") << command[0] << " " << command[1];
  }
}

TEST(Output, AReportThatCannotBeWrittenCostsNoOther) {
  const DataFolder data;
  const std::string report = data.path() / "report.xml";
  const Finished checked = run({program("plugboard-check"), data.add_mock("p", "", {}, "executa"), "--only",
                                "manifest/valid", "--json", "/dev/full", "--junit", report});
  EXPECT_EQ(checked.status, 2);
  EXPECT_CONTAINS(checked.err, "cannot write /dev/full: No space left");
  EXPECT_CONTAINS(read_file(report), "</testsuites>");
}

TEST(Output, ARecorderWhoseTranscriptFailsSaysSoAndStillPassesAllOn) {
  const TempFolder folder;
  std::string input;
  for (int id = 0; id < 100; ++id) input += R"({"jsonrpc":"2.0","method":"m","id":)" + std::to_string(id) + "}\n";
  const Finished recorded = run({"sh", "-c", R"(ulimit -f 2; exec "$0" record -o "$1" -- cat)",
                                 program("plugboard-mock"), folder.path() / "t.jsonl"},
                                input);
  EXPECT_EQ(recorded.out, input);
  EXPECT_EQ(recorded.status, 2);
  EXPECT_CONTAINS(recorded.err, "t.jsonl: File too large; the rest is not recorded");
}

TEST(BackgroundLog, DropsWhatItsReaderDoesNotTakeAndSaysHowMany) {
  constexpr int kLines = 5000;
  auto pipe = process::make_pipe();
  std::future<std::string> taken;
  {
    process::BackgroundLog log(std::move(pipe->write_end),
                               [](std::uint64_t count) { return "dropped " + std::to_string(count) + "\n"; });
    for (int i = 0; i < kLines; ++i) log.add(std::string(1000, 'x') + "\n");
    taken = std::async(std::launch::async, [&] { return read_to_end(pipe->read_end); });
  }
  int written = 0;
  int dropped = 0;
  for (const std::string& line : lines_of(taken.get())) {
    if (line.starts_with('x')) ++written;
    if (line.starts_with("dropped ")) dropped += std::stoi(line.substr(line.find(' ')));
  }
  EXPECT_GT(dropped, 0);
  EXPECT_EQ(written + dropped, kLines);
}

using UnreadLog = Served;

TEST_F(UnreadLog, StallsNeitherRequestsNorTheStop) {
  const auto pipe = process::make_pipe();
  fill(path_of(pipe->write_end));
  launcher = {"sh", "-c", R"(exec "$@" 2>"$0")", path_of(pipe->write_end)};
  data.add_mock("p");
  serve({"--log-level", "debug"});
  EXPECT_EQ(invoke(start("p"), "echo").status, 200);
}

}  // namespace
}  // namespace plugboard::test
