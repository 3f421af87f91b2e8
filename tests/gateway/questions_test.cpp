// An MCP server's questions, between clients and servers of each era.
#include <csignal>

#include "gateway/clients.hpp"
#include "plugboard/wire/envelope.hpp"

namespace plugboard::test {
namespace {

const std::string kAsker = R"({"tools": [
  {"name": "ask", "do": [{"request": "elicitation/create", "with": {"message": "${params.text}", "requestedSchema": {}}},
                         {"reply": {"answer": "${answer}"}}]},
  {"name": "crash", "exit": 3}]})";
const std::string kTakesForms = R"({"elicitation":{}})";
const std::string kAccepted = R"({"action":"accept","content":{"name":"Ada"}})";

// Repeats a modern call, with the answer to the one question of its last result.
std::string answered_call(const std::string& tool, const std::string& response) {
  const std::string questions = at(response, "result.inputRequests");
  const std::string key(wire::JsonView(questions).members().at(0).key.raw());
  return call_params(
      tool, "{}",
      R"(,"inputResponses":{)" + key + ":" + kAccepted + R"(},"requestState":)" + at(response, "result.requestState"));
}

class GatewayQuestions : public Served {
 protected:
  void add(const std::string& revision) {
    data.add_mock("p", kAsker, revision == kModern ? Words{} : Words{"legacy-only"}, "mcp");
  }
};

TEST_F(GatewayQuestions, ReachALegacyClientOnStdio) {
  for (const std::string& revision : {kModern, kLegacy}) {
    add(revision);
    StdioClient client(data, {}, {kLegacy, kTakesForms});
    const int id = client.send("tools/call", call_params("ask", R"({"text":"Who?"})"));
    const std::string question = client.take("elicitation/create");
    EXPECT_EQ(text_at(question, "params.message"), "Who?");
    client.answer(question, kAccepted);
    EXPECT_EQ(at(client.response_to(id), "result.structuredContent.answer.result"), kAccepted);
  }
}

TEST_F(GatewayQuestions, ReachAModernClientOnStdio) {
  for (const std::string& revision : {kModern, kLegacy}) {
    add(revision);
    StdioClient client(data, {}, {kModern, kTakesForms});
    const std::string first = client.call("ask", R"({"text":"Who?"})");
    EXPECT_EQ(text_at(first, "result.resultType"), "input_required");
    EXPECT_CONTAINS(first, "Who?");
    EXPECT_EQ(at(client.ask("tools/call", answered_call("ask", first)), "result.structuredContent.answer.result"),
              kAccepted);
    // A legacy server would take it for a new call.
    if (revision == kLegacy) {
      EXPECT_CONTAINS(client.ask("tools/call", answered_call("ask", first)), "unknown, or has expired");
    }
  }
}

TEST_F(GatewayQuestions, AreAnsweredThoughTheCallThatCarriedThemHasEnded) {
  data.add_mock("p", R"({"tools": [
    {"name": "ask", "do": [{"wait": {"state.go": true}}, {"request": "elicitation/create", "with": {}}, {"reply": {"answer": "${answer}"}}]},
    {"name": "carry", "do": [{"set": {"go": true}}, {"wait": {"state.done": true}}, {"set": {"ended": true}}, {"reply": "carried"}]},
    {"name": "end", "do": [{"set": {"done": true}}, {"wait": {"state.ended": true}}, {"reply": 1}]}]})",
                {"legacy-only"}, "mcp");
  StdioClient client(data, {}, {kModern, kTakesForms});
  const int asking = client.send("tools/call", call_params("ask"));
  const std::string paused = client.call("carry");
  client.call("end");
  EXPECT_CONTAINS(client.ask("tools/call", answered_call("carry", paused)), "carried");
  EXPECT_EQ(at(client.response_to(asking), "result.structuredContent.answer.result"), kAccepted);
}

TEST_F(GatewayQuestions, AreWithdrawnWithTheirCallOrTheirServer) {
  add(kModern);
  StdioClient client(data, {}, {kLegacy, kTakesForms});
  const int id = client.send("tools/call", call_params("ask"));
  const std::string question = client.take("elicitation/create");
  client.cancel(id);
  EXPECT_EQ(at(client.take("notifications/cancelled"), "params.requestId"), at(question, "id"));

  add(kLegacy);
  StdioClient other(data, {}, {kLegacy, kTakesForms});
  other.send("tools/call", call_params("ask"));
  const std::string orphan = other.take("elicitation/create");
  other.call("crash");
  EXPECT_EQ(at(other.take("notifications/cancelled"), "params.requestId"), at(orphan, "id"));
}

TEST_F(GatewayQuestions, FailWhenNoAnswerComes) {
  add(kModern);
  const std::string response = StdioClient(data, {"--question-timeout=0.01"}, {kLegacy, kTakesForms}).call("ask");
  EXPECT_EQ(failure_in(response), "plugin_input_required outcome_unknown");
  EXPECT_CONTAINS(response, "(question-timeout)");
}

TEST_F(GatewayQuestions, OfAUrlGetTheIdThatTheLegacyEraNeeds) {
  data.add_mock(
      "p",
      R"({"tools": [{"name": "ask", "request": "elicitation/create", "with": {"mode": "url", "url": "http://localhost/"}}]})",
      {}, "mcp");
  StdioClient client(data, {}, {kLegacy, kTakesForms});
  client.send("tools/call", call_params("ask"));
  EXPECT_NE(text_at(client.take("elicitation/create"), "params.elicitationId"), "");
}

TEST_F(GatewayQuestions, OfASharedServerGoToTheirOwnCallers) {
  add(kModern);
  serve({"--mcp"});
  const WebClient first(port, {kLegacy, kTakesForms});
  const WebClient second(port, {kLegacy, kTakesForms});
  HttpClient first_call = first.open("tools/call", call_params("p__ask", R"({"text":"first"})"));
  HttpClient second_call = second.open("tools/call", call_params("p__ask", R"({"text":"second"})"));
  const std::string first_question = event_with(first_call, "elicitation/create");
  const std::string second_question = event_with(second_call, "elicitation/create");
  EXPECT_EQ(text_at(first_question, "params.message"), "first");
  EXPECT_EQ(text_at(second_question, "params.message"), "second");

  EXPECT_EQ(second.post(wire::encode_result(at(second_question, "id"), kAccepted)).receive().status, 202);
  EXPECT_CONTAINS(event_with(second_call, "result"), "Ada");
  EXPECT_EQ(first.post(wire::encode_result(at(first_question, "id"), R"({"action":"decline"})")).receive().status, 202);
  EXPECT_CONTAINS(event_with(first_call, "result"), "decline");
}

TEST_F(GatewayQuestions, OfASharedLegacyServerGoToNobody) {
  data.add_mock("p", R"({"tools": [{"name": "ask", "do": [{"call": "elicitation/create", "with": {}},
    {"reply": {"offered": "${state.clientOffers}", "answer": "${answer}"}}]}]})",
                {"legacy-only"}, "mcp");
  serve({"--mcp"});
  const std::string result = at(WebClient(port, {kLegacy, kTakesForms}).call("p__ask"), "result.structuredContent");
  EXPECT_EQ(at(result, "offered"), "{}");
  EXPECT_EQ(at(result, "answer.error.code"), "-32601");
}

TEST_F(GatewayQuestions, EndWithAnAnswerAtAShutdown) {
  add(kModern);
  serve({"--mcp"});
  HttpClient call = WebClient(port, {kLegacy, kTakesForms}).open("tools/call", call_params("p__ask"));
  event_with(call, "elicitation/create");
  server->signal(SIGTERM);
  EXPECT_EQ(failure_in(event_with(call, "result")), "plugin_input_required outcome_unknown");
  EXPECT_EQ(server->wait().code, 0);
  server.reset();
}

}  // namespace
}  // namespace plugboard::test
