#include <algorithm>

#include <fmt/core.h>

#include "plugboard/conformance/rules/host/host_probe.hpp"
#include "plugboard/conformance/rules/host/suite.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::conformance::host {
namespace {

using wire::JsonView;

constexpr std::string_view kForwards = "host/agent/forward";
constexpr std::string_view kStreams = "host/prompt/stream";
const HostProbe::Mock kAgent{.manifest = R"(,"kind":"agent")"};

Verdict connects(HostProbe& host) {
  const auto connected = host.succeed(host.start(kAgent) + "/connect", "{}");
  return connected.expect(connected.json()["result"]["status"].equals("connected"));
}

HostProbe::Exchange new_session(HostProbe& host, const std::string& instance) {
  return host.succeed(
      instance + "/forward",
      R"({"agentSessionId":"","message":{"method":"session/new","params":{"cwd":"/","mcpServers":[]}}})");
}

Verdict forwards(HostProbe& host) {
  const auto created = new_session(host, host.start(kAgent));
  return created.expect(created.json()["result"]["response"]["sessionId"].equals("session-1"));
}

HostProbe::Exchange prompt(HostProbe& host, std::string_view text, std::string script = "{}") {
  const std::string instance = host.start(HostProbe::Mock{.script = std::move(script), .manifest = kAgent.manifest});
  new_session(host, instance);
  return host.begin(instance + "/prompt",
                    wire::ObjectWriter().string("agentSessionId", "session-1").string("text", text).finish());
}

// Absent views for those that are not JSON.
std::vector<JsonView> lines_of(const HostProbe::Exchange& turn) {
  std::vector<JsonView> lines;
  for (std::string_view rest = turn.call->body; !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    lines.push_back(wire::view_if_valid(line));
    rest.remove_prefix(std::min(rest.size(), line.size() + 1));
  }
  return lines;
}

Verdict streams(HostProbe& host) {
  const auto turn = host.finish(prompt(host, "/stream 1"));
  const std::vector<JsonView> lines = lines_of(turn);
  return turn.expect(turn.call->content_type.starts_with("application/x-ndjson") && lines.size() == 3 &&
                     lines[0]["data"]["type"].equals("session_update") &&
                     lines[1]["data"]["stopReason"].equals("end_turn") && lines[2]["type"].equals("end"));
}

Verdict keeps_order(HostProbe& host) {
  constexpr std::size_t kUpdates = 2000;
  const auto turn = host.finish(prompt(host, fmt::format("/stream {}", kUpdates)));
  const std::vector<JsonView> lines = lines_of(turn);
  for (std::size_t i = 0; i < kUpdates; ++i) {
    if (i >= lines.size() || !lines[i]["data"]["update"]["content"]["text"].equals(fmt::format("{} ", i))) {
      return fail(fmt::format("update {} of {} is missing from its place in the stream", i + 1, kUpdates));
    }
  }
  return pass();
}

Verdict delivers_during_turn(HostProbe& host, std::string_view text, const std::string& part) {
  const auto turn = prompt(host, text);
  host.wait_until([&] { return turn.call->is_over || turn.call->body.find(part) != std::string::npos; },
                  "sending " + part + " while the turn is open");
  return turn.expect(turn.call->body.find(part) != std::string::npos);
}

Verdict ends_with_error(HostProbe& host, std::string_view text, std::string script = "{}") {
  const auto turn = host.finish(prompt(host, text, std::move(script)));
  const std::vector<JsonView> lines = lines_of(turn);
  return turn.expect(!turn.succeeded() || (!lines.empty() && lines.back()["type"].equals("error") &&
                                           lines.back()["error"]["message"].is_string()));
}

Verdict ends_refused_turn(HostProbe& host) {
  return ends_with_error(
      host, "hi",
      R"({"on": [{"method": "acp/forward", "params": {"message": {"method": "session/prompt"}}, "fail": "busy"}]})");
}

Verdict keeps_line_separator(HostProbe& host) {
  const auto turn = host.finish(prompt(host, "one\u2028two"));
  return turn.expect(std::ranges::any_of(
      lines_of(turn), [](JsonView line) { return line["data"]["update"]["content"]["text"].equals("one\u2028two"); }));
}

// Each turn begins with an update that belongs to the one before.
Verdict keeps_turns_apart(HostProbe& host) {
  const std::string instance = host.start(HostProbe::Mock{
      .script = R"({"on": [{"method": "acp/forward", "params": {"message": {"method": "session/prompt"}}, "do": [
        {"if": {"state.earlier": {"$type": "string"}}, "then": {"notify": "acp/event", "with": {
          "agentSessionId": "session-1", "requestId": "${state.earlier}", "event": {"type": "session_update", "update":
            {"sessionUpdate": "agent_message_chunk", "content": {"type": "text", "text": "belated"}}}}}},
        {"set": {"earlier": "${id}"}}, "next"]}]})",
      .manifest = kAgent.manifest});
  new_session(host, instance);
  const std::string body = R"({"agentSessionId":"session-1","text":"hi"})";
  host.succeed(instance + "/prompt", body);
  const auto second = host.succeed(instance + "/prompt", body);
  return second.expect(second.call->body.find("belated") == std::string::npos);
}

}  // namespace

common::Rules agent_rules() {
  return {
      {.id = "host/agent/connect",
       .level = Level::must,
       .requirement = "/connect gives the result of acp/connect",
       .usual_cause = "the route is missing",
       .fix = "call acp/connect with {}, and answer as for /invoke",
       .broken_by = "no-connect",
       .after = kInvokes,
       .check = connects},
      {.id = kForwards,
       .level = Level::must,
       .requirement = "/forward gives the result of acp/forward",
       .usual_cause = "the agent's result is unwrapped",
       .fix = "leave it under result.response",
       .broken_by = "unwraps-forward",
       .after = kInvokes,
       .check = forwards},
      {.id = kStreams,
       .level = Level::must,
       .requirement = R"(/prompt gives NDJSON: the updates, a completed event, and {"type": "end"})",
       .usual_cause = "the last line is missing, or events are not wrapped",
       .fix = R"(send each event as {"type": "data", "data": ...}, and then the end line)",
       .broken_by = "no-end-line",
       .after = kForwards,
       .check = streams},
      {.id = "host/prompt/order",
       .level = Level::must,
       .requirement = "a burst of updates arrives whole and in order",
       .usual_cause = "a full queue drops events",
       .fix = "stop reading from the plugin while the queue is full",
       .broken_by = "drops-updates",
       .after = kStreams,
       .check = keeps_order},
      {.id = "host/prompt/line-separator",
       .level = Level::must,
       .requirement = "an update with U+2028 in it stays one line",
       .usual_cause = "text is cut at every Unicode line end",
       .fix = "end lines with LF alone",
       .broken_by = "splits-on-line-separator",
       .after = kStreams,
       .check = keeps_line_separator},
      {.id = "host/prompt/late-update",
       .level = Level::should,
       .requirement = "an update that comes after its turn has ended stays out of the next turn's stream",
       .usual_cause = "events are routed by session",
       .fix = "route them by requestId",
       .broken_by = "routes-by-session",
       .after = kStreams,
       .check = keeps_turns_apart},
      {.id = "host/prompt/flushed",
       .level = Level::must,
       .requirement = "an update reaches the client while its turn is still open",
       .usual_cause = "the reply is gathered, or buffered by a middleware",
       .fix = "write and flush each line as it comes",
       .broken_by = "buffers-stream",
       .after = kStreams,
       .check = [](HostProbe& host) { return delivers_during_turn(host, "/wait", "waiting"); }},
      {.id = "host/prompt/permission-request",
       .level = Level::must,
       .requirement = "a request for permission reaches the client",
       .usual_cause = "only updates are passed on, so the turn hangs",
       .fix = "pass on events of every type",
       .broken_by = "drops-permissions",
       .after = "host/prompt/flushed",
       .check = [](HostProbe& host) { return delivers_during_turn(host, "/permission", "permission_request"); }},
      {.id = "host/prompt/error-event",
       .level = Level::must,
       .requirement = R"(a turn that fails ends with {"type": "error", "error": {code, message}})",
       .usual_cause = "it ends as a turn that succeeded does",
       .fix = "turn the error event into that last line",
       .broken_by = "error-as-end",
       .after = kStreams,
       .check = [](HostProbe& host) { return ends_with_error(host, "/fail"); }},
      {.id = "host/prompt/refused",
       .level = Level::must,
       .requirement = "a stream ends when its acp/forward is answered with an error and no event",
       .usual_cause = "only an event ends the stream",
       .fix = "end it on the response too",
       .broken_by = "hangs-on-refused-turn",
       .after = kStreams,
       .check = ends_refused_turn},
      {.id = "host/prompt/plugin-exits",
       .level = Level::must,
       .requirement = "a stream ends with an error when its plugin exits",
       .usual_cause = "the exit ends calls, but not streams",
       .fix = "end the open streams too",
       .broken_by = "hangs-on-crashed-turn",
       .after = kStreams,
       .check = [](HostProbe& host) { return ends_with_error(host, "/crash"); }},
  };
}

}  // namespace plugboard::conformance::host
