#include <rapidcheck.h>

#include "plugboard/process/capture.hpp"
#include "plugboard/process/shell.hpp"
#include "support/harness.hpp"

namespace plugboard::test {
namespace {

using namespace process;

class WindowsCommand : public ::testing::Test {
 protected:
  // What the child has printed, or why it was not started.
  std::string start(const Words& argv) {
    const auto outcome = run_and_capture({argv, folder.path(), variables}, {.timeout = kPatience});
    if (const auto* error = std::get_if<LaunchError>(&outcome)) return error->message;
    return std::get<Captured>(outcome).output + std::get<Captured>(outcome).errors;
  }

  Words arguments_seen(const Words& argv) { return arguments_in(start(argv)); }

  static Words arguments_in(const std::string& described) {
    const std::string list = at(described, "arguments");
    Words seen;
    for (const wire::JsonView word : wire::JsonView(list).elements()) seen.push_back(word.string());
    return seen;
  }

  TempFolder folder;
  // As npm writes its npx.cmd.
  std::string batch = folder.write("my tools/pass.cmd", "@ECHO off\r\n\"%CHILD%\" describe %*\r\n");
  Environment variables{{"CHILD", program("windows-child")},
                        {"Path", "\"" + (folder.path() / "my tools").string() + "\";" + *variable("PATH")},
                        {"SECRET", "hidden"}};
};

TEST_F(WindowsCommand, PassesEveryArgumentToAProgramAsItIs) {
  const Words hard{"",         " ", "a b",    "\"",   "a\\",   "a b\\",   "\\\"",
                   "\\\\\" x", "*", "%PATH%", "a\nb", "&|<>^", "é会话😀", "'"};
  EXPECT_EQ(arguments_seen(concat({"windows-child", "describe"}, hard)), hard);
}

TEST_F(WindowsCommand, PassesArgumentsThroughCmdAsTheyAre) {
  const Words hard{"-y", "@scope/name@1.0", "",      "a b",          "a&echo.x>ran", "a|b", "(a)",
                   "^",  "C:\\my folder\\", "a=b,c", R"({"a":[1]})", "é会话",        "*",   "hi!"};
  EXPECT_EQ(arguments_seen(concat({"pass"}, hard)), hard);
  EXPECT_EQ(arguments_seen(concat({"cmd", "/c", program("windows-child"), "describe"}, hard)), hard);
  folder.write("tools/pass.cmd", read_file(batch));
  EXPECT_EQ(arguments_seen({"cmd", "/c", "./tools/pass", "a/b"}), Words{"a/b"});
  EXPECT_FALSE(std::filesystem::exists(folder.path() / "ran"));
}

TEST_F(WindowsCommand, RefusesWhatCmdWouldActOnWithoutQuotingIt) {
  const std::pair<std::string, std::string> unsafe[] = {{"\"&echo.x>ran&\"", "between double quotes"},
                                                        {"a\"b", "a double quote with no partner"},
                                                        {"a\necho.x>ran", "a line break"},
                                                        {"%SECRET%", "a %"},
                                                        {"x%20y", "a %"},
                                                        {"%CMDCMDLINE:~-1%&echo.x>ran", "a %"},
                                                        {"!cd!", "between two !"},
                                                        {"!secret!", "between two !"}};
  for (const auto& [argument, cause] : unsafe) {
    for (const Words& start_of_command : {Words{"pass"}, Words{batch + ". "}, Words{"CMD.EXE", "/d", "/C", "pass"}}) {
      const std::string message = start(concat(start_of_command, {argument}));
      EXPECT_CONTAINS(message, "it is run by cmd.exe, and argument 1 has");
      EXPECT_CONTAINS(message, cause);
      EXPECT_LACKS(message, argument);
    }
  }
  EXPECT_CONTAINS(start({"pass", std::string("&echo.x>ran\0", 12)}), "an argument has a NUL");
  EXPECT_CONTAINS(start({"pass", "ok", "100%"}), "argument 2 has a %");
  EXPECT_CONTAINS(start({"pass", std::string(9000, 'a')}), "cmd.exe takes at most 8191");
  EXPECT_CONTAINS(start({"windows-child", std::string(40'000, 'a')}), "Windows takes at most 32766");
}

TEST_F(WindowsCommand, RefusesWhatCmdWouldActOnInFrontOfItsCommand) {
  for (const Words& rest : {Words{}, Words{"/c", "pass", "a"}}) {
    EXPECT_CONTAINS(start(concat({"cmd", "/k", "pass&echo.x>ran"}, rest)), "argument 2 is neither plain");
    EXPECT_CONTAINS(start(concat({"cmd", "/cpass&echo.x>ran"}, rest)), "argument 1 is neither plain");
  }
  EXPECT_FALSE(std::filesystem::exists(folder.path() / "ran"));
}

TEST_F(WindowsCommand, EitherRefusesAnArgumentOfABatchFileOrPassesItWhole) {
  int passed = 0;
  const auto character = rc::gen::elementOf(std::string("ab2 \"\\&|<>^%!()=;"));
  const auto word = rc::gen::resize(5, rc::gen::container<std::string>(character));
  EXPECT_TRUE(rc::check([&] {
    const Words words{*word, *word};
    const std::string outcome = start(concat({"pass"}, words));
    if (contains(outcome, "it is run by cmd.exe")) return;
    RC_ASSERT(arguments_in(outcome) == words);
    ++passed;
  }));
  EXPECT_GT(passed, 10);
}

TEST_F(WindowsCommand, TakesOneWordAfterCmdForALine) {
  EXPECT_EQ(start(shell_command("echo one&echo \"two\"")), "one\r\n\"two\"\r\n");
  EXPECT_CONTAINS(start(shell_command("echo one\necho two")), "several lines");
}

TEST_F(WindowsCommand, IsRepeatedByTheShellAsItWas) {
  const Words hard{"plain", "C:\\a b\\", "", "a&b", R"({"who": "a & b"})", "%SECRET%", "é"};
  std::string line = "\"%CHILD%\" describe";
  for (const std::string& word : hard) line += ' ' + shell_word(word);
  EXPECT_EQ(arguments_seen(shell_command(line)), hard) << line;
}

TEST_F(WindowsCommand, IsFoundByPathextAndNeverInTheWorkingDirectory) {
  folder.write("my tools/pass", "#!/bin/sh\n");
  folder.write("my tools/pass.js", "");
  folder.write("my tools/pass.bat", "@echo bat\r\n");
  folder.write("local.cmd", "@echo local\r\n");
  EXPECT_EQ(start({"pass"}), "bat\r\n");
  variables["PATHEXT"] = ".JS;.CMD;.BAT";
  EXPECT_EQ(arguments_seen({"PASS", "1"}), Words{"1"});
  EXPECT_EQ(arguments_seen({"my tools/pass", "2"}), Words{"2"});
  EXPECT_EQ(start({".\\local"}), "local\r\n");
  EXPECT_CONTAINS(start({"local"}), "no executable of that name is on PATH");
}

TEST_F(WindowsCommand, NamesTheCauseOfAFailure) {
  EXPECT_CONTAINS(start({"./gone"}), "there is no file");
  EXPECT_CONTAINS(start({folder.write("plugin.py", "#!/usr/bin/env python3\n")}), "put its interpreter in front");
  EXPECT_CONTAINS(start({folder.write("elf", "\177ELF")}), "a program for Linux");
  EXPECT_CONTAINS(start({"./my tools"}), "it is a directory");
  const auto refused = launch({.argv = {batch}, .runs_batch_files = false}, nullptr);
  EXPECT_CONTAINS(std::get<LaunchError>(refused).message, "is a batch file");
  EXPECT_CONTAINS(std::get<LaunchError>(launch({{batch}, folder.path() / "gone"}, nullptr)).message,
                  "working directory");
  EXPECT_CONTAINS(std::get<LaunchError>(launch({{batch}, R"(\\?\UNC\localhost\share)"}, nullptr)).message,
                  R"(\\localhost\share is on no drive)");
}

TEST_F(WindowsCommand, HasOneVariableForAllSpellingsOfAName) {
  variables["secret"] = "é会话";
  const std::string described = start({"windows-child", "describe"});
  EXPECT_EQ(text_at(described, "variables.SECRET"), "é会话");
  EXPECT_EQ(at(described, "variables.secret"), "");
  EXPECT_NE(at(described, "variables.SystemRoot"), "");
  EXPECT_EQ(text_at(described, "folder"), folder.path().string());
}

TEST_F(WindowsCommand, InheritsNoSpellingOfOurOwnVariables) {
  ::_putenv("plugboard_token=secret");
  EXPECT_EQ(variable("PLUGBOARD_TOKEN"), "secret");
  EXPECT_FALSE(inherited_environment().contains("plugboard_token"));
  EXPECT_TRUE(inherited_environment(Words{"pAtH"}).contains("PATH"));
  unset_variable("PLUGBOARD_TOKEN");
  EXPECT_EQ(variable("plugboard_token"), std::nullopt);
}

}  // namespace
}  // namespace plugboard::test
