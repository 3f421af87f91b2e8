#include <fmt/core.h>

#include "plugboard/conformance/rules/mcp/conversation.hpp"
#include "plugboard/conformance/rules/mcp/suite.hpp"

// Lists that change, and the subscriptions through which a modern server says so.
namespace plugboard::conformance::mcp {
namespace {

using wire::JsonView;

constexpr std::string_view kAcknowledges = "subscriptions/acknowledged";
constexpr std::string_view kIndependentOfCalls = "lists/independent-of-calls";

std::set<std::string> tool_names(Probe& server) {
  std::set<std::string> names;
  for (const JsonView tool : opened(server).list(server, kTools)) names.insert(tool["name"].string());
  return names;
}

std::string listen_for(Probe& server, std::string_view list) {
  return server.request(spec::kListen, fmt::format(R"({{"notifications":{{"{}ListChanged":true}}}})", list));
}

Verdict acknowledges_subscription(Probe& server) {
  McpConversation& client = opened(server);
  for (const std::string list : {"tools", "prompts", "resources"}) {
    if (!client.audit.server_capabilities()[list]["listChanged"].is_true()) continue;
    const std::string id = listen_for(server, list);
    server.wait_until([&] { return client.audit.latest_for(id) != nullptr; }, "acknowledging subscriptions/listen");
    const Message& first = *client.audit.latest_for(id);
    if (!first.method.present())
      return expect_answer(false, "subscriptions/listen, in place of acknowledging it,", first);
    for (const auto& [key, granted] : first.params["notifications"].members()) {
      if (key.equals(list + "ListChanged") || (!granted.is_true() && granted.elements().empty())) continue;
      return fail(fmt::format("it granted {}, which was not asked for", describe(key)), first.evidence(key));
    }
    send_cancel(server, id);
    server.round_trip();
    return pass();
  }
  return skip("it declares no listChanged");
}

struct Change {
  std::set<std::string> before;
  std::set<std::string> after;
  bool is_announced = false;

  [[nodiscard]] std::string describe() const {
    std::vector<std::string> odd;
    std::ranges::set_symmetric_difference(before, after, std::back_inserter(odd));
    return fmt::format("after its tools had been called, {} came or went, and no notification said so",
                       name_tools(odd));
  }
};

Change call_and_compare(Probe& server) {
  const std::vector<SafeCall> calls = quick_good_calls(server);
  if (calls.empty()) throw Interrupted{skip("no call has succeeded")};
  McpConversation& client = opened(server);
  if (is_modern(server) && client.audit.server_capabilities()["tools"]["listChanged"].is_true()) {
    listen_for(server, "tools");
    // This one must not hear of the tools.
    listen_for(server, "prompts");
  }
  Change change{tool_names(server)};
  const std::size_t heard_before = client.audit.times_heard(spec::kToolsChanged);
  for (const SafeCall& call : calls) client.make_call(server, call);
  change.after = tool_names(server);
  if (change.after == change.before) return change;
  change.is_announced = server.happens_within(
      [&] { return client.audit.times_heard(spec::kToolsChanged) > heard_before; }, server.exit_patience());
  return change;
}

Verdict keeps_list_through_calls(Probe& server) {
  const Change change = call_and_compare(server);
  if (change.after == change.before || change.is_announced) return pass();
  // A change that a new process shows too is not one of the connection.
  return server.start_over([&](Probe& fresh) { return expect(tool_names(fresh) != change.before, change.describe()); });
}

Verdict announces_change(Probe& server) {
  if (!opened(server).audit.server_capabilities()["tools"]["listChanged"].is_true())
    return skip("it does not declare tools.listChanged");
  const Change change = call_and_compare(server);
  if (change.after == change.before) return skip("no call changed its tools");
  return expect(change.is_announced, change.describe());
}

}  // namespace

common::Rules change_rules() {
  return common::under(
      "Changes",
      {{.id = kAcknowledges,
        .level = Level::must,
        .requirement =
            "with listChanged, subscriptions/listen is acknowledged, for no more than it asked, and stays open",
        .usual_cause = "the server has no such method, and announces changes unasked as in earlier revisions",
        .fix = "send notifications/subscriptions/acknowledged, and leave the request open (TypeScript: serveStdio "
               "does); or drop listChanged",
        .broken_by = "cannot-listen",
        .after = kKeepsServing,
        .check = acknowledges_subscription,
        .follows_from = {findings::kUnaskedChange},
        .revisions = kModern},
       {.id = findings::kUnaskedChange,
        .level = Level::must,
        .requirement = "each notification of a change has the id of an acknowledged subscription that asked for it",
        .usual_cause = "it is sent unasked, as in earlier revisions",
        .fix =
            R"(send it once for each subscription that wants it, with "io.modelcontextprotocol/subscriptionId" in its _meta)",
        .broken_by = "announces-unasked",
        .after = kKeepsServing,
        .occasion = occasions::kChange,
        .revisions = kModern},
       {.id = kIndependentOfCalls,
        .level = Level::must,
        .requirement = "a call does not change the tools of its connection unannounced",
        .cause = "a call turns tools on or off for this process alone",
        .fix =
            "list them all from the start, and let the first call return a handle that the others take as an argument",
        .broken_by = "unlocks-in-silence",
        .after = kCallAnswered,
        .check = keeps_list_through_calls,
        .revisions = kModern},
       {.id = "lists/change-announced",
        .level = Level::should,
        .requirement = "with listChanged, a change of the tools is announced",
        .usual_cause = "the tool is added behind the SDK's back",
        .fix = "send notifications/tools/list_changed (TypeScript: sendToolListChanged(); Python: "
               "ctx.session.send_tool_list_changed())",
        .broken_by = "unlocks-in-silence-legacy",
        .after = kCallAnswered,
        .check = announces_change,
        .follows_from = {kIndependentOfCalls, kAcknowledges}}});
}

}  // namespace plugboard::conformance::mcp
