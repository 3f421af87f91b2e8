#include <fmt/core.h>

#include "plugboard/conformance/rules/common/tool_calls.hpp"
#include "plugboard/conformance/rules/mcp/conversation.hpp"
#include "plugboard/conformance/rules/mcp/suite.hpp"

// Progress, and cancels.
namespace plugboard::conformance::mcp {
namespace {

using namespace std::chrono_literals;

constexpr std::string_view kSurvivesCancel = "cancel/keeps-serving";
constexpr std::string_view kIdleCancelIgnored = "cancel/unknown-ignored";

// What was on its way when the server read the cancel may still come for this long.
constexpr Duration kCrossingTime = 150ms;

ToolRecord slowest_tool(const Probe& server) {
  ToolRecord slowest;
  for (const auto& [name, tool] : server.ledger().tools()) {
    if (!tool.is_broken && tool.lasting_call_time > slowest.lasting_call_time) slowest = tool;
  }
  if (!slowest.lasting_call) throw Interrupted{skip("no tool works for long enough to be cancelled")};
  return slowest;
}

Verdict falls_silent_on_cancel(Probe& server) {
  const ToolRecord tool = slowest_tool(server);
  McpConversation& client = opened(server);
  client.tools(server);
  const auto started = Clock::now();
  const std::string id = client.send_call(server, *tool.lasting_call);
  server.happens_within([&] { return client.audit.latest_for(id) != nullptr; }, kCrossingTime / 2);
  send_cancel(server, id);
  // Its answer shows that the cancel has been read.
  server.reply_to(server.request(server.idle_method(), "{}"), kCallPatience);
  server.happens_within([&] { return server.reply_so_far(id) != nullptr; }, kCrossingTime);
  const std::string subject = "after it had read the cancel of " + common::describe_call(*tool.lasting_call);
  if (const Message* const reply = server.reply_so_far(id)) {
    if (client.has_succeeded(*reply)) return skip("the call was over before the server read the cancel");
    return fail(fmt::format("{}, it answered with {}", subject, reply->describe_answer()), reply->evidence(),
                {signs::kError});
  }
  const Message* const crossed = client.audit.latest_for(id);
  const Duration rest = started + tool.lasting_call_time * 5 / 4 + kCrossingTime - Clock::now();
  if (!server.happens_within([&] { return client.audit.latest_for(id) != crossed; }, rest)) {
    server.round_trip();
    return pass();
  }
  const Message& late = *client.audit.latest_for(id);
  return fail(fmt::format("{}, it still sent {}", subject, late.method.present() ? "progress" : "the response"),
              late.evidence(), {signs::kWorkGoesOn});
}

Verdict serves_after_cancel(Probe& server) {
  constexpr Duration kTimeToBegin = 5ms;
  std::vector<SafeCall> calls = quick_first_calls(server);
  // For a quicker one, chance would decide whether the cancel meets its work or its answer.
  std::erase_if(calls, [&](const SafeCall& call) {
    return server.ledger().tools().at(call.method).longest_call < 4 * kTimeToBegin;
  });
  if (calls.empty()) return skip("no tool works for long enough to be cancelled");
  for (const SafeCall& call : calls) {
    try {
      const std::string id = opened(server).send_call(server, call);
      server.answers_within(id, kTimeToBegin);
      send_cancel(server, id);
      // The first answer may overtake the end of the handler.
      server.reply_to(server.request(server.idle_method(), "{}"), kCallPatience);
      server.round_trip();
    } catch (Interrupted& interrupted) {
      interrupted.verdict.message.insert(0, fmt::format("after the cancel of {}, ", common::describe_call(call)));
      throw;
    }
  }
  return pass();
}

Verdict ignores_idle_cancels(Probe& server) {
  server.open();
  const std::string answered = server.request(server.idle_method(), "{}");
  server.reply_to(answered);
  server.collect_strays();
  for (const std::string& params : {spec::cancel_params(answered, "too late"),
                                    spec::cancel_params(R"("never-sent")", "unknown"), std::string("{}")}) {
    try {
      server.notify(spec::kCancelled, params);
      server.round_trip();
    } catch (Interrupted& interrupted) {
      interrupted.verdict.message.insert(0, fmt::format("after a cancel with {}, ", params));
      throw;
    }
  }
  return server.strays().empty() ? pass() : fail("it answered a cancel", server.strays().front()->evidence());
}

}  // namespace

common::Rules long_call_rules() {
  return common::under(
      "Progress and cancels",
      {{.id = findings::kProgress,
        .level = Level::must,
        .requirement = "progress has the token of an open request, and rises each time",
        .usual_cause = "it is sent on a timer, or starts again at each stage",
        .fix = "send it only when the number has grown (TypeScript: with the progressToken of the request's _meta; "
               "Python: ctx.report_progress)",
        .broken_by = "progress-stalls",
        .after = kCallAnswered,
        .occasion = occasions::kProgress,
        .causes = {{signs::kUnknownToken, "the token is made up, or is the request's id", "progress-own-token",
                    "copy it from params._meta.progressToken, and send no progress if there is none"},
                   {signs::kAfterResponse, "the notification is not awaited, or a timer outlives the call",
                    "progress-after-response",
                    "finish sending it before you return (TypeScript and Python: await it)"}}},
       {.id = "cancel/nothing-more",
        .level = Level::must,
        .requirement = "once a call is cancelled its work stops, and neither progress nor a response follows",
        .usual_cause = "the handler does not learn of the cancel",
        .fix = "stop, and send nothing more",
        .broken_by = "ignores-cancel",
        .after = kCallAnswered,
        .check = falls_silent_on_cancel,
        .follows_from = {kSurvivesCancel},
        .causes = {{signs::kWorkGoesOn, "the work goes on", "ignores-cancel",
                    "stop it, and send nothing more (TypeScript: watch the AbortSignal in the handler's second "
                    "argument; Python: let the cancellation pass through, and do not block the loop)"},
                   {signs::kError, "the cancel is confirmed with an answer, as in version 1 of the Python SDK",
                    "answers-cancel", "send nothing; the client has forgotten the id"}},
        .must_since = spec::revisions::kModern},
       {.id = kSurvivesCancel,
        .level = Level::must,
        .requirement = "the server goes on serving after the cancel of a call that has just begun",
        .usual_cause = "the cancel and the handler both try to end the request, as in version 1 of the Python SDK",
        .fix = "drop the result of a request that was cancelled (Python: do not block the loop in a tool; use "
               "anyio.to_thread.run_sync)",
        .broken_by = "dies-on-cancel",
        .after = kCallAnswered,
        .check = serves_after_cancel,
        .follows_from = {kIdleCancelIgnored}},
       {.id = kIdleCancelIgnored,
        .level = Level::should,
        .requirement =
            "a cancel of an answered or unknown request, or of none, is ignored; OpenCode sends one after each call",
        .usual_cause = "the request is looked up, and the failed lookup throws",
        .fix = "drop it if the request is not open (Python: upgrade the package mcp)",
        .broken_by = "dies-on-unknown-cancel",
        .after = kKeepsServing,
        .check = ignores_idle_cancels,
        .follows_from = {"jsonrpc/notification/no-reply", "jsonrpc/notification/unknown-ignored"}}});
}

}  // namespace plugboard::conformance::mcp
