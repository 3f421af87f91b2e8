#include "support/harness.hpp"

namespace plugboard::test {
namespace {

// The parameter is the fault that leaves the mock one era.
class McpRecording : public ::testing::TestWithParam<std::string> {
 protected:
  Finished call(const std::string& id, const std::string& tool) const {
    return run({program("plugboard"), "call", "--trace", "--data-dir", data.path().string(), id, tool});
  }

  DataFolder data;
  std::string transcript = (data.path() / "recorded.jsonl").string();
};

INSTANTIATE_TEST_SUITE_P(, McpRecording, ::testing::Values("legacy-only", "modern-only"), param_as_name);

TEST_P(McpRecording, IsRecognisedValidatedAndReplayedBothWays) {
  const Words mock{"plugboard-mock", "mcp", "--fault=more-tools", "--fault=" + GetParam()};
  data.add("recorded", "mcp", concat({"plugboard-mock", "record", "-o", transcript, "--"}, mock));
  const Finished first = call("recorded", "count");
  EXPECT_CONTAINS(read_file(transcript).substr(0, 80), R"("dialect":"mcp")");
  EXPECT_LACKS(read_file(transcript), "redacted");

  data.add("replayed", "mcp", {"plugboard-mock", "replay", transcript});
  const Finished second = call("replayed", "count");
  EXPECT_EQ(second.status, 0) << second.err;
  EXPECT_EQ(second.out, first.out);
  EXPECT_CONTAINS(second.err, R"("progressToken":"plugboard-1","progress":3)");

  EXPECT_EQ(run({program("plugboard-check"), "replay", transcript}).status, 0);
  EXPECT_EQ(run({program("plugboard-check"), "replay", transcript, data.add("sound", "mcp", mock)}).status, 0);
  const std::string faulty = data.add_mock("faulty", "", {GetParam(), "more-tools", "untyped-input-schema"}, "mcp");
  EXPECT_CONTAINS(run({program("plugboard-check"), "replay", transcript, faulty}).out, "FAIL tools/schema/object");
}

TEST(McpReplay, GivesProgressAndEventsTheLiveTokenAndId) {
  const DataFolder data;
  const std::string transcript = data.write("t.jsonl", R"({"transcript":1,"dialect":"mcp"}
{"from":"host","message":{"jsonrpc":"2.0","id":1,"method":"subscriptions/listen","params":{}}}
{"from":"plugin","message":{"jsonrpc":"2.0","method":"notifications/subscriptions/acknowledged","params":{"_meta":{"io.modelcontextprotocol/subscriptionId":1}}}}
{"from":"host","message":{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"a","_meta":{"progressToken":2}}}}
{"from":"plugin","message":{"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":2,"progress":1}}}
{"from":"plugin","message":{"jsonrpc":"2.0","id":2,"result":{}}}
)");
  const Finished played = run({program("plugboard-mock"), "replay", transcript},
                              R"({"jsonrpc":"2.0","id":"s","method":"subscriptions/listen","params":{}}
{"jsonrpc":"2.0","id":8,"method":"tools/call","params":{"name":"a","_meta":{"progressToken":"live"}}}
)");
  EXPECT_CONTAINS(played.out, R"(subscriptionId":"s")") << played.err;
  EXPECT_CONTAINS(played.out, R"("progressToken":"live")");
}

}  // namespace
}  // namespace plugboard::test
