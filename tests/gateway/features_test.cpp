// The prompts, resources and changes of MCP servers.
#include <fmt/core.h>

#include "gateway/clients.hpp"

namespace plugboard::test {
namespace {

const std::string kGreeting = R"({"uri":"mock://greeting"})";

// It has the mock's own greeting and numbers, and any URI of its own scheme.
std::string server_named(const std::string& name) {
  return R"({"state": {"name": ")" + name + R"(", "asked": []}, "tools": [
    {"name": "link", "reply": {"content": [{"type": "resource_link", "uri": "mock://greeting", "name": "g"}]}},
    {"name": "asked", "reply": {"asked": "${state.asked}"}},
    {"name": "touch", "do": [{"notify": "notifications/resources/updated", "with": "${params}"}, {"reply": 1}]},
    {"name": "add", "do": [{"append": {"catalogue": {"name": "added", "inputSchema": {"type": "object"}}}},
                           {"deliver": "@changed", "with": {"list": "tools"}}, {"reply": 1}]},
    {"name": "crash", "exit": 3}], "on": [
    {"method": ["resources/*subscribe", "subscriptions/listen"], "do": [{"append": {"asked": "${method} ${params|json}"}}, "next"]},
    {"method": "resources/read", "params": {"uri": {"$any": [{"$glob": "mock://*"}, {"$glob": ")" +
         name + R"(://*"}]}},
     "reply": {"contents": [{"uri": "${params.uri}", "text": "from ${state.name}"}]}}]})";
}

class GatewayFeatures : public Served {
 protected:
  void serve_two(const std::string& toml_of_first = "") {
    data.add_mock("a", server_named("a"), {}, "mcp", toml_of_first);
    data.add_mock("b", server_named("b"), {"legacy-only"}, "mcp");
    serve({"--mcp", "--list-timeout=600"});
  }
  std::string read(const std::string& uri) {
    return WebClient(port).ask("resources/read", R"({"uri":")" + uri + "\"}");
  }
  std::string text_of(const std::string& uri) { return text_at(read(uri), "result.contents.0.text"); }
  void touch(const std::string& plugin, const std::string& uri) {
    EXPECT_CONTAINS(WebClient(port).call(plugin + "__touch", R"({"uri":")" + uri + "\"}"), "result");
  }
  void wait_until_asked(const std::string& plugin, const std::string& part) {
    wait_until([&] { return contains(WebClient(port).call(plugin + "__asked"), part); });
  }
};

TEST_F(GatewayFeatures, PromptsAreNamedAsToolsAre) {
  serve_two();
  const WebClient client(port);
  EXPECT_CONTAINS(client.ask("prompts/get", R"({"name":"b__greet","arguments":{"who":"Ada"}})"), "Greet Ada");
  EXPECT_EQ(each_of(at(client.ask("prompts/list"), "result.prompts"), "name"), (Words{"a__greet", "b__greet"}));
  for (const std::string name : {"a__greet", "a__none", "greet"})
    EXPECT_EQ(at(client.ask("prompts/get", R"({"name":")" + name + "\"}"), "error.code"), "-32602");
  for (const std::string ref :
       {R"({"type":"ref/prompt","name":"a__greet"})", R"({"type":"ref/resource","uri":"mock://numbers/{n}"})"})
    EXPECT_EQ(at(client.ask("completion/complete", R"({"ref":)" + ref + "}"), "result.completion.values"),
              R"(["world"])");
}

TEST_F(GatewayFeatures, AListHasAllOfAServersPagesButNotEndlessOnes) {
  data.add_mock("paged", R"({"on": [
    {"method": "prompts/list", "params": {"cursor": "2"}, "reply": {"prompts": [{"name": "two"}]}},
    {"method": "prompts/list", "reply": {"prompts": [{"name": "one"}], "nextCursor": "2"}}]})",
                {}, "mcp");
  data.add_mock("endless", R"({"on": [{"method": "prompts/list", "reply": {"prompts": [], "nextCursor": "2"}}]})", {},
                "mcp");
  const std::string listed = StdioClient(data, {"--list-timeout=600"}).ask("prompts/list");
  EXPECT_EQ(each_of(at(listed, "result.prompts"), "name"), (Words{"paged__one", "paged__two"}));
  EXPECT_CONTAINS(at(listed, "result._meta.plugboard/missing.endless"), "1000 pages");
}

TEST_F(GatewayFeatures, ResourcesOfOneUriStayApart) {
  serve_two();
  const WebClient client(port);
  // No list has been read yet.
  EXPECT_EQ(text_at(client.call("b__link"), "result.content.0.uri"), "plugboard://b/mock://greeting");
  EXPECT_EQ(text_at(client.call("a__link"), "result.content.0.uri"), "mock://greeting");
  EXPECT_EQ(each_of(at(client.ask("resources/list"), "result.resources"), "uri"),
            (Words{"mock://greeting", "plugboard://b/mock://greeting"}));
  EXPECT_EQ(each_of(at(client.ask("resources/templates/list"), "result.resourceTemplates"), "uriTemplate"),
            (Words{"mock://numbers/{n}", "plugboard://b/mock://numbers/{n}"}));
  EXPECT_EQ(text_of("mock://numbers/1"), "from a");
  EXPECT_EQ(at(read("plugboard://b/mock://greeting"), "result.contents"),
            R"([{"text":"from b","uri":"plugboard://b/mock://greeting"}])");
  EXPECT_EQ(text_of("b://in-no-list"), "from b");
  EXPECT_EQ(at(read("c://nobodys"), "error.code"), "-32602");
}

TEST_F(GatewayFeatures, NoServerStandsInForOneThatIsDown) {
  serve_two("restart = {max = 1, delay = 0.001}");
  EXPECT_EQ(text_of("mock://greeting"), "from a");
  for (int crash = 0; crash < 2; ++crash) EXPECT_CONTAINS(WebClient(port).call("a__crash"), "outcome_unknown");
  EXPECT_CONTAINS(at(read("mock://greeting"), "error.message"), "keeps failing");
}

TEST_F(GatewayFeatures, TheAnswersForAReadGoToTheServerThatAsked) {
  data.add_mock("a", R"({"on": [{"method": "resources/read", "params": {"inputResponses": {}}, "exit": 3}]})", {},
                "mcp");
  data.add_mock("b", R"({"on": [
    {"method": "resources/read", "params": {"requestState": "mine", "inputResponses": {"q": {}}}, "reply": {"contents": [{"text": "open"}]}},
    {"method": "resources/read", "reply": {"resultType": "input_required", "requestState": "mine", "inputRequests": {"q": {}}}}]})",
                {}, "mcp");
  StdioClient client(data, {"--list-timeout=600"});
  const std::string state = at(client.ask("resources/read", R"({"uri":"x://y"})"), "result.requestState");
  const std::string start = R"({"uri":"x://y","inputResponses":{"q":{}},"requestState":)";
  EXPECT_EQ(text_at(client.ask("resources/read", start + state + "}"), "result.contents.0.text"), "open");
  EXPECT_EQ(at(client.ask("resources/read", start + R"("mine"})"), "error.code"), "-32602");
  EXPECT_LACKS(client.gateway.err, "exited");
}

TEST_F(GatewayFeatures, AChangeOfTheToolsReachesAllWhoListen) {
  serve_two();
  const WebClient legacy(port, {kLegacy});
  HttpClient standing = legacy.open_standing_stream();
  HttpClient listening = WebClient(port).open("subscriptions/listen", R"({"notifications":{"toolsListChanged":true}})");
  EXPECT_EQ(at(event_with(listening, "data:"), "params.notifications"), R"({"toolsListChanged":true})");
  for (const std::string plugin : {"a", "b"}) {
    EXPECT_CONTAINS(legacy.call(plugin + "__add"), "result");
    event_with(standing, "tools/list_changed");
    EXPECT_CONTAINS(event_with(listening, "tools/list_changed"), R"(subscriptionId":1)");
    EXPECT_CONTAINS(legacy.ask("tools/list"), plugin + "__added");
  }
}

TEST_F(GatewayFeatures, AChangeOfAResourceReachesOnlyItsSubscribers) {
  serve_two();
  const WebClient legacy(port, {kLegacy});
  HttpClient standing = legacy.open_standing_stream();
  EXPECT_EQ(at(legacy.ask("resources/subscribe", kGreeting), "result"), "{}");
  HttpClient listening = WebClient(port).open(
      "subscriptions/listen", R"({"notifications":{"resourceSubscriptions":["plugboard://b/mock://greeting"]}})");
  wait_until_asked("a", "mock://greeting");

  touch("a", "mock://greetings");
  touch("b", "mock://greeting");
  touch("a", "mock://greeting/part");
  EXPECT_EQ(text_at(event_with(standing, "updated"), "params.uri"), "mock://greeting/part");
  EXPECT_EQ(text_at(event_with(listening, "updated"), "params.uri"), "plugboard://b/mock://greeting");

  EXPECT_CONTAINS(legacy.call("b__crash"), "outcome_unknown");
  wait_until_asked("b", "resources/subscribe");
  listening.close();
  wait_until_asked("b", "resources/unsubscribe");
}

TEST_F(GatewayFeatures, SubscriptionsLeaveRoomForCalls) {
  data.add_mock("a", server_named("a"), {}, "mcp");
  serve({"--mcp", "--max-calls=4"});
  const WebClient client(port, {kLegacy});
  const auto subscribe = [&](int number) {
    return client.ask("resources/subscribe", fmt::format(R"({{"uri":"a://{}"}})", number));
  };
  for (int number = 0; number < 256; ++number) ASSERT_EQ(at(subscribe(number), "result"), "{}");
  EXPECT_CONTAINS(subscribe(256), "the limit of resources");
  EXPECT_EQ(at(client.call("a__link"), "result.isError"), "");
}

}  // namespace
}  // namespace plugboard::test
