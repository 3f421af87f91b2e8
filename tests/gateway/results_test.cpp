// What becomes of a plugin's tools and results in each revision.
#include "gateway/clients.hpp"

namespace plugboard::test {
namespace {

class GatewayResults : public ::testing::Test {
 protected:
  void add(const std::string& dialect, const std::string& tools) {
    data.add_mock("p", R"({"tools": [)" + tools + "]}", {}, dialect);
  }
  std::string call(const std::string& revision, const std::string& tool, const std::string& arguments = "{}") {
    return StdioClient(data, {}, {revision}).call(tool, arguments);
  }
  Words texts(const std::string& response) { return each_of(at(response, "result.content"), "text"); }

  DataFolder data;
};

TEST_F(GatewayResults, DataFollowsThePluginsOwnText) {
  data.add_mock("p", R"({"on": [{"method": "tools/call",
    "reply": {"content": [{"type": "text", "text": "Done"}], "structuredContent": {"n": 1}}}]})",
                {}, "webcodex");
  const std::string response = call(kLegacy, "echo");
  EXPECT_EQ(texts(response), (Words{"Done", R"({"n":1})"}));
  EXPECT_EQ(at(response, "result.structuredContent"), R"({"n":1})");
}

TEST_F(GatewayResults, AToolsFailureIsAResult) {
  add("executa", R"({"name": "t", "fail": "out of stock"})");
  const std::string response = call(kModern, "t");
  EXPECT_EQ(at(response, "result.isError"), "true");
  EXPECT_EQ(texts(response), Words{"out of stock"});
}

TEST_F(GatewayResults, DataThatIsNoObjectIsWrappedInTheLegacyEra) {
  add("executa", R"({"name": "t", "reply": [1, 2]})");
  EXPECT_EQ(at(call(kModern, "t"), "result.structuredContent"), "[1,2]");
  EXPECT_EQ(at(call(kLegacy, "t"), "result.structuredContent"), R"({"result":[1,2]})");
}

TEST_F(GatewayResults, TheSchemaOfWrappedDataIsWrappedWithItsReferences) {
  add("mcp", R"({"name": "a", "reply": {"content": [], "structuredContent": {"n": 1}},
                 "outputSchema": {"anyOf": [{"$ref": "#/$defs/n"}], "$defs": {"n": {"type": "object"}}}})");
  StdioClient client(data, {}, {kLegacy});
  EXPECT_EQ(at(client.ask("tools/list"), "result.tools.0.outputSchema"),
            R"({"type":"object","properties":{"result":{"anyOf":[{"$ref":"#/properties/result/$defs/n"}],)"
            R"("$defs":{"n":{"type":"object"}}}},"required":["result"]})");
  const std::string response = client.call("a");
  EXPECT_EQ(at(response, "result.structuredContent"), R"({"result":{"n":1}})");
  EXPECT_EQ(texts(response), Words{R"({"result":{"n":1}})"});
}

TEST_F(GatewayResults, AnOldRevisionGetsOnlyWhatItHas) {
  add("mcp", R"({"name": "a", "title": "A", "annotations": {"readOnlyHint": true}, "outputSchema": {"type": "object"},
    "reply": {"structuredContent": {"n": 1}, "content": [{"type": "text", "text": "Done"},
      {"type": "audio", "mimeType": "audio/wav", "data": "AAAA"}, {"type": "resource_link", "uri": "x://y", "name": "Y"}]}})");
  const auto types = [&](const std::string& revision) {
    return each_of(at(call(revision, "a"), "result.content"), "type");
  };
  EXPECT_EQ(types("2025-06-18"), (Words{"text", "audio", "resource_link"}));
  EXPECT_EQ(types("2025-03-26"), (Words{"text", "audio", "text"}));

  StdioClient client(data, {}, {"2024-11-05"});
  EXPECT_EQ(at(client.ask("tools/list"), "result.tools.0"),
            R"({"name":"a","inputSchema":{"type":"object","properties":{}}})");
  const std::string response = client.call("a");
  EXPECT_EQ(texts(response), (Words{"Done", "", "The resource Y is at x://y"}));
  EXPECT_EQ(text_at(response, "result.content.1.resource.blob"), "AAAA");
  EXPECT_EQ(at(response, "result.structuredContent"), "");
}

TEST_F(GatewayResults, BadArgumentsAreRefusedAsTheRevisionPrescribes) {
  add("executa", "");
  EXPECT_EQ(failure_in(call(kLegacy, "recall", R"({"key":1})")), "plugin_arguments_schema_invalid not_started");
  EXPECT_EQ(at(call("2025-06-18", "recall", R"({"key":1})"), "error.code"), "-32602");
  EXPECT_EQ(at(call(kModern, "recall", "[]"), "error.code"), "-32602");
}

TEST_F(GatewayResults, AMissingResourceHasTheCodeOfTheClientsEra) {
  for (const Words& faults : {Words{}, Words{"legacy-only"}}) {
    data.add_mock("p", "", faults, "mcp");
    EXPECT_EQ(at(StdioClient(data, {}).ask("resources/read", R"({"uri":"x://y"})"), "error.code"), "-32602");
    EXPECT_EQ(at(StdioClient(data, {}, {kLegacy}).ask("resources/read", R"({"uri":"x://y"})"), "error.code"), "-32002");
  }
}

TEST_F(GatewayResults, ExecutasReportsBecomeProgress) {
  add("executa",
      R"({"name": "t", "do": [{"each": [{"stage": "one"}, {"progress": 5, "total": 9, "message": "two"}, {"progress": 4}],
    "do": {"notify": "executa/progress", "with": {"data": "${item}", "context": "${outer.params.context}"}}}, {"reply": 1}]})");
  StdioClient client(data, {});
  client.ask("tools/call", call_params("t", "{}", R"(,"_meta":{"progressToken":"k"})"));
  EXPECT_EQ(at(client.take("progress"), "params"),
            R"({"progressToken":"k","progress":1,"message":"{\"stage\":\"one\"}"})");
  EXPECT_EQ(at(client.take("progress"), "params"), R"({"progressToken":"k","progress":5,"total":9,"message":"two"})");
  EXPECT_EQ(client.gateway.out, "");
}

TEST_F(GatewayResults, AServersDataBecomesTextOnlyWhereItWouldBeLost) {
  add("mcp",
      R"({"name": "said", "reply": {"structuredContent": {"n": 1}, "content": [{"type": "text", "text": "Done"}]}},
    {"name": "shown", "reply": {"structuredContent": {"data": "AAAA"}, "content": [{"type": "image", "mimeType": "image/png", "data": "AAAA"}]}})");
  EXPECT_EQ(texts(call(kLegacy, "said")), Words{"Done"});
  EXPECT_EQ(texts(call("2025-03-26", "said")), (Words{"Done", R"({"n":1})"}));
  EXPECT_EQ(each_of(at(call(kLegacy, "shown"), "result.content"), "type"), Words{"image"});
}

TEST_F(GatewayResults, LargeDataIsSentOnce) {
  data.add_mock(
      "p",
      R"({"on": [{"method": "tools/call", "reply": {"content": [], "structuredContent": {"text": "${5000000|fill}"}}}]})",
      {}, "mcp");
  const std::string response = call(kLegacy, "echo");
  EXPECT_EQ(text_at(response, "result.structuredContent.text").size(), 5000000);
  EXPECT_CONTAINS(texts(response).at(0), "only in structuredContent");
}

TEST_F(GatewayResults, AResultWithNeitherTextNorDataIsShownWhole) {
  data.add_mock("p", R"({"on": [{"method": "invoke", "reply": {"success": true, "message": "saved"}}]})", {},
                "executa");
  EXPECT_EQ(texts(call(kLegacy, "echo")), Words{R"({"success":true,"message":"saved"})"});
}

TEST_F(GatewayResults, ANullCountsAsAnArgumentLeftOut) {
  add("executa", "");
  EXPECT_EQ(at(call(kLegacy, "echo", R"({"text":null})"), "result.structuredContent"), "{}");
  EXPECT_EQ(failure_in(call(kLegacy, "recall", R"({"key":null})")), "plugin_arguments_schema_invalid not_started");
}

}  // namespace
}  // namespace plugboard::test
