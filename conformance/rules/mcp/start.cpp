
#include "plugboard/conformance/rules/mcp/conversation.hpp"
#include "plugboard/conformance/rules/mcp/suite.hpp"

namespace plugboard::conformance::mcp {
namespace {

Verdict answers_greeting(Probe& server) {
  server.conversation<McpConversation>().greet(server);
  return pass();
}

// Most rules need a request that does nothing. A list will do for a server that ignores ping, which has a rule of its
// own.
Verdict keeps_serving(Probe& server) {
  const bool has_tools = opened(server).declares("tools");
  try {
    server.round_trip();
    return pass();
  } catch (const Interrupted&) {
    if (is_modern(server) || !has_tools) throw;
  }
  Verdict verdict = server.start_over([](Probe& fresh) {
    fresh.open();
    fresh.call(spec::kListTools, "{}");
    return pass();
  });
  if (verdict.status == Status::pass) server.ledger().set_spare_method(spec::kListTools);
  return verdict;
}

Verdict survives_probe(Probe& server) {
  server.provoke();
  try {
    server.call(spec::kDiscover, modern_params());
    server.discard_provoked_findings();
    const Message& reply =
        server.call(spec::kInitialize, spec::initialize_params(server.run_context().suite.revision, "{}"));
    server.discard_provoked_findings();
    return expect_answer(reply.result.present(), "initialize, after server/discover,", reply);
  } catch (Interrupted& interrupted) {
    interrupted.verdict.message.insert(0, "sent server/discover first, ");
    throw;
  }
}

}  // namespace

common::Rules start_rules() {
  return common::under(
      "Eras",
      {{.id = kStartAnswered,
        .level = Level::must,
        .requirement = "the server starts, and answers initialize with a result, or server/discover with one that "
                       "lists its revisions",
        .usual_cause = "it fails while loading, or serves HTTP in place of stdio",
        .fix =
            R"(start without fail, and serve stdio (TypeScript: serveStdio, or connect a StdioServerTransport; Python: mcp.run(transport="stdio")))",
        .broken_by = "exits-at-start",
        .after = common::kManifestValid,
        .check = answers_greeting,
        .causes = {{signs::kMethodNotFound, "it has no handler for the method that opens a conversation", "no-discover",
                    "serve initialize or, for 2026-07-28, server/discover, which is not optional there (TypeScript: "
                    "serveStdio does both)"}},
        .in_each_revision = true},
       {.id = kKeepsServing,
        .level = Level::must,
        .requirement = "the server goes on serving once it is open",
        .usual_cause = "it exits after one message, or cannot take notifications/initialized, which has no id",
        .fix = "read in a loop until the end of input, and send nothing for a message with no id",
        .broken_by = "exits-once-open",
        .after = kStartAnswered,
        .check = keeps_serving},
       {.id = "start/survives-probe",
        .level = Level::should,
        .requirement = "server/discover is answered before initialize, which then works; otherwise clients wait, or "
                       "start the server twice",
        .usual_cause = "anything but initialize as the first message is fatal, or is dropped",
        .fix = "answer it with any error, and go on reading (the TypeScript SDK does; Python: upgrade the package mcp)",
        .broken_by = "exits-on-probe",
        .after = kStartAnswered,
        .check = survives_probe,
        .follows_from = {common::kUnknownMethodAnswered},
        .revisions = kLegacy}});
}

}  // namespace plugboard::conformance::mcp
