#include <fmt/core.h>

#include "plugboard/conformance/rules/executa/conversation.hpp"
#include "plugboard/conformance/rules/executa/suite.hpp"
#include "plugboard/dialects/executa/dialect.hpp"

namespace plugboard::conformance::executa {
namespace {

constexpr std::string_view kInTime = "initialize/in-time";
constexpr std::string_view kWithoutParams = "describe/without-params";
constexpr std::string_view kHealthAnswered = "health/answered";

Verdict answers_initialize(Probe& plugin) {
  try {
    plugin.conversation<Conversation>().open(plugin);
  } catch (Interrupted& interrupted) {
    if (interrupted.verdict.ending == Ending::none) throw;
    const Verdict without =
        plugin.start_over([](Probe& fresh) { return expect(fresh.call(spec::kDescribe, "{}").result.present(), ""); });
    interrupted.verdict.has_workaround = without.status == Status::pass;
    if (!interrupted.verdict.has_workaround) throw;
    if (interrupted.verdict.ending == Ending::silence) {
      interrupted.verdict.message += "; it lives on, and answers a describe with no initialize before it";
      interrupted.verdict.signs.insert(signs::kServesWithoutInitialize);
    } else {
      interrupted.verdict.message += "; with no initialize before it, describe is answered";
    }
    throw;
  }
  return pass();
}

// This is not the first start, which may have installed or compiled it.
Verdict answers_in_time(Probe& plugin) {
  plugin.require(kInitializeAnswered);
  const double limit = to_seconds(*spec::dialect().timeouts.start);
  const auto started = Clock::now();
  const std::string id = plugin.next_id();
  plugin.write_pieces(
      {plugin.frame(wire::encode_request(id, spec::kInitialize, spec::initialize_params(/*offers_sampling=*/true)))});
  const double starting = to_seconds(Clock::now() - started);
  plugin.reply_to(id);
  const double total = to_seconds(Clock::now() - started);
  if (total - starting > limit)
    return fail(fmt::format("it read initialize, and answered {:.1f} s later", total - starting));
  if (total <= limit) return pass();
  // How long a start takes depends on the machine.
  return gap(
      fmt::format("here it took {:.1f} s to start and answer initialize, and a host waits {:g} s; try an idle "
                  "machine, or load less before reading stdin",
                  total, limit));
}

Verdict keeps_serving(Probe& plugin) {
  plugin.open();
  if (plugin.ledger().has(kInitializeAnswered)) plugin.call(spec::kDescribe, "{}");
  const std::string id = plugin.request(spec::kDescribe, "{}");
  plugin.answers_within(id, plugin.options().timeout);
  const auto status = plugin.wait_for_exit({});
  // Any other way of not answering is for the rule on describe to tell.
  return expect(plugin.reply_so_far(id) || !status || status->code != 0,
                "it exited with status 0 after its first answer");
}

Verdict describes(Probe& plugin) {
  plugin.open();
  plugin.succeed(spec::kDescribe, "{}");
  return pass();
}

Verdict describes_at_once(Probe& plugin) {
  const Message& reply = plugin.call(spec::kDescribe, "{}");
  return expect_answer(!reply.error.present(), "describe, as the first request,", reply);
}

Verdict describes_without_params(Probe& plugin) {
  plugin.open();
  const Message& reply = plugin.call(spec::kDescribe);
  return expect_answer(!reply.error.present(), "a describe with no params", reply);
}

Verdict answers_health(Probe& plugin) {
  plugin.open();
  const Message& reply = plugin.call(spec::kHealth, plugin.ledger().has(kWithoutParams) ? "{}" : "");
  return expect_answer(!reply.error.present() || reply.is_error(wire::error_codes::kMethodNotFound), "health", reply);
}

Verdict has_known_status(Probe& plugin) {
  plugin.open();
  const Message& reply = plugin.call(spec::kHealth, "{}");
  if (!reply.result.present()) return skip("the plugin has no health, which is optional");
  const std::string status = reply.result["status"].string();
  return expect_answer(
      status == "ready" || status == "healthy" || status == "ok" || status == "error" || status == "initializing",
      "health", reply);
}

}  // namespace

common::Rules start_rules() {
  return {
      {.id = kInitializeAnswered,
       .level = Level::must,
       .clause = "Messages",
       .requirement = "the plugin starts, and answers initialize, if only with the error -32601",
       .usual_cause = "it fails while loading, or drops methods that it does not know",
       .fix = "start without fail, and answer any method that you do not have with -32601",
       .broken_by = "exits-at-start",
       .after = common::kManifestValid,
       .check = answers_initialize,
       .causes = {{signs::kServesWithoutInitialize, "it has no initialize, and drops methods that it does not know",
                   "ignores-initialize"}}},
      {.id = kInTime,
       .level = Level::must,
       .clause = "Messages",
       .requirement = "initialize is answered within 5 s of the start, after which a host falls back to version 1",
       .usual_cause = "heavy imports or downloads come before the reading loop",
       .fix = "start reading first, and load the rest when a tool needs it",
       .broken_by = "slow-start",
       .after = kInitializeAnswered,
       .check = answers_in_time},
      {.id = findings::kFallbackCode,
       .level = Level::must,
       .clause = "Messages",
       .requirement = "an error in answer to initialize has the code -32601",
       .usual_cause = "every failure shares one code, and the official CLI aborts on any other",
       .fix = "use -32601 for a method that you do not have",
       .broken_by = "initialize-fails",
       .after = kInitializeAnswered,
       .occasion = kHandshake},
      {.id = kKeepsServing,
       .level = Level::must,
       .clause = "Messages",
       .requirement = "the plugin keeps serving after its first answer",
       .cause = "it handles one request and exits, as the Go SDK does by default, and initialize uses that one up",
       .fix = "loop until stdin closes (Go SDK: choose the continuous mode)",
       .broken_by = "one-shot",
       .after = kInitializeAnswered,
       .check = keeps_serving},
      {.id = kDescribeAnswered,
       .level = Level::must,
       .clause = "Messages",
       .requirement = "describe is answered with a result",
       .usual_cause = "there is no handler, or building the manifest fails",
       .fix = "answer with the manifest: {version, description, tools}",
       .broken_by = "describe-fails",
       .after = kKeepsServing,
       .check = describes},
      {.id = "describe/without-initialize",
       .level = Level::must,
       .clause = "Messages",
       .requirement = "describe also works with no initialize before it",
       .usual_cause = "the plugin insists on the handshake, which version 1 hosts do not have",
       .fix = "serve describe in any phase",
       .broken_by = "needs-initialize",
       .after = kDescribeAnswered,
       .check = describes_at_once},
      {.id = kWithoutParams,
       .level = Level::must,
       .clause = "Messages",
       .requirement = "describe also works with no params",
       .usual_cause = R"(the dispatcher reads "params" from every request)",
       .fix = "treat absent params as an empty object",
       .broken_by = "needs-params",
       .after = kDescribeAnswered,
       .check = describes_without_params},
      {.id = kHealthAnswered,
       .level = Level::should,
       .clause = "Messages",
       .requirement = "health is answered with a result, or with -32601",
       .usual_cause = "its handler fails, or waits on a service",
       .fix = R"(answer {"status": "ready"} at once, or "error" with a message)",
       .broken_by = "health-fails",
       .after = kKeepsServing,
       .check = answers_health,
       .follows_from = {common::kUnknownMethodAnswered},
       .informed_by = {kWithoutParams}},
      {.id = "health/status",
       .level = Level::should,
       .clause = "Messages",
       .requirement = "the status is ready, healthy, ok, initializing or error",
       .usual_cause = "the result has a shape of the plugin's own",
       .fix = R"(answer {"status": "ready"})",
       .broken_by = "odd-health",
       .after = kHealthAnswered,
       .check = has_known_status},
  };
}

}  // namespace plugboard::conformance::executa
