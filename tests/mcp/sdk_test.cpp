#include "support/checker.hpp"

namespace plugboard::test {
namespace {

class McpSdk : public Checker {
 protected:
  void open(const std::string& revision) {
    server.write(R"({"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":")" + revision +
                 "\"}}\n");
    server.wait_for_output(revision);
  }
  static std::string call(int id, const std::string& tool, const std::string& more = "") {
    return R"({"jsonrpc":"2.0","id":)" + std::to_string(id) + R"(,"method":"tools/call","params":{"name":")" + tool +
           '"' + more + "}}";
  }

  Program server{{program("awkward-plugin"), "--dialect", "mcp"}};
};

TEST_F(McpSdk, AHandlerReportsProgressAndLearnsOfACancelWhichGetsNoResponse) {
  open("2025-11-25");
  server.write(call(1, "plod", R"(,"_meta":{"progressToken":"t"})") + "\n");
  server.wait_for_output(R"({"progressToken":"t","progress":2,"total":3})");
  server.write(R"({"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}})"
               "\n");
  server.wait_for_error_output("plodded to a halt");
  server.close_stdin();
  EXPECT_EQ(server.wait().code, 0);
  EXPECT_EQ(std::ranges::count(server.out, '\n'), 3) << server.out;
}

TEST_F(McpSdk, AnswersABatchInTheOneRevisionThatHasThem) {
  open("2025-03-26");
  server.write("[" + call(1, "crlf") + R"(,{"jsonrpc":"2.0","method":"x"},7,)" + call(2, "fails") + "]\n");
  server.wait_for_output("}]\n");
  const std::string batch = server.out.substr(server.out.find('\n') + 1);
  EXPECT_EQ(wire::JsonView(batch).elements().size(), 3) << batch;
  EXPECT_EQ(at(batch, "0.error.code"), "-32600");
}

TEST_F(McpSdk, KeepsAResultThatBreaksItsSchemaFromTheClient) {
  open("2025-06-18");
  server.write(call(1, "shaped") + "\n");
  server.wait_for_output(R"("isError":true)");
  EXPECT_CONTAINS(server.out, "structuredContent.n: Expected integer");
}

using McpSdkChecked = Checker;

TEST_F(McpSdkChecked, APluginIsConformantInEveryRevision) {
  const std::string calls = data.write("calls.json", R"([{"tool": "echo", "arguments": {"text": "hi"}}])");
  const Finished finished = check({"--calls", calls, "--exercise", "--fail-on", "should", "--dialect", "mcp", "--",
                                   "example-echo", "--dialect", "mcp"});
  EXPECT_EQ(finished.status, 0) << finished.out;
  EXPECT_CONTAINS(finished.out, "It also speaks 2025-11-25, 2025-06-18, 2025-03-26, 2024-11-05.");
}

}  // namespace
}  // namespace plugboard::test
