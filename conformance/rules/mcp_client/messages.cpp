#include <fmt/core.h>

#include "plugboard/conformance/rules/mcp_client/suite.hpp"

namespace plugboard::conformance::mcp_client {
namespace {

constexpr std::string_view kAnswersPing = "client/ping/answered";

// A handler that does these steps before the server answers the client's first request for its tools, or of one.
std::string before_tools(const McpClientProbe& client, std::string_view steps) {
  if (!client.ledger().has(occasions::kCall)) need(client, occasions::kList);
  return fmt::format(R"({{"method": "tools/*", "times": 1, "do": [{}, "next"]}})", steps);
}

// The server's request has the id 1.
const Message& answer_to(McpClientProbe& client, std::string_view method) {
  client.run(Eras::legacy, before_tools(client, fmt::format(R"({{"call": "{}"}})", method)));
  client.wait_until([&] { return client.answer("1") != nullptr; }, fmt::format("answering {}", method));
  return *client.answer("1");
}

Verdict answers_ping(McpClientProbe& client) {
  const Message& reply = answer_to(client, spec::kPing);
  return expect_answer(mcp::has_empty_result(reply), "ping", reply);
}

Verdict refuses_unknown_method(McpClientProbe& client) {
  const Message& reply = answer_to(client, kUnknownMethod);
  return expect_answer(reply.error.present(), wire::quote(kUnknownMethod), reply);
}

// The server's own answer waits, so that the client is still there.
Verdict answers_ids(McpClientProbe& client, std::string_view sending, std::string_view more,
                    const std::vector<std::string_view>& ids) {
  client.run(Eras::legacy, before_tools(client, fmt::format(R"({}, {{"call": "ping"}}, "hang")", sending)), more);
  const auto has_answered_all = [&] {
    return std::ranges::all_of(ids, [&](std::string_view id) { return client.answer(id); });
  };
  client.wait_until([&] { return client.answer("1") || client.exit(); }, "answering ping");
  if (!client.answer("1")) return skip("it does not speak that revision");
  client.happens_within(has_answered_all, client.exit_patience());
  for (const std::string_view id : ids) {
    if (!client.answer(id))
      return fail(fmt::format("it did not answer the ping with the id {}, though it answered a later one", id));
  }
  return pass();
}

Verdict echoes_ids(McpClientProbe& client) {
  return answers_ids(
      client,
      R"({"send": {"jsonrpc": "2.0", "id": 0, "method": "ping"}}, {"send": {"jsonrpc": "2.0", "id": "77", "method": "ping"}})",
      "", {"0", R"("77")"});
}

Verdict answers_batch(McpClientProbe& client) {
  client.provoke();
  Verdict verdict = answers_ids(
      client,
      R"({"payload": "[{\"jsonrpc\":\"2.0\",\"id\":71,\"method\":\"ping\"},{\"jsonrpc\":\"2.0\",\"id\":72,\"method\":\"ping\"}]"})",
      R"("state": {"legacy": ["2025-03-26"]})", {"71", "72"});
  client.discard_provoked_findings();
  if (verdict.status == Status::fail) verdict.message += "; it came in a batch";
  return verdict;
}

Verdict copes_with(McpClientProbe& client, std::string_view steps, std::string_view despite) {
  client.run(Eras::both, before_tools(client, steps));
  return gets_through(client, despite);
}

}  // namespace

common::Rules message_rules() {
  return {
      {.id = findings::kBadMessage,
       .level = Level::must,
       .requirement = "each line on the server's stdin is a valid JSON-RPC message, whose id is not null",
       .usual_cause = "a log line goes there, or the JSON is put together by hand",
       .fix = "write only messages, each serialised by a JSON library onto one line",
       .broken_by = "writes-text",
       .after = kOpens},
      {.id = findings::kShape,
       .level = Level::must,
       .requirement = "each request, notification and result has the members that MCP defines for it, with their types",
       .usual_cause = "a member is missing, misnamed or null",
       .fix = "put right what the message names",
       .broken_by = "no-client-version",
       .after = kOpens},
      {.id = findings::kIdReused,
       .level = Level::must,
       .requirement = "no id is used twice: in the legacy era ever, and in the modern one while its request is open",
       .usual_cause = "the id is a constant",
       .fix = "take it from a counter",
       .broken_by = "one-id",
       .after = kOpens},
      {.id = findings::kUnasked,
       .level = Level::must,
       .requirement = "a response answers an open request of the server's, of which a modern server has none",
       .usual_cause = "notifications are answered too",
       .fix = "send nothing for a message with no id",
       .broken_by = "answers-notifications",
       .after = kOpens},
      {.id = findings::kTokenReused,
       .level = Level::must,
       .requirement = "no two open requests have the same progress token",
       .usual_cause = "the token is a constant",
       .fix = "use the request's id",
       .broken_by = "one-token",
       .after = kOpens,
       .occasion = occasions::kToken},
      {.id = kAnswersPing,
       .level = Level::must,
       .requirement = "a legacy server's ping gets an empty result, also while a request of the client's is open",
       .usual_cause = "the next line is taken for the answer that the client awaits",
       .fix = R"(look at each line: one with a "method" is the server's own request or notification)",
       .broken_by = "ignores-ping",
       .after = kOpensLegacy,
       .check = answers_ping},
      {.id = "client/id/echoed",
       .level = Level::must,
       .requirement = "the id 0, and one that is a string, come back as they were",
       .usual_cause = "the id is tested for truth, or is parsed as an integer",
       .fix = "test whether the member is there, and copy it untouched",
       .broken_by = "ignores-id-zero",
       .after = kAnswersPing,
       .check = echoes_ids},
      {.id = "client/unknown-method/answered",
       .level = Level::must,
       .requirement = "a legacy server's request for an unknown method gets an error",
       .usual_cause = "the dispatcher has no default branch",
       .fix = "answer it with -32601",
       .broken_by = "ignores-unknown-methods",
       .after = kAnswersPing,
       .check = refuses_unknown_method},
      {.id = "client/batch/answered",
       .level = Level::should,
       .requirement = "in 2025-03-26, each request of a batch is answered; no known server sends one",
       .usual_cause = "an array is dropped as invalid, as in the official SDKs",
       .fix = "answer with an array of the responses",
       .broken_by = "ignores-batches",
       .after = kAnswersPing,
       .check = answers_batch},
      {.id = "client/notification/unknown-ignored",
       .level = Level::must,
       .requirement = "notifications that come before an answer, known or not, do no harm",
       .usual_cause = "the next line is taken for the answer, or the lookup of the method throws",
       .fix = "match answers by their id, and drop notifications that you do not know",
       .broken_by = "dies-on-notifications",
       .after = kOpens,
       .check =
           [](McpClientProbe& client) {
             return copes_with(
                 client,
                 R"({"deliver": "@log", "with": {"data": "working"}}, {"notify": "notifications/plugboard/unknown", "with": {}})",
                 "sent notifications before its answer");
           }},
      {.id = "client/late-response/ignored",
       .level = Level::should,
       .requirement = "a response that the client does not await, as one after a cancel, is dropped",
       .usual_cause = "the failed lookup of its id ends the connection",
       .fix = "drop it",
       .broken_by = "dies-on-late-response",
       .after = kOpens,
       .check =
           [](McpClientProbe& client) {
             return copes_with(client,
                               R"({"payload": "{\"jsonrpc\":\"2.0\",\"id\":987654,\"result\":{}}"}, "next", "hang")",
                               "sent a response that nothing awaited");
           }},
      {.id = "client/framing/any-split",
       .level = Level::must,
       .requirement = "a message is understood however its bytes are split across reads",
       .usual_cause = "one read is taken for one message, or is decoded on its own",
       .fix = "gather bytes until a line feed, and only then decode them",
       .broken_by = "parses-each-read",
       .after = kOpens,
       .check =
           [](McpClientProbe& client) {
             return copes_with(client, R"({"damage": {"split": 7, "always": true}})", "wrote in small pieces");
           }},
      {.id = "client/framing/large-message",
       .level = Level::must,
       .requirement = "a message of 1 MiB, as a screenshot makes, is understood",
       .usual_cause = "the reader has a limit of 64 KiB",
       .fix = "raise it (Go: Scanner.Buffer; Python's asyncio: limit=)",
       .broken_by = "small-input-buffer",
       .after = kOpens,
       .check =
           [](McpClientProbe& client) {
             return copes_with(client, R"({"damage": {"set": {"result.padding": "${1048576|fill}"}}})",
                               "sent a message of 1 MiB");
           },
       .follows_from = {"client/framing/any-split"}},
      {.id = "client/stderr/no-failure",
       .level = Level::should,
       .requirement = "the server's stderr is drained, and is not taken for a failure",
       .usual_cause = "it is a pipe that nothing reads, or any text there counts as an error",
       .fix = "let the server inherit yours, or read it all the time",
       .broken_by = "fails-on-stderr",
       .after = kOpens,
       .check =
           [](McpClientProbe& client) {
             return copes_with(client, R"({"log": {"repeat": 8000, "text": "ERROR: this is only a line in a log\n"}})",
                               "wrote 280 KB to its stderr");
           }},
  };
}

}  // namespace plugboard::conformance::mcp_client
