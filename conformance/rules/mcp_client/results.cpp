#include <fmt/core.h>

#include "plugboard/conformance/rules/mcp_client/suite.hpp"

// Pages, the types of results, and calls that take several rounds.
namespace plugboard::conformance::mcp_client {
namespace {

using wire::JsonView;

constexpr std::string_view kFollowsCursor = "client/cursor/followed";
constexpr std::string_view kRepeatsState = "client/input-required/state";
// As JSON. A client that trims, decodes or parses it changes it.
constexpr std::string_view kOpaque = R"(" 07/é+%20{\"a\": 1.0}= ")";

Verdict tells_failure(McpClientProbe& client) {
  need(client, occasions::kCall);
  need(client, occasions::kEndsWell);
  client.run(Eras::both, R"({"method": "tools/call", "fail": "the call has failed"})");
  if (takes_for_success(client)) return fail("it exited with 0 after its call had got an error");
  client.saw(occasions::kTellsFailure);
  return pass();
}

// Null if it does not ask for one.
const Message* request_for_second_page(McpClientProbe& client, std::string_view cursor) {
  need(client, occasions::kList);
  client.run(
      Eras::both,
      fmt::format(
          R"({{"method": "tools/list", "params": {{"cursor": {{"$not": {{"$type": "absent"}}}}}}, "reply": {{"tools": []}}}},
                                        {{"method": "tools/list", "do": [{{"damage": {{"set": {{"result.nextCursor": {}}}}}}}, "next"]}})",
          cursor));
  client.await(spec::kListTools);
  client.let_finish();
  for (const Message* const request : client.all_sent(spec::kListTools)) {
    if (request->params["cursor"].present()) return request;
  }
  return nullptr;
}

Verdict follows_cursor(McpClientProbe& client) {
  return expect(request_for_second_page(client, R"("2")") != nullptr,
                "it did not ask for the second page of the tools");
}

Verdict keeps_cursor_opaque(McpClientProbe& client) {
  const Message* const request = request_for_second_page(client, kOpaque);
  if (!request) return fail(fmt::format("it did not follow the cursor {}", kOpaque));
  const JsonView cursor = request->params["cursor"];
  if (same_value(cursor, JsonView(kOpaque))) return pass();
  return fail(fmt::format("it turned the cursor {} into {}", kOpaque, describe(cursor)), request->evidence(cursor));
}

Verdict follows_empty_cursor(McpClientProbe& client) {
  need(client, occasions::kModern);
  return expect(request_for_second_page(client, R"("")") != nullptr,
                R"(it took the cursor "" for the end of the list)");
}

Verdict reads_missing_type_as_complete(McpClientProbe& client) {
  need(client, occasions::kModern);
  client.run(Eras::both, R"({"method": "tools/*", "do": [{"damage": {"remove": ["result.resultType"]}}, "next"]})");
  return gets_through(client, "left resultType out");
}

Verdict refuses_unknown_type(McpClientProbe& client) {
  need(client, occasions::kModern);
  need(client, occasions::kTellsFailure);
  client.run(Eras::both,
             R"({"method": "tools/call", "do": [{"damage": {"set": {"result.resultType": "postponed"}}}, "next"]})");
  return expect(!takes_for_success(client), R"(it took a result of the type "postponed" for a success)");
}

// The call that it makes after `asking`, the members of an input_required result. Null if it makes none.
const Message* second_round(McpClientProbe& client, std::string_view asking) {
  client.run(Eras::both,
             fmt::format(R"({{"method": "tools/call", "times": 1, "reply": {{"resultType": "input_required", {}}}}})",
                         asking));
  client.await(spec::kCallTool);
  client.let_finish();
  const std::vector<const Message*> calls = client.all_sent(spec::kCallTool);
  return calls.size() > 1 ? calls[1] : nullptr;
}

// It need not go on, but must not take the question for the answer.
Verdict without_second_round(McpClientProbe& client) {
  if (client.ledger().has(occasions::kTellsFailure) && takes_for_success(client))
    return fail("it took input_required for a success");
  return skip("it does not repeat a call after input_required");
}

Verdict repeats_state(McpClientProbe& client) {
  need(client, occasions::kModern);
  need(client, occasions::kCall);
  const Message* const again = second_round(client, fmt::format(R"("requestState": {})", kOpaque));
  if (!again) return without_second_round(client);
  if (same_value(again->id, client.all_sent(spec::kCallTool).front()->id))
    return fail("it repeated the call under the same id", again->evidence(again->id));
  const JsonView state = again->params["requestState"];
  if (same_value(state, JsonView(kOpaque))) return pass();
  return fail(fmt::format("it repeated the call with the requestState {} in place of {}", describe(state), kOpaque),
              again->evidence(state));
}

// The server asks for the first thing that the client offers.
Verdict gives_inputs(McpClientProbe& client) {
  need(client, occasions::kModern);
  need(client, occasions::kCall);
  constexpr std::pair<std::string_view, std::string_view> kAsking[] = {
      {"roots", R"({"method": "roots/list", "params": {}})"},
      {"elicitation",
       R"({"method": "elicitation/create", "params": {"message": "Go on?", "requestedSchema": {"type": "object", "properties": {}}}})"},
      {"sampling",
       R"({"method": "sampling/createMessage", "params": {"maxTokens": 1, "messages": [{"role": "user", "content": {"type": "text", "text": "Hi"}}]}})"}};
  std::string handlers = R"({"method": "tools/call", "when": {"state.asked": true}, "reply": {"content": []}})";
  for (const auto& [capability, question] : kAsking) {
    handlers += fmt::format(
        R"(, {{"method": "tools/call", "when": {{"params._meta.${{state.offer}}.{}": {{}}}}, "do": [{{"set": {{"asked": true}}}},
                                 {{"reply": {{"resultType": "input_required", "inputRequests": {{"question-1": {}}}}}}}]}})",
        capability, question);
  }
  client.run(Eras::both, handlers);
  const JsonView offered = client.await(spec::kCallTool).params["_meta"][spec::meta::kCapabilities];
  if (std::ranges::none_of(kAsking, [&](const auto& each) { return offered[each.first].is_object(); }))
    return skip("it offers no roots, elicitation or sampling");
  client.let_finish();
  const std::vector<const Message*> calls = client.all_sent(spec::kCallTool);
  if (calls.size() < 2) return without_second_round(client);
  const auto [inputs, state] = calls[1]->params.pick("inputResponses", "requestState");
  if (state.present()) return fail("it sent a requestState, though it was given none", calls[1]->evidence(state));
  if (inputs["question-1"].is_object()) return pass();
  return fail(R"(it repeated the call with no answer under the key "question-1")", calls[1]->evidence(inputs));
}

}  // namespace

common::Rules result_rules() {
  return {
      {.id = kTellsFailure,
       .level = Level::info,
       .requirement = "the command exits with a status other than 0 when its call fails, which alone shows what it "
                      "makes of a result",
       .usual_cause = "the failure is only printed",
       .fix = "let it exit with 1, so that the rules on results can be tried",
       .broken_by = "always-exits-with-zero",
       .after = kOpens,
       .check = tells_failure},
      {.id = kFollowsCursor,
       .level = Level::should,
       .requirement = "a nextCursor is followed to the next page",
       .usual_cause =
           "the first page is taken for the whole list, which is all that version 1 of the official SDKs gives",
       .fix = "ask again with the cursor until none comes",
       .broken_by = "reads-one-page",
       .after = kOpens,
       .check = follows_cursor},
      {.id = "client/cursor/opaque",
       .level = Level::must,
       .requirement = "a cursor goes back exactly as it came",
       .usual_cause = "it is trimmed, decoded or parsed",
       .fix = "treat it as bytes that mean nothing",
       .broken_by = "trims-cursor",
       .after = kFollowsCursor,
       .check = keeps_cursor_opaque},
      {.id = "client/cursor/empty",
       .level = Level::must,
       .requirement = "in the modern era an empty cursor is a cursor, and not the end",
       .cause = "the cursor is tested for truth",
       .fix = "test whether the member is there",
       .broken_by = "stops-at-empty-cursor",
       .after = kFollowsCursor,
       .check = follows_empty_cursor},
      {.id = "client/result-type/missing",
       .level = Level::should,
       .requirement = "a result with no resultType is read as complete; only a faulty modern server sends one",
       .usual_cause = "the member is required",
       .fix = R"(give it the default "complete")",
       .broken_by = "needs-result-type",
       .after = kOpens,
       .check = reads_missing_type_as_complete},
      {.id = "client/result-type/unknown",
       .level = Level::must,
       .requirement = "a result of an unknown resultType is not taken for a complete one",
       .cause = "resultType is not looked at",
       .fix = "fail the call",
       .broken_by = "ignores-result-type",
       .after = kOpens,
       .check = refuses_unknown_type,
       .informed_by = {kTellsFailure}},
      {.id = kRepeatsState,
       .level = Level::must,
       .requirement = "after input_required the call is repeated under a new id, with the exact requestState",
       .usual_cause = "the state is dropped, or the first request is sent again as it was",
       .fix = "make a new request of the same params, and add the state untouched",
       .broken_by = "drops-request-state",
       .after = kOpens,
       .check = repeats_state,
       .informed_by = {kTellsFailure}},
      {.id = "client/input-required/inputs",
       .level = Level::must,
       .requirement =
           "the repeated call has an answer under the key of each question, and no requestState if none came",
       .usual_cause = "the answers are a list, or the state has a default",
       .fix = R"(write "inputResponses": {KEY: result})",
       .broken_by = "invents-request-state",
       .after = kOpens,
       .check = gives_inputs,
       .follows_from = {kRepeatsState},
       .informed_by = {kTellsFailure}},
  };
}

}  // namespace plugboard::conformance::mcp_client
