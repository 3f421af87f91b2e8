#include <fmt/core.h>

#include "plugboard/conformance/rules/mcp/conversation.hpp"
#include "plugboard/conformance/rules/mcp/suite.hpp"

// The legacy era's own rules.
namespace plugboard::conformance::mcp {
namespace {

const Message& offer_revision(Probe& server, std::string_view revision) {
  return server.call(spec::kInitialize, spec::initialize_params(revision, "{}"), kStartPatience);
}

Verdict negotiates_revision(Probe& server) {
  const std::string_view checked = server.run_context().suite.revision;
  const Message& own = offer_revision(server, checked);
  const wire::JsonView named = own.result["protocolVersion"];
  if (spec::is_legacy(named.string()) && !named.equals(checked))
    return fail(fmt::format("it speaks {}, but answered an offer of that with {}", checked, describe(named)),
                own.evidence(named));
  // Today's clients offer the newest.
  if (checked != spec::revisions::kLastLegacy) {
    Verdict newer = server.start_over([](Probe& fresh) {
      const Message& reply = offer_revision(fresh, spec::revisions::kLastLegacy);
      return expect_answer(reply.result.present(), fmt::format("an offer of {}", spec::revisions::kLastLegacy), reply);
    });
    if (newer.status != Status::pass) return newer;
  }
  return server.start_over([](Probe& fresh) {
    fresh.provoke();
    const Message& reply = offer_revision(fresh, kFutureRevision);
    const wire::JsonView answered = reply.result["protocolVersion"];
    if (!answered.equals(kFutureRevision)) return pass();
    return fail(fmt::format("it accepted an offer of {}, which does not exist", kFutureRevision),
                reply.evidence(answered), {signs::kDateAsVersion});
  });
}

Verdict answers_ping(Probe& server) {
  server.open();
  const Message& reply = server.call(spec::kPing, "{}");
  return expect_answer(has_empty_result(reply), "ping", reply);
}

Verdict answers_early_ping(Probe& server) {
  server.conversation<McpConversation>().greet(server);
  server.provoke();
  const Message& reply = server.call(spec::kPing, "{}");
  server.discard_provoked_findings();
  return expect_answer(reply.result.present(), "a ping before notifications/initialized", reply);
}

Verdict refuses_early_request(Probe& server) {
  server.provoke();
  const std::string id = server.request(spec::kListTools, "{}");
  server.answers_within(id, server.exit_patience());
  server.discard_provoked_findings();
  const Message* const reply = server.reply_so_far(id);
  if (reply) return expect_answer(reply->error.present(), "tools/list, before initialize,", *reply);
  const auto exit = server.wait_for_exit({});
  return fail("sent tools/list before initialize, it " + (exit ? exit->describe() : "did not answer"));
}

Verdict refuses_second_handshake(Probe& server) {
  server.open();
  server.provoke();
  const Message& reply = offer_revision(server, server.run_context().suite.revision);
  server.discard_provoked_findings();
  return expect_answer(reply.error.present(), "a second initialize", reply);
}

Verdict answers_batch(Probe& server) {
  server.open();
  server.round_trip();
  const std::string ids[] = {server.next_id(), server.next_id()};
  // Each is framed alone, so that the probe awaits its answer. Their line feeds then give way to the comma and the
  // bracket.
  std::string batch =
      "[" + server.frame(server.idle_message(ids[0])) + server.frame(server.idle_message(ids[1])) + "\n";
  batch[batch.find('\n')] = ',';
  batch[batch.find('\n')] = ']';
  server.collect_strays();
  server.write(batch);
  server.round_trip();
  const auto is_answered = [&] { return server.reply_so_far(ids[0]) && server.reply_so_far(ids[1]); };
  if (!is_answered()) server.finish();
  server.discard_provoked_findings();
  if (is_answered()) return pass();
  if (server.strays().empty()) return fail("it did not answer a batch of two requests");
  return fail("it answered a batch of two requests with " + server.strays().front()->describe_answer());
}

}  // namespace

common::Rules handshake_rules() {
  common::Rules rules{
      {.id = findings::kUnknownRevision,
       .level = Level::must,
       .requirement = "the protocolVersion in the result of initialize is a revision of MCP that has a handshake",
       .usual_cause = "it is the server's own version, or a revision with no handshake",
       .fix = R"(answer with a date such as "2025-11-25"; the server's own version belongs in serverInfo)",
       .broken_by = "own-version",
       .after = kStartAnswered},
      {.id = "initialize/negotiates",
       .level = Level::must,
       .requirement = "an offer that the server speaks is repeated, and any other is answered with one that it speaks",
       .usual_cause = "the offer is compared with one revision, and any other is an error",
       .fix = "keep a list of your revisions; answer with the offer if it is there, and else with your newest (both "
              "official SDKs do)",
       .broken_by = "refuses-newer-offer",
       .after = kStartAnswered,
       .check = negotiates_revision,
       .follows_from = {findings::kUnknownRevision},
       .causes = {{signs::kDateAsVersion, "the offer is copied into the result unread", "echoes-any-offer"}}},
      {.id = "initialize/comes-first",
       .level = Level::info,
       .requirement = "a request that comes before initialize gets an error",
       .usual_cause = "nothing records whether the handshake has been made, as in the TypeScript SDK",
       .fix = "refuse it; a modern client that does not probe might otherwise have a tool run under the wrong revision",
       .broken_by = "serves-before-initialize",
       .after = kStartAnswered,
       .check = refuses_early_request,
       .occasion = occasions::kTools},
      {.id = "initialize/only-once",
       .level = Level::info,
       .requirement = "a second initialize gets an error",
       .usual_cause = "nothing records whether the handshake has been made, as in both official SDKs",
       .fix = "refuse it with -32600, if your state cannot be set up twice",
       .broken_by = "initializes-twice",
       .after = kKeepsServing,
       .check = refuses_second_handshake},
      {.id = kPingAnswered,
       .level = Level::must,
       .requirement = "ping gets an empty result",
       .usual_cause = R"(the server has no such method, or answers "pong")",
       .fix = R"(answer with "result": {}, as both official SDKs do; clients take anything else for a dead server)",
       .broken_by = "no-ping",
       .after = kKeepsServing,
       .check = answers_ping},
      {.id = kEarlyPing,
       .level = Level::should,
       .requirement = "a ping is answered before notifications/initialized too; no known client sends one then",
       .usual_cause = "every early request is refused, as in early versions of the Python SDK",
       .fix = "let ping through at any time (Python: upgrade the package mcp)",
       .broken_by = "no-early-ping",
       .after = kPingAnswered,
       .check = answers_early_ping},
      {.id = "batch/answered",
       .level = Level::should,
       .requirement = "each request of a batch is answered; no known client sends one",
       .usual_cause = "an array is dropped as invalid, as both official SDKs do",
       .fix = "answer with an array of the responses, or do not accept the offer of 2025-03-26",
       .broken_by = "ignores-batches",
       .after = kKeepsServing,
       .check = answers_batch,
       .revisions = {spec::revisions::kWithBatches, spec::revisions::kWithBatches}}};
  for (Rule& rule : rules) {
    if (rule.revisions.until.empty()) rule.revisions = kLegacy;
  }
  return common::under("The handshake", std::move(rules));
}

}  // namespace plugboard::conformance::mcp
