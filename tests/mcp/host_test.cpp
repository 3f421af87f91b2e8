#include <regex>

#include <fmt/core.h>

#include "support/served.hpp"

namespace plugboard::test {
namespace {

class McpHost : public Served {
 protected:
  std::string add(const std::string& script, const Words& faults = {}, const std::string& more_toml = "") {
    std::string id = "p" + std::to_string(++servers_);
    data.add_mock(id, script, faults, "mcp", more_toml);
    return id;
  }

  // The methods that the host sends to open a server and list its tools.
  std::string opening_of(const std::string& id) {
    const Finished finished = run({program("plugboard"), "call", "--trace", "--data-dir", data.path().string(), id});
    EXPECT_EQ(finished.status, 0) << finished.err;
    const std::regex method(R"re("method":"([^"]*))re");
    const std::string& trace = finished.err;
    std::string methods;
    for (std::sregex_token_iterator each(trace.begin(), trace.end(), method, 1), end; each != end; ++each)
      methods += each->str() + " ";
    return methods;
  }

  Words tool_names(const std::string& instance) { return each_of(at(get(instance + "/tools").body, "tools"), "name"); }

 private:
  int servers_ = 0;
};

const std::string kHandshake = "initialize notifications/initialized tools/list ";

TEST_F(McpHost, FindsTheEra) {
  const std::string patient = "mcp.probe_timeout = 600\ntimeouts.start = 1200";
  EXPECT_EQ(opening_of(add(R"({"state": {"capabilities": {"tools": {}}}})", {}, patient)),
            "server/discover tools/list ");
  EXPECT_EQ(opening_of(add("", {"legacy-only"}, patient)), "server/discover " + kHandshake);
  EXPECT_EQ(opening_of(add("", {"exits-on-probe"}, patient)), "server/discover " + kHandshake);
  EXPECT_EQ(opening_of(add("", {"ignores-probe"}, "mcp.probe_timeout = 0.01")), "server/discover " + kHandshake);
  EXPECT_EQ(opening_of(add("", {}, "mcp.revision = '2025-03-26'")), kHandshake);
  EXPECT_EQ(opening_of(add("", {"refuses-newer-offer"}, patient)), "server/discover initialize " + kHandshake);
  for (const std::string answer : {R"("reply": {})", R"("fail": {"code": 0, "message": "what?"})"}) {
    EXPECT_EQ(opening_of(add(R"({"on": [{"method": "server/discover", )" + answer + "}]}", {"legacy-only"}, patient)),
              "server/discover " + kHandshake);
  }
}

TEST_F(McpHost, StartsAServerAgainThatTheProbeHasSpoilt) {
  for (const std::string reaction : {R"("exit": 1)", R"("fail": "too late")"}) {
    const std::string script = R"({"on": [{"method": "server/discover", "do": [{"set": {"probed": true}}, "hang"]},
                                          {"method": "initialize", "when": {"state.probed": true}, )" +
                               reaction + "}]}";
    const std::string instance = start(add(script, {"legacy-only"}, "mcp.probe_timeout = 0.01"));
    EXPECT_EQ(call(instance, "echo").status, 200);
    EXPECT_EQ(at(listed(instance), "restarts"), "0");
    EXPECT_CONTAINS(logs(instance), "starting it again, without server/discover");
  }
}

TEST_F(McpHost, GoesModernWithASlowServerThatRefusesTheHandshake) {
  const std::string script =
      R"({"on": [{"method": "server/discover", "do": [{"wait": {"state.refused": true}}, "next"]},
                                        {"method": "initialize", "do": ["next", {"set": {"refused": true}}]}]})";
  const std::string instance = start(add(script, {"modern-only"}, "mcp.probe_timeout = 0.01"));
  EXPECT_EQ(text_at(call(instance, "echo").body, "result.resultType"), "complete");
}

TEST_F(McpHost, NamesTheRevisionsOfAServerThatItCannotSpeakTo) {
  const Answer future = try_start(add(R"({"on": [{"method": "initialize", "exit": 3},
    {"method": "server/discover", "fail": {"code": -32022, "message": "no", "data": {"supported": ["2999-01-01"]}}}]})",
                                      {}, "mcp.probe_timeout = 600\ntimeouts.start = 1200"));
  EXPECT_EQ(text_at(future.body, "error.code"), "plugin_protocol_version_mismatch");
  EXPECT_CONTAINS(future.body, "2999-01-01");
  EXPECT_CONTAINS(try_start(add("", {"own-version"})).body, "1.0.0");
  EXPECT_CONTAINS(try_start(add("", {"exits-at-start"})).body, "no licence file");
}

TEST_F(McpHost, RefusesAListThatTheOfficialClientsRefuse) {
  const std::pair<std::string, std::string> faults[] = {{"null-description", R"(\"description\" must be a string)"},
                                                        {"untyped-input-schema", "inputSchema.type"},
                                                        {"endless-pages", "a second time"}};
  for (const auto& [fault, cause] : faults) {
    const Answer answer = try_start(add("", {fault}));
    EXPECT_EQ(text_at(answer.body, "error.code"), "plugin_tools_list_invalid");
    EXPECT_CONTAINS(answer.body, cause);
  }
}

TEST_F(McpHost, TakesAnEmptyCursorForTheEndOnlyInTheLegacyEra) {
  const std::string script = R"({"on": [
    {"method": "tools/list", "params": {"cursor": ""}, "reply": {"tools": [{"name": "second", "inputSchema": {"type": "object"}}]}},
    {"method": "tools/list", "reply": {"tools": [], "nextCursor": ""}}]})";
  EXPECT_EQ(tool_names(start(add(script, {"modern-only"}))), Words{"second"});
  EXPECT_EQ(tool_names(start(add(script, {"legacy-only"}))), Words());
}

TEST_F(McpHost, ListensAgainWhenAServerEndsItsSubscription) {
  for (const std::string ending :
       {R"({"reply": {}})", R"([{"notify": "notifications/cancelled", "with": {"requestId": "${id}"}}, "hang"])"}) {
    const std::string script = R"({"on": [{"method": "subscriptions/listen", "times": 1, "do": )" + ending + "}]}";
    const std::string instance = start(add(script, {"modern-only", "more-tools"}));
    HttpClient watcher = events(instance);
    call(instance, "unlock");
    watcher.line_with("plugboard/tools_changed");
    EXPECT_EQ(call(instance, "unlocked").status, 200);
  }
}

TEST_F(McpHost, LeavesAModernServersQuestionsToACallerThatDeclaresCapabilities) {
  const std::string instance = start(add("", {"modern-only", "more-tools"}));
  const std::string meta = R"("_meta": {"io.modelcontextprotocol/clientCapabilities": {"roots": {}}})";
  const Answer asking = invoke(instance, "tools/call", R"({"name": "roots", )" + meta + "}");
  EXPECT_EQ(text_at(asking.body, "result.resultType"), "input_required");
  const Answer answered = invoke(
      instance, "tools/call",
      R"({"name": "roots", "requestState": "asked", "inputResponses": {"roots/list": {"roots": []}}, )" + meta + "}");
  EXPECT_EQ(at(answered.body, "result.structuredContent"), R"({"roots":[]})");
}

TEST_F(McpHost, RepeatsACallWithItsStateForTenRoundsAtMost) {
  const std::string script = R"({"on": [
    {"method": "tools/call", "params": {"arguments": {"kind": "once"}, "requestState": " 1 "}, "reply": {"content": []}},
    {"method": "tools/call", "params": {"arguments": {"kind": "odd"}}, "reply": {"resultType": "odd"}},
    {"method": "tools/call", "params": {"arguments": {"kind": "asks"}},
     "reply": {"resultType": "input_required", "inputRequests": {"a": {"method": "roots/list"}}}},
    {"method": "tools/call", "reply": {"resultType": "input_required", "requestState": " 1 "}}]})";
  const std::string instance = start(add(script, {"modern-only"}));
  EXPECT_EQ(call(instance, "echo", R"({"kind":"once"})").status, 200);
  EXPECT_CONTAINS(call(instance, "echo").body, "after 10 rounds");
  EXPECT_EQ(summary(call(instance, "echo", R"({"kind":"asks"})")), "502 plugin_input_required completed");
  EXPECT_EQ(summary(call(instance, "echo", R"({"kind":"odd"})")), "502 plugin_result_invalid completed");
}

// The parameter is the mock's fault that leaves it one era.
class McpEra : public McpHost, public ::testing::WithParamInterface<std::string> {
 protected:
  std::string start_mock(const std::string& script = "", Words faults = {}, const std::string& more_toml = "") {
    faults.push_back(GetParam());
    return start(add(script, faults, more_toml));
  }
};

INSTANTIATE_TEST_SUITE_P(, McpEra, ::testing::Values("legacy-only", "modern-only"), param_as_name);

TEST_P(McpEra, ListsAllPagesAndFollowsChanges) {
  const std::string instance = start_mock("", {"more-tools", "pages"});
  EXPECT_EQ(tool_names(instance), (Words{"add", "count", "echo", "picture", "roots", "unlock"}));
  EXPECT_EQ(at(get(instance + "/tools").body, "tools.0.inputSchema.required"), R"(["n"])");
  HttpClient watcher = events(instance);
  EXPECT_EQ(summary(call(instance, "unlocked")), "404 plugin_tool_unavailable not_started");
  call(instance, "unlock");
  EXPECT_EQ(call(instance, "unlocked").status, 200);
  watcher.line_with("plugboard/tools_changed");
  EXPECT_EQ(tool_names(instance).back(), "unlocked");
}

TEST_P(McpEra, KeepsItsListIfTheNextIsInvalid) {
  const std::string instance = start_mock(R"({"tools": [{"name": "spoil", "do": [
    {"append": {"catalogue": {"name": "bad"}}}, {"deliver": "@changed", "with": {"list": "tools"}}]}]})");
  call(instance, "spoil");
  EXPECT_EQ(call(instance, "bad").status, 404);
  EXPECT_CONTAINS(logs(instance), "the earlier list stays in use");
  EXPECT_EQ(call(instance, "echo").status, 200);
}

TEST_P(McpEra, HasAnOutcomeForEachEnding) {
  const std::string instance = start_mock(R"({
    "tools": [{"name": "fails", "fail": "no luck"}, {"name": "errs", "reply": 1}, {"name": "odd", "reply": {"content": [{"type": "video"}]}},
              {"name": "dies", "exit": 1}, {"name": "typed", "reply": "${params}", "outputSchema": {"type": "object", "required": ["n"]},
               "inputSchema": {"type": "object", "properties": {"n": {"type": "integer"}}}}],
    "on": [{"method": "tools/call", "params": {"name": "errs"}, "fail": "broken"}]})");
  EXPECT_EQ(at(call(instance, "typed", R"({"n":9007199254740993})").body, "result.structuredContent"),
            R"({"n":9007199254740993})");
  EXPECT_EQ(at(call(instance, "fails").body, "result.isError"), "true");
  EXPECT_EQ(summary(call(instance, "typed", R"({"n":"1"})")), "400 plugin_arguments_schema_invalid not_started");
  EXPECT_EQ(summary(call(instance, "typed")), "502 plugin_output_schema_violation completed");
  EXPECT_EQ(summary(call(instance, "errs")), "502 plugin_rpc_error completed");
  EXPECT_EQ(summary(call(instance, "odd")), "502 plugin_result_invalid completed");
  EXPECT_EQ(summary(post(instance + "/call", R"({"tool":"echo","credentials":{"A":"b"}})")),
            "400 unsupported_by_dialect not_started");
  EXPECT_EQ(at(listed(instance), "restarts"), "0");
  EXPECT_EQ(summary(call(instance, "dies")), "502 plugin_eof outcome_unknown");
  EXPECT_EQ(call(instance, "echo").status, 200);
}

TEST_P(McpEra, ShowsProgressAndCancelsACallThatIsGivenUp) {
  const std::string script = R"({
    "tools": [{"name": "wait", "do": [{"set": {"open": "${root.id}"}}, {"deliver": "@progress", "with": {"progress": 1}}, "hang"]}],
    "on": [{"method": "notifications/cancelled", "params": {"requestId": "${state.open}"}, "notify": "heard", "with": "${params}"}]})";
  const std::string instance = start_mock(script);
  HttpClient watcher = events(instance);
  HttpClient caller = begin_post(instance + "/call", R"({"tool":"wait"})");
  EXPECT_EQ(at(watcher.line_with("notifications/progress"), "params.progress"), "1");
  caller.close();
  EXPECT_CONTAINS(watcher.line_with("heard"), "the caller has cancelled");

  const std::string impatient = start_mock(script, {}, "timeouts = {call = 0.05, start = 60}");
  EXPECT_EQ(summary(call(impatient, "wait")), "504 plugin_timeout outcome_unknown");
  EXPECT_CONTAINS(events(impatient).line_with("heard"), "the time is up");
  EXPECT_EQ(at(listed(impatient), "restarts"), "0");
}

TEST_P(McpEra, ReachesResourcesPromptsAndCompletionThroughInvoke) {
  const std::string instance = start_mock();
  EXPECT_EQ(text_at(post(instance + "/invoke", R"({"method":"resources/list"})").body, "result.resources.0.uri"),
            "mock://greeting");
  EXPECT_EQ(text_at(invoke(instance, "resources/read", R"({"uri":"mock://greeting"})").body, "result.contents.0.text"),
            "Hello");
  EXPECT_CONTAINS(invoke(instance, "prompts/get", R"({"name":"greet","arguments":{"who":"you"}})").body, "Greet you");
  EXPECT_CONTAINS(invoke(instance, "completion/complete").body, "world");
  EXPECT_EQ(summary(invoke(instance, "initialize")), "400 invalid_plugin_request not_started");
  EXPECT_EQ(summary(invoke(instance, "prompts/list", "[]")), "400 invalid_plugin_request not_started");
}

TEST_P(McpEra, OffersNothingThatItCannotServe) {
  EXPECT_CONTAINS(call(start_mock("", {"more-tools"}), "roots").body, "the client does not offer roots/list");
}

TEST_P(McpEra, OffersOnlyTheToolsThatAreEnabled) {
  const std::string instance =
      start_mock("", {"more-tools"}, "mcp = {enabled_tools = ['add', 'echo'], disabled_tools = ['add']}");
  EXPECT_EQ(tool_names(instance), Words{"echo"});
  EXPECT_EQ(invoke(instance, "tools/call", R"({"name":"picture"})").status, 404);
}

TEST_P(McpEra, SurvivesHostileSchemasAndSaysWhatWentUnchecked) {
  const std::string instance = start_mock(R"json({"tools": [
    {"name": "loops", "reply": 1, "inputSchema": {"type": "object", "$ref": "#"}},
    {"name": "fetches", "reply": 1, "inputSchema": {"type": "object", "$ref": "http://127.0.0.1:9/a.json"}},
    {"name": "backtracks", "reply": 1, "inputSchema": {"type": "object", "properties": {"a": {"pattern": "^(a+)+$"}}}}]})json");
  EXPECT_EQ(call(instance, "loops").status, 200);
  EXPECT_EQ(call(instance, "fetches").status, 200);
  EXPECT_EQ(call(instance, "backtracks", fmt::format(R"({{"a":"{}!"}})", std::string(200'000, 'a'))).status, 400);
  EXPECT_CONTAINS(logs(instance), R"(in a call of \"loops\", arguments went unchecked)");
  EXPECT_CONTAINS(logs(instance), "never fetched");
}

}  // namespace
}  // namespace plugboard::test
