#include "support/checker.hpp"

// --trace and --credential, on each program that has them.
namespace plugboard::test {
namespace {

const std::string kSecret = "real-value-81c3";

class Trace : public Checker {
 protected:
  Finished plugboard(Words arguments, const process::Environment& environment = {}) {
    arguments.insert(arguments.begin(), program("plugboard"));
    arguments.insert(arguments.end(), {"--data-dir", data.path().string()});
    return run(arguments, "", environment);
  }

  // Its tool works only with the right credential, whose name does not give it away.
  std::string add_guarded(const Words& faults = {}) {
    return data.add_mock("guarded", R"({"state": {"credentials": [{"name": "PHRASE"}]},
      "tools": [{"name": "open", "parameters": [], "do":
        {"if": {"outer.params.context.credentials.PHRASE": "real-value-81c3"},
         "then": {"reply": {"opened": true}}, "else": {"fail": "wrong phrase"}}}]})",
                         faults, "executa");
  }
};

TEST_F(Trace, OfACallShowsBothSidesStderrAndTheEnd) {
  data.add_mock("p", R"({"on": [{"method": "hello", "do": [{"log": "one\u001b[2J\ntwo\n"}, {"reply": "hi"}]}]})");
  const Finished called = plugboard({"call", "--trace", "p", "hello"});
  EXPECT_EQ(called.out, "\"hi\"\n");
  for (const std::string part : {R"( host   -> {"jsonrpc":"2.0",)", R"("method":"hello")", R"( plugin <- {"jsonrpc")",
                                 " stderr  | one\\x1b[2J\n", " stderr  | two\n", " plugin <- (exited with status 0)\n"})
    EXPECT_CONTAINS(called.err, part);
  EXPECT_EQ(plugboard({"call", "p", "hello"}).err, "");
}

TEST_F(Trace, ComesAsTheMessagesPass) {
  const std::string plugin = data.add_mock("p", R"({"on": [{"method": "*", "do": "hang"}]})", {}, "executa");
  Program checker({program("plugboard-check"), "--trace", "--timeout", "600", plugin});
  checker.wait_for_error_output(R"("method":"initialize")");
  EXPECT_CONTAINS(checker.err, "== conversation 1, init");
  Program prompt({program("plugboard"), "prompt", "--trace", "--data-dir", data.path().string(),
                  data.add_mock("a", "", {}, "acp"), "/wait"});
  prompt.wait_for_error_output(R"("text":"waiting")");
  EXPECT_CONTAINS(prompt.err, R"("method":"session/prompt")");
}

TEST_F(Trace, CutsALongMessageAndGoesOnPastTheTranscriptsLimit) {
  const std::string trace = check_mock({}, {"--trace", "--only", "*large*"}).err;
  EXPECT_LT(trace.size(), 100'000);
  const std::size_t cut = trace.rfind(" bytes in all)\n");
  ASSERT_NE(cut, std::string::npos) << trace;
  EXPECT_CONTAINS(trace.substr(cut), "plugin <- ");
}

TEST_F(Trace, CoversTheCheckersOtherJobs) {
  const std::string checker = program("plugboard-check");
  EXPECT_CONTAINS(run({checker, "fuzz", "--trace", "--runs", "2", data.add_mock("p")}).err, "== conversation 2\n");
  EXPECT_CONTAINS(
      run({checker, "replay", "--trace", source_path("tests/released/stored/transcript.jsonl").string()}).err, " -> {");
  EXPECT_CONTAINS(run({checker, "client", "--trace", "--shard", "1/20", "--", program("plugboard"), "prompt",
                       "--data-dir", data.path().string(), "{plugin}", "Hello"})
                      .err,
                  R"(client -> {"jsonrpc")");
  EXPECT_CONTAINS(run({checker, "host", "--trace", "--shard", "1/50", "--", program("plugboard"), "serve"}).err,
                  " -> GET /api/plugins");
}

TEST_F(Trace, ACredentialReachesTheToolOfACallAndIsNotShown) {
  const std::string plugin = add_guarded({"logs-requests"});
  EXPECT_EQ(plugboard({"call", plugin, "open"}).status, 1);
  for (const std::string& given : {"PHRASE=" + kSecret, std::string("PHRASE")}) {
    const Finished called =
        plugboard({"call", "--trace", "--credential", given, plugin, "open"}, {{"PHRASE", kSecret}});
    EXPECT_EQ(at(called.out, "data.opened"), "true") << called.err;
    EXPECT_CONTAINS(called.err, R"("PHRASE":"[redacted]")");
    EXPECT_LACKS(called.err, kSecret);
  }
}

TEST_F(Trace, ACredentialTakesThePlaceOfTheCheckersCanary) {
  const std::string plugin = add_guarded();
  EXPECT_CONTAINS(check({"--exercise", plugin}).out, "\"open\" (never succeeded");
  EXPECT_LACKS(check({"--exercise", "--credential", "PHRASE", plugin}, {{"PHRASE", kSecret}}).out, "never succeeded");
  const std::string calls = data.write("calls.json", R"([{"tool": "open", "credentials": {"PHRASE": "its-own"}}])");
  EXPECT_CONTAINS(check({"--calls", calls, "--credential", "PHRASE=" + kSecret, plugin}).out, "wrong phrase");
}

TEST_F(Trace, ACredentialThatAPluginLogsIsReportedAndNotShown) {
  const Finished checked = check({"--trace", "--credential=PHRASE=" + kSecret, add_guarded({"logs-requests"})});
  EXPECT_EQ(checked.status, 1);
  EXPECT_CONTAINS(checked.out, " --credential PHRASE\n");
  EXPECT_LACKS(checked.out + checked.err + report, kSecret);
}

TEST_F(Trace, ACredentialThatCannotBeUsedIsRefused) {
  const std::string plugin = add_guarded();
  const std::pair<Words, std::string> cases[] = {
      {{"--credential", "UNSET_NAME", plugin}, "UNSET_NAME is empty or not set"},
      {{"--credential", kSecret, plugin}, "must be NAME=VALUE"},
      {{"--credential", "=" + kSecret, plugin}, "must be NAME=VALUE"},
      {{"--credential", "A=" + kSecret, "--credential", "A=other", plugin}, "given twice"},
      {{"--credential", "A=" + kSecret, data.add_mock("w", "", {}, "webcodex")}, "cannot carry credentials"}};
  for (auto [arguments, reason] : cases) {
    const Finished checked = check(arguments);
    arguments.insert(arguments.begin(), "call");
    arguments.emplace_back("echo");
    for (const Finished& refused : {checked, plugboard(arguments)}) {
      EXPECT_EQ(refused.status, 2) << reason;
      EXPECT_CONTAINS(refused.err, reason);
      EXPECT_LACKS(refused.err, kSecret);
    }
  }
  EXPECT_CONTAINS(plugboard({"call", "--credential", "A=b", data.add_mock("m"), "echo"}).err,
                  "only to the call of a tool");
}

}  // namespace
}  // namespace plugboard::test
