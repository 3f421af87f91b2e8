#include "mocks/lines.hpp"
#include "plugboard/mocks/catalogue.hpp"
#include "support/harness.hpp"

namespace plugboard::test {
namespace {

class Scripts : public ::testing::Test {
 protected:
  Words mock(const std::string& script, const std::string& dialect = "acp") const {
    return {program("plugboard-mock"), dialect, folder.write("script.jsonc", script)};
  }
  // The answer to one call of "go", handled by these steps.
  Finished go(const std::string& steps, const std::string& params = "{}") const {
    return run(mock(R"({"on": [{"method": "go", "do": )" + steps + "}]}"), request_line(1, "go", params));
  }

  TempFolder folder;
};

TEST_F(Scripts, MatchOnParamsAndReplyWithTheRequestsOwnBytes) {
  const Words command = mock(
      "\xef\xbb\xbf// A comment\r\n"
      R"({"on": [{"method": "add", "params": {"n": {"$above": 5}}, "fail": "too many: ${params.n}"},
                                        {"method": "add", "reply": {"id": "${params.id}"}}]})");
  EXPECT_EQ(
      run(command, request_line(1, "add", R"({"n":1,"id":9007199254740993})") + request_line(2, "add", R"({"n":6})"))
          .out,
      result_line(1, R"({"id":9007199254740993})") +
          R"({"jsonrpc":"2.0","id":2,"error":{"code":-32603,"message":"too many: 6"}})" + "\n");
}

TEST_F(Scripts, KeepStateFromCallToCall) {
  const Words command = mock(R"({"state": {"seen": []}, "on": [
    {"method": "note", "times": 2, "do": [{"append": {"seen": "${params.n}"}}, {"reply": "${state.seen}"}]},
    {"method": "note", "reply": "full"}]})");
  EXPECT_EQ(run(command,
                request_line(1, "note", R"({"n":1})") + request_line(2, "note", R"({"n":2})") + request_line(3, "note"))
                .out,
            result_line(1, "[1]") + result_line(2, "[1,2]") + result_line(3, R"("full")"));
}

TEST_F(Scripts, BranchOnTheAnswerToAReverseCall) {
  const Words command = mock(R"({"on": [{"method": "go", "do": [{"call": "may-i"},
    {"if": {"answer.result": true}, "then": {"reply": "thanks"}, "else": {"reply": "sorry"}}]}]})");
  for (const auto& [answer, said] : {std::pair{"true", R"("thanks")"}, {"false", R"("sorry")"}}) {
    EXPECT_EQ(run(command, request_line(7, "go") + result_line(1, answer)).out,
              request_line(1, "may-i", "") + result_line(7, said));
  }
}

TEST_F(Scripts, DeclareToolsInBothToolDialects) {
  const std::string script = R"({"tools": [{"name": "greet", "description": "Greets", "reply": "Hi ${params.who}"}]})";
  EXPECT_EQ(text_at(run(mock(script, "webcodex"), request_line(1, "tools/list")).out, "result.tools.1.name"), "greet");
  EXPECT_EQ(
      text_at(
          run(mock(script, "executa"), request_line(1, "invoke", R"({"tool":"greet","arguments":{"who":"you"}})")).out,
          "result.data"),
      "Hi you");
}

TEST_F(Scripts, SpoilAReplyOnCue) {
  const std::string sound = result_line(1, "1");
  EXPECT_EQ(go(R"([{"damage": {"cut": 3}}, {"reply": 1}])").out, sound.substr(0, sound.size() - 3));
  EXPECT_EQ(go(R"([{"damage": {"copies": 2}}, {"reply": 1}])").out, sound + sound);
  EXPECT_EQ(go(R"([{"damage": {"split": 1}}, {"reply": 1}])").out, sound);
  EXPECT_EQ(go(R"([{"damage": {"pad": 5000}}, {"reply": 1}])").out.size(), 5001);
  EXPECT_EQ(go(R"([{"damage": {"late": true}}, {"reply": 1}, {"notify": "n"}])").out,
            wire::encode_notification("n", "") + "\n" + sound);
  EXPECT_EQ(go(R"([{"raw": {"hex": "ff 00"}}, {"delay": 0.001}, {"reply": 1}])").out, std::string("\xff\0", 2) + sound);
  EXPECT_EQ(go(R"({"log": {"repeat": 1000000}})").err.size(), 1000000);
  EXPECT_EQ(go(R"({"crash": "SIGKILL"})").status, 128 + 9);
  EXPECT_EQ(go(R"("hang")").out, "");
}

TEST_F(Scripts, ABrokenExpectationSaysWhatTheHostDid) {
  const std::string steps = R"({"expect": {"params.version": 2}})";
  EXPECT_EQ(go(steps, R"({"version":2})").status, 0);
  const Finished wrong = go(steps, R"({"version":1})");
  EXPECT_EQ(wrong.status, 3);
  EXPECT_CONTAINS(wrong.err, R"(at "go": params.version should match 2, but is 1)");

  const Words once = mock(R"({"on": [{"method": "go", "expected": 1, "reply": 1}]})");
  EXPECT_EQ(run(once, request_line(1, "go")).status, 0);
  EXPECT_EQ(run(once, request_line(1, "go") + request_line(2, "go")).status, 3);
  EXPECT_CONTAINS(run(once).err, R"(it sent "go" 0 times, not 1)");
}

TEST_F(Scripts, AMistakeIsRefusedWithItsPlaceAndTheNearestWord) {
  const std::pair<std::string, std::string> mistakes[] = {
      {R"({"method": "m", "repyl": 1})", "reply"},
      {R"({"method": "m", "do": "hnag"})", "hang"},
      {R"({"method": "m", "reply": "${parms.x}"})", "params"},
      {R"({"method": "m", "reply": "${params|lenght}"})", "length"},
      {R"({"method": "m", "params": {"$glb": "*"}, "reply": 1})", "$glob"},
      {R"({"method": "m", "damage": {"copys": 2}})", "copies"}};
  for (const auto& [handler, meant] : mistakes) {
    const Finished refused = run(mock("{\"on\": [\n" + handler + "]}"));
    EXPECT_EQ(refused.status, 2);
    EXPECT_CONTAINS(refused.err, "script.jsonc: line 2, column ");
    EXPECT_CONTAINS(refused.err, "did you mean \"" + meant + "\"");
  }
  EXPECT_CONTAINS(run(mock(R"({"version": 2})")).err, "newer than this program");
}

TEST(MockCommandLine, ASlipIsPointedOut) {
  const TempFolder folder;
  const auto complaint_at = [](const Words& arguments) {
    return run(concat({program("plugboard-mock")}, arguments)).err;
  };
  const std::string misspelt = folder.write("a.jsonc", R"({"on": [{"method": "tool/call", "exit": 1}]})");
  EXPECT_CONTAINS(complaint_at({"mcp", misspelt}), R"(did you mean "tools/call"?)");
  const std::string sound =
      folder.write("b.jsonc", R"({"on": [{"method": ["tools/call", "pong", "my/own"], "exit": 1}]})");
  EXPECT_EQ(complaint_at({"mcp", sound}), "");
  EXPECT_CONTAINS(complaint_at({"mcp", "banner"}), "write --fault banner");
  EXPECT_CONTAINS(complaint_at({sound}), "name the dialect first");
}

TEST(Install, DoesNotHideAPluginOfAnotherManifest) {
  const TempFolder folder;
  folder.write("executa.json", R"({"tool_id": "real", "type": "python", "command": ["true"]})");
  const Finished installed = run({program("plugboard-mock"), "executa", "--install", folder.path().string()});
  EXPECT_EQ(installed.status, 2);
  EXPECT_CONTAINS(installed.err, "is a plugin already");
  EXPECT_FALSE(std::filesystem::exists(folder.path() / "plugboard.toml"));
}

TEST(NamedFaults, AllAreValidScriptsAndSayWhatTheyDo) {
  for (const mocks::Personality& personality : mocks::personalities()) {
    for (const auto& [name, script] : personality.faults()) {
      EXPECT_NO_THROW(mocks::Script::read(script)) << name;
      EXPECT_NE(script["about"].string_or(""), "") << name;
    }
  }
}

}  // namespace
}  // namespace plugboard::test
