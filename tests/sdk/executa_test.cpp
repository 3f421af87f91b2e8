#include <csignal>

#include "plugboard/wire/envelope.hpp"
#include "support/harness.hpp"

// The awkward plugin as an Executa plugin, with the test as its host.
namespace plugboard::test {
namespace {

std::string invoke_line(const std::string& tool, const std::string& arguments = "{}", const std::string& more = "") {
  return wire::encode_request("1", "invoke", R"({"tool":")" + tool + R"(","arguments":)" + arguments + more + "}") +
         "\n";
}

Finished piped(const std::string& lines, Words options = {}, const process::Environment& environment = {}) {
  options.insert(options.begin(), {program("awkward-plugin"), "--dialect", "executa"});
  return run(options, lines, environment);
}

TEST(CppSdkExecuta, StopsItsHandlersThenDeactivatesThenDisposesInReverse) {
  Program plugin({program("awkward-plugin"), "--dialect", "executa"});
  plugin.write(invoke_line("linger"));
  plugin.wait_for_error_output("lingering");
  plugin.signal(SIGTERM);
  EXPECT_EQ(plugin.wait().code, 0);
  EXPECT_EQ(text_at(plugin.out, "result.data"), "stopped");
  EXPECT_CONTAINS(plugin.err, "deactivated\n[plugin:info] disposed second\n[plugin:info] disposed first\n");
}

TEST(CppSdkExecuta, GivesCredentialsToTheHandlerAndKeepsThemOutOfTheLog) {
  const Finished given = piped(invoke_line("secret", "{}", R"(,"context":{"credentials":{"API_KEY":"from-host"}})"), {},
                               {{"API_KEY", "from-environment"}});
  EXPECT_EQ(text_at(given.out, "result.data"), "from-host");
  EXPECT_CONTAINS(given.err, "using [redacted]");
  EXPECT_EQ(text_at(piped(invoke_line("secret"), {}, {{"API_KEY", "from-environment"}}).out, "result.data"),
            "from-environment");
}

TEST(CppSdkExecuta, SendsByFileAsEachToolSays) {
  const TempFolder folder;
  const auto file_of = [&](const std::string& tool, int bytes) {
    const Finished finished =
        run({"env", "-C", folder.path().string(), program("awkward-plugin"), "--dialect", "executa"},
            invoke_line(tool, R"({"bytes":)" + std::to_string(bytes) + "}"), {{"TMPDIR", folder.path().string()}});
    return std::filesystem::path(text_at(finished.out, "__file_transport"));
  };
  EXPECT_EQ(file_of("large", 500000), "");
  EXPECT_EQ(file_of("inline", 600000), "");
  EXPECT_NE(file_of("small_file", 200), "");
  EXPECT_TRUE(file_of("filed", 1).filename().string().starts_with("mine-"));
  const std::filesystem::path file = file_of("large", 600000);
  EXPECT_TRUE(file.filename().string().starts_with("executa-resp-"));
  EXPECT_EQ(status(file).permissions(), std::filesystem::perms(0600));
  EXPECT_EQ(text_at(read_file(file), "result.data").size(), 600000);
}

TEST(CppSdkExecuta, ServesOneShotAndPrettyOnlyWhenAsked) {
  const std::string two = "\n" + invoke_line("fails") + invoke_line("fails");
  const std::string failure =
      R"({"jsonrpc":"2.0","id":1,"result":{"success":false,"tool":"fails","error":"no such city"}})"
      "\n";
  EXPECT_EQ(piped(two).out, failure + failure);
  EXPECT_EQ(piped(two, {"--one-shot"}).out, failure);
  EXPECT_CONTAINS(piped(two, {"--pretty"}).out, "{\n  \"jsonrpc\": \"2.0\",\n  \"id\": 1,");
}

TEST(CppSdkExecuta, TakesTextThatNoLibraryDoes) {
  EXPECT_EQ(
      text_at(piped(invoke_line("typed", R"({"x":1,"tags":["\ud83d"],"unit":null})")).out, "result.data.point.tags.0"),
      "\xef\xbf\xbd");
  EXPECT_EQ(at(piped(invoke_line("typed", R"({"x":1e999,"tags":[]})")).out, "error.code"), "-32602");
}

TEST(CppSdkCommands, LeaveNoStateAndGiveStructuredHelpAndErrors) {
  const auto command = [](const std::string& args) { return invoke_line("counter", R"({"args":)" + args + "}"); };
  const std::string twice = piped(command(R"(["-cc","show"])") + command(R"(["show"])")).out;
  EXPECT_EQ(text_at(twice.substr(0, twice.find('\n')), "result.data.output"), "count=2 runs=1");
  EXPECT_EQ(text_at(twice.substr(twice.find('\n')), "result.data.output"), "count=0 runs=1");

  const std::string help = piped(command(R"(["--help"])")).out;
  EXPECT_CONTAINS(text_at(help, "result.data.output"), "Usage: counter");
  EXPECT_EQ(at(help, "result.data.help.subcommands.0"), R"({"description":"Prints the count","name":"show"})");
  const std::string misuse = piped(command(R"(["show","--wrong"])")).out;
  EXPECT_EQ(at(misuse, "error.code"), "-32602");
  EXPECT_EQ(at(misuse, "error.data.help.path"), R"(["show"])");
  EXPECT_EQ(
      at(piped(command(R"(["quit"])")).out, "error"),
      R"({"code":-32603,"message":"no disk","data":{"exit_code":3,"output":"","stderr":"no disk\nsecond line\n"}})");
}

}  // namespace
}  // namespace plugboard::test
