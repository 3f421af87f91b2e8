#include "plugboard/wire/envelope.hpp"
#include "support/harness.hpp"

namespace plugboard::test {
namespace {

// The mock agent, with one session open, under a client that offers files and terminals.
class MockAgent : public ::testing::Test {
 protected:
  void SetUp() override {
    call(
        "initialize",
        R"({"protocolVersion":1,"clientCapabilities":{"fs":{"readTextFile":true,"writeTextFile":true},"terminal":true}})");
    call("session/new", R"({"cwd":"/work","mcpServers":[]})");
  }

  // Returns the response. What the agent sent before it is in `heard`.
  std::string call(const std::string& method, const std::string& params) {
    heard.clear();
    agent.write(wire::encode_request(R"("mine")", method, params) + "\n");
    for (;;) {
      agent.wait_for_output("\n");
      std::string line = agent.out.substr(0, agent.out.find('\n'));
      agent.out.erase(0, line.size() + 1);
      if (at(line, "method").empty()) return line;
      heard.push_back(line);
      if (at(line, "id").empty()) continue;
      agent.write(wire::encode_result(at(line, "id"), R"({"content":"a file","terminalId":"t","output":"a line"})") +
                  "\n");
    }
  }

  Words prompt(const std::string& text, const std::string& path) {
    call("session/prompt", R"({"sessionId":"session-1","prompt":[{"type":"text","text":")" + text + "\"}]}");
    return each(path);
  }

  [[nodiscard]] Words each(const std::string& path) const {
    Words values;
    for (const std::string& line : heard) values.push_back(text_at(line, path));
    return values;
  }

  Program agent{{program("plugboard-mock"), "acp"}};
  Words heard;
};

TEST_F(MockAgent, LoadReplaysTheHistoryAndResumeDoesNot) {
  prompt("hi", "method");
  const std::string session = R"({"sessionId":"session-1","cwd":"/work","mcpServers":[]})";
  call("session/load", session);
  EXPECT_EQ(each("params.update.content.text"), (Words{"hi", "You said: hi"}));
  call("session/resume", session);
  EXPECT_EQ(heard, Words{});
}

TEST_F(MockAgent, ListsByFolderAndForgetsWhatIsDeleted) {
  EXPECT_EQ(at(call("session/list", R"({"cwd":"/work"})"), "result.sessions"),
            R"([{"sessionId":"session-1","cwd":"/work","archived":false}])");
  EXPECT_EQ(at(call("session/list", R"({"cwd":"/other"})"), "result.sessions"), "[]");
  call("session/delete", R"({"sessionId":"session-1"})");
  EXPECT_EQ(at(call("session/list", "{}"), "result.sessions"), "[]");
}

TEST_F(MockAgent, KeepsItsModeAndOptions) {
  call("session/set_mode", R"({"sessionId":"session-1","modeId":"code"})");
  call("session/set_config_option", R"({"sessionId":"session-1","configId":"model","value":"large"})");
  const std::string resumed = call("session/resume", R"({"sessionId":"session-1","cwd":"/work"})");
  EXPECT_EQ(text_at(resumed, "result.modes.currentModeId"), "code");
  EXPECT_EQ(text_at(resumed, "result.configOptions.0.currentValue"), "large");
  EXPECT_EQ(at(call("session/set_mode", R"({"sessionId":"session-1","modeId":"x"})"), "error.code"), "-32602");
}

TEST_F(MockAgent, PlansAndCallsTools) {
  EXPECT_EQ(prompt("/plan", "params.update.entries.0.status"), (Words{"pending", "in_progress", "completed"}));
  EXPECT_EQ(prompt("/tool", "params.update.sessionUpdate"), (Words{"tool_call", "tool_call_update"}));
}

TEST_F(MockAgent, UsesFilesAndTerminalsOnlyIfOffered) {
  EXPECT_EQ(prompt("/read /a", "method"), (Words{"fs/read_text_file", "session/update"}));
  EXPECT_EQ(each("params.update.content.text").back(), "a file");
  EXPECT_EQ(prompt("/write /a", "params.path"), (Words{"/a", ""}));
  EXPECT_EQ(prompt("/run ls", "method"), (Words{"terminal/create", "terminal/wait_for_exit", "terminal/output",
                                                "session/update", "terminal/kill", "terminal/release"}));
  call("initialize", R"({"protocolVersion":1})");
  EXPECT_EQ(prompt("/run ls", "params.update.content.text"), Words{"The client does not offer that."});
}

}  // namespace
}  // namespace plugboard::test
