#include "mocks/lines.hpp"
#include "plugboard/transcript/transcript.hpp"
#include "plugboard/wire/json_writer.hpp"
#include "support/harness.hpp"

namespace plugboard::test {
namespace {

class Replay : public ::testing::Test {
 protected:
  static std::string invoke(int id, const std::string& tool, const std::string& arguments = "{}") {
    return request_line(id, "invoke", R"({"tool":")" + tool + R"(","arguments":)" + arguments + "}");
  }

  // Each message has ">" in front for the host, or "<" for the plugin.
  void write(const std::string& dialect, const Words& messages) const {
    transcript::Transcript recorded{dialects::find_dialect(dialect)};
    for (const std::string& line : messages) {
      recorded.entries.push_back({line[0] == '>' ? transcript::Side::host : transcript::Side::plugin,
                                  transcript::Entry::Kind::message, line.substr(1)});
    }
    folder.write("recorded.jsonl", recorded.text());
  }
  void record(const Words& command, const std::string& input) const {
    std::filesystem::remove(file);
    run(concat({program("plugboard-mock"), "record", "--dialect", "executa", "-o", file, "--"}, command), input);
  }

  TempFolder folder;
  std::string file = (folder.path() / "recorded.jsonl").string();
  Words mock{program("plugboard-mock"), "replay", file};
};

TEST_F(Replay, AToolCallIsMatchedByItsToolAndArguments) {
  const std::tuple<std::string, std::string, std::string> forms[] = {{"executa", "invoke", "tool"},
                                                                     {"webcodex", "tools/call", "name"}};
  for (const auto& form : forms) {
    const auto call = [&](int id, const std::string& tool, const std::string& arguments) {
      const auto& [dialect, method, name_member] = form;
      return request_line(id, method,
                          wire::ObjectWriter().string(name_member, tool).verbatim("arguments", arguments).finish());
    };
    write(std::get<0>(form), {">" + call(1, "a", R"({"x":1,"y":"é"})"), "<" + result_line(1, "1"),  //
                              ">" + call(2, "b", "{}"), "<" + result_line(2, "2"),                  //
                              ">" + call(3, "a", R"({"x":2})"), "<" + result_line(3, "3")});
    Program replay(mock);
    const std::pair<std::string, std::string> calls[] = {
        {call(7, "a", R"({"x":2})"), result_line(7, "3")},
        {call(8, "a", R"({"x":3})"), R"(no further call of the tool \"a\" with the arguments {\"x\":3})"},
        {call(9, "b", "{}"), result_line(9, "2")},
        {call(10, "a", R"({ "y": "\u00e9", "x": 1 })"), result_line(10, "1")}};
    for (const auto& [sent, answer] : calls) {
      replay.write(sent);
      replay.wait_for_output(answer);
    }
    replay.close_stdin();
    EXPECT_EQ(replay.wait().code, 3);
  }
}

TEST_F(Replay, ACallIsNotHeldUpByOneThatOverlappedIt) {
  write("executa", {">" + invoke(1, "a"), ">" + invoke(2, "b"), "<" + result_line(2, "2"), "<" + result_line(1, "1")});
  Program replay(mock);
  replay.write(invoke(5, "a"));
  replay.wait_for_output(result_line(5, "1"));
  EXPECT_EQ(replay.out, result_line(5, "1"));
}

TEST_F(Replay, AReverseCallStaysWithItsToolCall) {
  const std::string of_a = request_line(1, "storage/get", R"({"key":"a"})");
  const std::string of_b = request_line(1, "storage/get", R"({"key":"b"})");
  write("executa", {">" + invoke(1, "a"), "<" + of_a, ">" + result_line(1, "{}"), "<" + result_line(1, "1"),  //
                    ">" + invoke(2, "b"), "<" + of_b, ">" + result_line(1, "{}"), "<" + result_line(2, "2")});
  Program replay(mock);
  std::string heard;
  for (const auto& [sent, answer] :
       {std::pair{invoke(5, "b"), of_b}, std::pair{result_line(1, "{}"), result_line(5, "2")},
        std::pair{invoke(6, "a"), of_a}, std::pair{result_line(1, "{}"), result_line(6, "1")}}) {
    replay.write(sent);
    replay.wait_for_output(answer);
    heard += answer;
    EXPECT_EQ(replay.out, heard);
  }
}

TEST_F(Replay, TheAnswerToAHostsBadLineIsPlayedOnlyForAnother) {
  record({"plugboard-mock", "executa"}, "[1\n" + invoke(1, "echo"));
  EXPECT_CONTAINS(run(mock, "[2\n" + invoke(1, "echo")).out, R"("id":null)");
  const std::string out = run(mock, invoke(1, "echo")).out;
  EXPECT_CONTAINS(out, R"("success":true)");
  EXPECT_LACKS(out, R"("id":null)");
}

TEST_F(Replay, ACallWhoseSecretWasRedactedStillMatches) {
  const std::string call = invoke(1, "echo", R"({"api_key":"open-sesame"})");
  record({"plugboard-mock", "executa"}, call);
  EXPECT_LACKS(read_file(file), "open-sesame");
  EXPECT_CONTAINS(run(mock, call).out, R"("success":true)");
}

TEST_F(Replay, AnotherMethodPrefersTheSameParamsAndElseTakesTheNext) {
  const auto prompt = [](int id, const std::string& text) {
    return request_line(id, "session/prompt", R"({"sessionId":"s","prompt":")" + text + "\"}");
  };
  const auto update = [](const std::string& text) {
    return wire::encode_notification("session/update", R"({"sessionId":"s","update":")" + text + "\"}") + "\n";
  };
  write("acp", {">" + prompt(1, "a"), "<" + update("a"), "<" + result_line(1, "1"),  //
                ">" + prompt(2, "b"), "<" + update("b"), "<" + result_line(2, "2")});
  Program replay(mock);
  replay.write(prompt(5, "b"));
  replay.wait_for_output(result_line(5, "2"));
  replay.write(prompt(6, "other"));
  replay.wait_for_output(result_line(6, "1"));
  EXPECT_EQ(replay.out, update("b") + result_line(5, "2") + update("a") + result_line(6, "1"));
}

TEST_F(Replay, TheCheckerDoesNotBlameAPluginForAHostsMistake) {
  const Words answering{"plugboard-mock", "executa"};
  const Words crashing{"plugboard-mock", "executa", folder.write("s.jsonc", R"({"badInput": {"exit": 1}})")};
  const std::string health = request_line(1, "health", "");
  for (const std::string mistake :
       {R"({"id":0,"method":"describe"})", R"({"jsonrpc":"2.0","id":null,"method":"describe"})",
        R"({"jsonrpc":"2.0","id":{},"method":"describe"})", R"({"jsonrpc":"2.0","id":0,"method":7})",
        R"({"jsonrpc":"2.0","id":1,"method":"health"})", R"({"jsonrpc":"2.0","id":0)", "[1]"}) {
    std::string input = health + mistake;
    input += "\n" + request_line(2, "health", "");
    for (const Words& plugin : {answering, crashing}) {
      record(plugin, input);
      EXPECT_EQ(run({program("plugboard-check"), "replay", file}).status, 0) << mistake << read_file(file);
      EXPECT_EQ(run(concat({program("plugboard-check"), "replay", file, "--"}, plugin)).status, 0) << mistake;
    }
  }
}

TEST_F(Replay, AHostsMistakeExcusesNothingElse) {
  const std::string mistake = R"(>{"id":0,"method":"describe"})";
  const std::string refusal = R"(<{"jsonrpc":"2.0","id":null,"error":{"code":-32600,"message":"invalid"}})";
  for (const std::string& fault : {refusal, "<" + result_line(9, "{}")}) {
    write("executa", {mistake, refusal, ">" + request_line(1, "health", ""), fault});
    EXPECT_EQ(run({program("plugboard-check"), "replay", file}).status, 1) << fault;
  }
}

}  // namespace
}  // namespace plugboard::test
