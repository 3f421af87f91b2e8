#include <fmt/core.h>

#include "plugboard/conformance/rules/client/audit.hpp"
#include "plugboard/conformance/rules/client/client_probe.hpp"
#include "plugboard/conformance/rules/client/suite.hpp"

namespace plugboard::conformance::client {
namespace {

// Its answer shows that all before it has been read.
constexpr std::string_view kAsk = R"({"call": "_plugboard/no-such-method", "with": {}})";

Verdict reads_past(ClientProbe& client, std::string_view steps) {
  client.run_turn(fmt::format("{}{}{}", steps, steps.empty() ? "" : ", ", kAsk));
  client.await_answer_to(kUnknownMethod);
  return pass();
}

Verdict refuses_with_not_found(ClientProbe& client) {
  client.run_turn(kAsk);
  const Message& reply = client.await_answer_to(kUnknownMethod);
  return expect_answer(reply.is_error(wire::error_codes::kMethodNotFound), "an unknown method", reply);
}

std::string request_with(std::string_view id) {
  return fmt::format(R"({{"send": {{"jsonrpc": "2.0", "id": {}, "method": "{}", "params": {{}}}}}})", id,
                     kUnknownMethod);
}

Verdict answers_id(ClientProbe& client, std::string_view id) {
  client.run_turn(request_with(id));
  client.await_answer(id);
  return pass();
}

Verdict keeps_directions_apart(ClientProbe& client) {
  client.run_turn(request_with(R"("${id}")"));
  client.await_answer(client.await("session/prompt").id.raw());
  return pass();
}

Verdict reads_joined_messages(ClientProbe& client) {
  client.run_turn(fmt::format("{}, {}, {}", request_with("71"), request_with("72"), request_with("73")));
  for (const std::string_view id : {"71", "72", "73"}) client.await_answer(id);
  return pass();
}

// The pause keeps the halves apart on their way through the recorder.
Verdict reads_split_message(ClientProbe& client) {
  client.run_turn(R"({"raw": ["{\"jsonrpc\":\"2.0\",\"id\":\"", {"hex": "f0 9f"}]}, {"delay": 0.1},
                     {"raw": [{"hex": "98 80"}, "\",\"method\":\"_plugboard/no-such-method\",\"params\":{}}\n"]})");
  client.await_answer(R"("😀")");
  return pass();
}

}  // namespace

common::Rules message_rules() {
  return {
      {.id = findings::kBadMessage,
       .level = Level::must,
       .requirement = "the agent's stdin gets only valid JSON-RPC messages, one a line",
       .usual_cause = "text is written there too, or a message is pretty-printed or lacks a member",
       .fix = R"(serialise each message compactly, with "jsonrpc": "2.0" and one line feed)",
       .broken_by = "writes-text",
       .after = kInitializes},
      {.id = findings::kShape,
       .level = Level::must,
       .requirement = "each message has ACP's shape",
       .usual_cause = "a required member is missing, such as mcpServers, or an outcome is not nested",
       .fix = "correct the member named",
       .broken_by = "no-mcp-servers",
       .after = kPrompts},
      {.id = findings::kCustomMember,
       .level = Level::must,
       .requirement = "data of the client's own is under _meta, and not beside ACP's members",
       .usual_cause = "an internal object is sent as it is",
       .fix = R"(move the member into "_meta", or drop it)",
       .broken_by = "custom-member",
       .after = kPrompts},
      {.id = findings::kRelativePath,
       .level = Level::must,
       .requirement = "each path is absolute, the session's cwd too",
       .usual_cause = R"("." is passed on as the user typed it)",
       .fix = "resolve it first",
       .broken_by = "relative-cwd",
       .after = kPrompts},
      {.id = kAnswersUnknown,
       .level = Level::must,
       .requirement = "a request for an unknown method is answered",
       .usual_cause = "the dispatcher has no default branch, so the agent waits for ever",
       .fix = "answer with the error -32601",
       .broken_by = "ignores-unknown-methods",
       .after = kPrompts,
       .check = [](ClientProbe& client) { return reads_past(client, ""); }},
      {.id = "client/unknown-request/code",
       .level = Level::should,
       .requirement = "an unknown method gets the error -32601",
       .usual_cause = "all failures share one code",
       .fix = "use -32601 when the method is not found",
       .broken_by = "wrong-unknown-method-code",
       .after = kAnswersUnknown,
       .check = refuses_with_not_found},
      {.id = findings::kUnasked,
       .level = Level::must,
       .requirement = "each request gets one response, under its id, and a notification none",
       .usual_cause = "the dispatcher answers whatever it reads",
       .fix = "send nothing for a message with no id",
       .broken_by = "answers-notifications",
       .after = kAnswersUnknown},
      {.id = "client/unknown-notification/ignored",
       .level = Level::should,
       .requirement = "an unknown notification is ignored",
       .usual_cause = "the failed lookup throws",
       .fix = "drop notifications that you do not know",
       .broken_by = "dies-on-notifications",
       .after = kAnswersUnknown,
       .check =
           [](ClientProbe& client) {
             return reads_past(client, R"({"notify": "_plugboard/no-such-notification", "with": {}})");
           }},
      {.id = "client/id/zero",
       .level = Level::must,
       .requirement = "a request with the id 0, which is an agent's first, is answered",
       .usual_cause = "the id is tested for truth",
       .fix = "test whether the member is there",
       .broken_by = "ignores-id-zero",
       .after = kAnswersUnknown,
       .check = [](ClientProbe& client) { return answers_id(client, "0"); }},
      {.id = "client/id/string",
       .level = Level::must,
       .requirement = "a string id comes back as the same string",
       .usual_cause = "ids are parsed as integers",
       .fix = "keep the id as whatever JSON value it was",
       .broken_by = "converts-string-ids",
       .after = kAnswersUnknown,
       .check = [](ClientProbe& client) { return answers_id(client, R"("77")"); }},
      {.id = "client/id/both-directions",
       .level = Level::must,
       .requirement = "a request is answered even if it has the id of the client's own open prompt",
       .usual_cause = "a message is taken for a response if its id is awaited",
       .fix = R"(tell requests by their "method" first)",
       .broken_by = "mixes-id-spaces",
       .after = kAnswersUnknown,
       .check = keeps_directions_apart},
      {.id = "client/reading/joined-messages",
       .level = Level::must,
       .requirement = "every message is handled when one read holds several",
       .usual_cause = "only the first line of a read is handled",
       .fix = "take lines out of the buffer until no whole one is left",
       .broken_by = "drops-joined-lines",
       .after = kAnswersUnknown,
       .check = reads_joined_messages},
      {.id = "client/reading/split-message",
       .level = Level::must,
       .requirement = "a message is understood when a read ends inside it, even inside a character",
       .cause = "each read is decoded or parsed on its own",
       .fix = "gather bytes up to the line feed, and only then decode",
       .broken_by = "garbles-split-characters",
       .after = "client/id/string",
       .check = reads_split_message},
      {.id = "client/reading/large-message",
       .level = Level::must,
       .requirement = "a line of a megabyte is read",
       .usual_cause = "the line reader has a limit of 64 KiB, as asyncio's and Go's have by default",
       .fix = "raise the limit to 32 MiB",
       .broken_by = "small-input-buffer",
       .after = kAnswersUnknown,
       .check = [](ClientProbe& client) { return reads_past(client, R"({"say": "${1000000|fill}"})"); }},
      {.id = "client/reading/stderr",
       .level = Level::must,
       .requirement = "the agent's stderr is drained, or inherited",
       .usual_cause = "it is a pipe that nobody reads, so the agent blocks after 64 KiB",
       .fix = "read it all the time",
       .broken_by = "ignores-stderr",
       .after = kAnswersUnknown,
       .check =
           [](ClientProbe& client) {
             return reads_past(client, R"({"log": {"repeat": 10000, "text": "${99|fill}\n"}})");
           }},
      {.id = "client/reading/log-line",
       .level = Level::should,
       .requirement = "a log line on the agent's stdout is skipped",
       .usual_cause = "the parse error ends the connection",
       .fix = "log the line, and read the next",
       .broken_by = "dies-on-log-line",
       .after = kAnswersUnknown,
       .check = [](ClientProbe& client) { return reads_past(client, R"({"raw": "Loading...\n"})"); }},
  };
}

}  // namespace plugboard::conformance::client
