#include "support/checker.hpp"

// What is wrong with the machine, or with a launcher, is not the plugin's fault.
namespace plugboard::test {
namespace {

class CheckerStart : public Checker {
 protected:
  // `before` is shell code that runs before the mock.
  Finished check_after(const std::string& before, Words arguments, const std::string& dialect = "executa",
                       const process::Environment& environment = {}) {
    const std::string script = data.write("weather.sh", before + "\nexec " + program("plugboard-mock") + " " + dialect);
    arguments.insert(arguments.end(), {"--dialect", dialect, "--", "sh", "-e", script});
    return check(arguments, environment);
  }

  std::string once(const std::string& steps) {
    return "if mkdir '" + (data.path() / "started").string() + "' 2>/dev/null; then " + steps + "; fi";
  }
};

TEST_F(CheckerStart, NamesTheScriptAndNotItsInterpreter) {
  check_after("", {"--only", "initialize/answered"});
  EXPECT_EQ(text_at(report, "plugin"), "weather.sh");
  check({"--only", "initialize/answered", "--dialect", "executa", "--", "sh", "-c",
         "true; exec " + program("plugboard-mock") + " executa"});
  EXPECT_EQ(text_at(report, "plugin"), "plugboard-mock");
}

TEST_F(CheckerStart, PointsToAPluginFurtherDown) {
  const auto folder = data.add_mock("p", "{}");
  EXPECT_CONTAINS(check({std::filesystem::path(folder).parent_path().string()}).err,
                  "did you mean " + std::string(folder));
}

TEST_F(CheckerStart, GivesAFirstStartTheTimeToInstallAndSaysSo) {
  const Finished finished =
      check_after(once("echo Installing 9 packages >&2; sleep 2.5"), {"--timeout", "2", "--only", "initialize/*"});
  EXPECT_EQ(finished.status, 0) << finished.out;
  EXPECT_CONTAINS(finished.err,
                  "waiting for weather.sh to start, for up to 12 s; its stderr says: Installing 9 packages");
}

TEST_F(CheckerStart, LeavesTheTimeLimitUntestedIfEveryStartIsSlow) {
  const Finished finished = check_after("sleep 5.1", {"--only", "initialize/in-time"});
  EXPECT_EQ(rules_with("skip"), Words{"initialize/in-time"});
  EXPECT_CONTAINS(finished.out, "to start and answer initialize, and a host waits 5 s");
}

TEST_F(CheckerStart, CannotCheckAPluginThatIsStillStarting) {
  for (const std::string& dialect : every_dialect()) {
    const Finished finished = check_after("sleep 600", {"--timeout", "0.05"}, dialect);
    EXPECT_EQ(finished.status, 2) << dialect;
    EXPECT_CONTAINS(finished.err, "give it more time with --timeout");
  }
}

TEST_F(CheckerStart, BlamesNoRuleForALaterStartThatFails) {
  const std::string first = once("exec " + program("plugboard-mock") + " webcodex") + "\n";
  for (const std::string later : {"sleep 600", "echo the lock is taken >&2; exit 1"}) {
    std::filesystem::remove(data.path() / "started");
    const Finished finished =
        check_after(first + later, {"--timeout", "0.5", "--only", "host-error/other-version"}, "webcodex");
    EXPECT_EQ(rules_with("skip"), Words{"host-error/other-version"}) << later;
    EXPECT_CONTAINS(finished.out, later == "sleep 600" ? "give it more time with --timeout" : "the lock is taken");
  }
}

TEST_F(CheckerStart, QuotesALaunchersQuestion) {
  for (const std::string dialect : {"executa", "ora-ipc"}) {
    for (const std::string stream : {"", ">&2"}) {
      const Finished finished =
          check_after("printf 'Need a package.\\nInstall it? [y/N] ' " + stream + "; cat >/dev/null",
                      {"--timeout", "0.3"}, dialect);
      EXPECT_EQ(finished.status, 2) << finished.out;
      EXPECT_CONTAINS(finished.err, "waits for an answer to \"Install it? [y/N]\"");
    }
  }
}

TEST_F(CheckerStart, TellsAQuestionThatWaitsFromOneThatDoesNot) {
  EXPECT_CONTAINS(check_after("echo 'Install it? [y/N]'; read -r answer; exit 1", {}).err,
                  "waits for an answer to \"Install it? [y/N]\"");
  EXPECT_EQ(check_after("printf 'Is there an update?' >&2; sleep 2.5", {"--only", "initialize/answered"}).status, 0);
}

TEST_F(CheckerStart, SaysWhatTheMachineLacks) {
  const std::pair<std::string, std::string> cases[] = {
      {"no-such-interpreter", "a program or package"},
      {"echo \"ModuleNotFoundError: No module named 'httpx'\" >&2; exit 1",
       "\n  ModuleNotFoundError: No module named 'httpx'"},
      {R"(printf 'Error: Cannot find module "zod"\nRequire stack:\n- main.js\n    at load (a.js:1:1)\nNode.js v20\n' >&2; exit 1)",
       "a program or package"},
      {R"(printf 'error: Executable not found: "x"\n  code: 2\n\n      at start (a.js:1:1)\n\nBun v1\n' >&2; exit 1)",
       "a program or package"},
      {"echo 'connect ECONNREFUSED 127.0.0.1:5432' >&2; exit 1", "a service that cannot be reached"},
      {R"(read -r line; echo '{"jsonrpc":"2.0","id":1,"error":{"code":1,"message":"Not logged in"}}'; cat)", "a login"},
      {R"(read -r line; echo '{"jsonrpc":"2.0","id":1,"error":{"code":1,"message":"Unsupported protocol version"}}'; cat)",
       "another version of the protocol"}};
  for (const auto& [script, reason] : cases) {
    const Finished finished = check_after(script, {}, "webcodex");
    EXPECT_EQ(finished.status, 2) << finished.out;
    EXPECT_CONTAINS(finished.err, reason);
  }
}

TEST_F(CheckerStart, DoesNotPassOnAVariableThatHidesAMissingFlush) {
  EXPECT_EQ(check_after(R"(test -z "$PYTHONUNBUFFERED"; test -n "$KEPT")", {"--only", "initialize/answered"}, "executa",
                        {{"PYTHONUNBUFFERED", "1"}, {"KEPT", "1"}})
                .status,
            0);
}

// With this timeout, waiting it out would outlast the test.
TEST_F(CheckerStart, KnowsAMissingFlushWithoutWaitingOutTheTimeout) {
  for (const std::string dialect : {"acp", "ora"}) {
    check_mock({"unflushed"}, {"--timeout", "3600"}, dialect);
    EXPECT_EQ(rules_with("fail"), Words{"framing/flushed"}) << dialect;
  }
}

TEST_F(CheckerStart, TakesAUsageTextForTheReasonAndNotForASecondFault) {
  const Finished finished = check_after("echo 'usage: weather --stdio'; exit 64", {}, "acp");
  EXPECT_EQ(rules_with("fail"), Words{"initialize/answered"});
  EXPECT_CONTAINS(finished.out, "usage: weather --stdio");
}

// With this timeout, waiting it out would outlast the test.
TEST_F(CheckerStart, DoesNotWaitForAPluginThatOnlyWaitsForInput) {
  check_after("while read -r line; do :; done; exit", {"--timeout", "3600", "--only", "initialize/answered"},
              "webcodex");
  EXPECT_EQ(member_of("initialize/answered", "message"),
            R"(it did not answer "initialize" before it went back to reading its stdin)");
}

TEST_F(CheckerStart, CannotCheckAPluginThatIsStillAtWorkOnItsHandshake) {
  const Finished finished = check_after("read -r line; while :; do :; done", {"--timeout", "0.3"}, "webcodex");
  EXPECT_EQ(finished.status, 2);
  EXPECT_CONTAINS(finished.err, R"(still at work on "initialize"; give it more time with --timeout)");
}

TEST_F(CheckerStart, KnowsALaterAnswerThatIsNotFlushedWithoutWaitingOutTheTimeout) {
  const std::string script =
      R"(read -r line; echo '{"jsonrpc":"2.0","id":1,"result":{"protocolVersion":"webcodex-plugin-v1"}}'
    while read -r line; do held='{"jsonrpc":"2.0","id":2,"result":{"tools":[]}}'; done; echo "$held"; exit)";
  check_after(script, {"--timeout", "3600", "--only", "framing/flushed"}, "webcodex");
  EXPECT_EQ(rules_with("fail"), Words{"framing/flushed"});
}

}  // namespace
}  // namespace plugboard::test
