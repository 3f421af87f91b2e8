#include <algorithm>

#include <fmt/core.h>

#include "plugboard/conformance/rules/mcp_client/suite.hpp"

// Timeouts, cancels, subscriptions, restarts and the stop.
namespace plugboard::conformance::mcp_client {
namespace {

constexpr std::string_view kRestarts = "client/restart";
constexpr std::string_view kTimesOut = "client/timeout/cancels";

Verdict still_waiting(const McpClientProbe& client) {
  return gap(fmt::format("it had not given up after {:g} s; the client's own timeout must be shorter than --timeout",
                         to_seconds(client.options().timeout)));
}

Verdict cancels_on_timeout(McpClientProbe& client) {
  need(client, occasions::kCall);
  client.run(Eras::both, R"({"method": "tools/call", "do": "hang"})");
  const Message& call = client.await(spec::kCallTool);
  const auto has_cancelled = [&] {
    return std::ranges::any_of(client.all_sent(spec::kCancelled),
                               [&](const Message* each) { return same_value(each->params["requestId"], call.id); });
  };
  if (client.happens_within(has_cancelled, client.options().timeout)) return pass();
  return client.exit() ? fail("it gave up a call that got no answer, and did not cancel it") : still_waiting(client);
}

Verdict never_cancels_initialize(McpClientProbe& client) {
  client.provoke();
  client.run(Eras::legacy, R"({"method": "initialize", "do": "hang"})");
  const Message& initialize = client.await(spec::kInitialize);
  client.happens_within([&] { return client.has_sent(spec::kCancelled); }, client.options().timeout);
  client.discard_provoked_findings();
  for (const Message* const cancel : client.all_sent(spec::kCancelled)) {
    if (same_value(cancel->params["requestId"], initialize.id))
      return fail("it cancelled initialize when that got no answer", cancel->evidence());
  }
  return client.exit() ? pass() : still_waiting(client);
}

// The connection that follows the one whose server has died in a call. Null if there is none.
const McpClientProbe::Connection* connection_after_crash(McpClientProbe& client) {
  need(client, occasions::kCall);
  client.run(Eras::both, R"({"method": "tools/call", "exit": 1})");
  client.await(spec::kCallTool);
  const auto has_crashed = [](const McpClientProbe::Connection& each) {
    return std::ranges::any_of(each.from_client,
                               [](const Message* sent) { return sent->method.equals(spec::kCallTool); });
  };
  const auto crashed = std::ranges::find_if(client.connections(), has_crashed);
  const std::size_t next = static_cast<std::size_t>(crashed - client.connections().begin()) + 1;
  const bool has_restarted =
      client.happens_within([&] { return client.connections().size() > next; }, client.options().timeout);
  return has_restarted ? &client.connections()[next] : nullptr;
}

Verdict restarts_server(McpClientProbe& client) {
  if (connection_after_crash(client)) return pass();
  if (client.exit()) return skip("it ends when its server does");
  // It may be one that starts it again only for the next call.
  if (!client.ledger().has(occasions::kEndsWell))
    return gap("it had not started its server again, and may do so only when that is needed");
  return fail("when the server died during a call, it neither started it again nor ended");
}

Verdict listens_again(McpClientProbe& client) {
  need(client, occasions::kListen);
  if (!connection_after_crash(client)) return skip("it does not start its server again");
  client.wait_until([&] { return client.all_sent(spec::kListen).size() > 1; },
                    "listening again after it had started the server again");
  return pass();
}

Verdict routes_by_subscription(McpClientProbe& client) {
  need(client, occasions::kListen);
  need(client, occasions::kCall);
  need(client, occasions::kList);
  client.run(Eras::both, R"({"method": "tools/call", "times": 1, "do": [
      {"notify": "notifications/tools/list_changed", "with": {"_meta": {"io.modelcontextprotocol/subscriptionId": "not-yours"}}},
      {"delay": 0.5}, "next"]})");
  const Message& call = client.await(spec::kCallTool);
  client.let_finish();
  const auto lists = client.all_sent(spec::kListTools);
  if (lists.empty()) return pass();
  const Message& last_list = *lists.back();
  const auto& answers = client.connections().back().from_server;
  const auto answer = std::ranges::find_if(
      answers, [&](const Message* each) { return !each->method.present() && same_value(each->id, call.id); });
  const bool has_reacted =
      answer != answers.end() && last_list.number > call.number && last_list.number < (*answer)->number;
  return expect(!has_reacted, "it listed the tools again for an event of a subscription that is not its own");
}

Verdict closes_stdin_first(McpClientProbe& client) {
  need(client, occasions::kEndsWell);
  client.run(Eras::both, "", R"("eof": [{"delay": 0.1}, {"exit": 0}])");
  client.let_finish();
  const McpClientProbe::Connection& last = client.connections().back();
  if (last.server_exit && last.server_exit->code == 0) return pass();
  return fail(last.has_closed_stdin ? "it signalled a server that needed 0.1 s to exit after the end of its input"
                                    : "it signalled the server without closing its stdin");
}

}  // namespace

common::Rules lifetime_rules() {
  return {
      {.id = kTimesOut,
       .level = Level::should,
       .requirement = "a call that gets no answer is given up, and cancelled",
       .cause = "the timeout only ends the client's own wait",
       .fix = "send notifications/cancelled with the request's id, so that the server stops its work",
       .broken_by = "never-cancels",
       .after = kOpens,
       .check = cancels_on_timeout},
      {.id = findings::kBadCancel,
       .level = Level::must,
       .requirement = "a cancel names a request of the client's own",
       .usual_cause = "the id is turned into a string, or is the progress token",
       .fix = "copy the request's id untouched",
       .broken_by = "cancels-other-id",
       .after = kOpens,
       .occasion = occasions::kCancel},
      {.id = findings::kLateCancel,
       .level = Level::should,
       .requirement = "a request is not cancelled once it has been answered",
       .usual_cause = "a signal that aborts the request fires when the work is over",
       .fix = "forget the request when its answer comes",
       .broken_by = "cancels-answered-call",
       .after = kOpens,
       .occasion = occasions::kCancel},
      {.id = "client/initialize/never-cancelled",
       .level = Level::should,
       .requirement = "initialize is not cancelled when its time is up; a server that hangs there hardly notices",
       .cause = "it has the timeout of any other request, as in version 1 of the TypeScript SDK",
       .fix = "close the connection instead",
       .broken_by = "cancels-initialize",
       .after = kOpensLegacy,
       .check = never_cancels_initialize},
      {.id = kRestarts,
       .level = Level::should,
       .requirement = "a server that dies is started again, unless the client ends too",
       .usual_cause = "the end of its stdout is not noticed, so the call waits for ever",
       .fix = "fail the open calls when the process ends, and start it again",
       .broken_by = "misses-exit",
       .after = kOpens,
       .check = restarts_server},
      {.id = "client/subscriptions/renewed",
       .level = Level::must,
       .requirement = "subscriptions/listen is sent again to a server that has been started again",
       .cause = "the subscription is taken to outlive the process",
       .fix = "listen as part of each start",
       .broken_by = "listens-once",
       .after = kOpens,
       .check = listens_again},
      {.id = "client/subscriptions/routed",
       .level = Level::should,
       .requirement = "an event counts only for the subscription whose id it has",
       .cause = "the subscriptionId in its _meta is not looked at",
       .fix = "look the subscription up, and drop the event if there is none",
       .broken_by = "takes-any-event",
       .after = kOpens,
       .check = routes_by_subscription},
      {.id = "client/stop/closes-stdin",
       .level = Level::should,
       .requirement = "to stop the server, the client closes its stdin and waits before it signals",
       .usual_cause = "the process is killed straight away",
       .fix = "close stdin, wait a second or two, send SIGTERM, wait again, and only then SIGKILL",
       .broken_by = "kills-server",
       .after = kOpens,
       .check = closes_stdin_first},
  };
}

}  // namespace plugboard::conformance::mcp_client
