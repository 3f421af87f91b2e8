#include <fmt/core.h>

#include "plugboard/conformance/machine.hpp"
#include "plugboard/conformance/rules/ora/conversation.hpp"
#include "plugboard/conformance/rules/ora/suite.hpp"
#include "plugboard/dialects/acp/protocol.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::conformance::ora {
namespace {

using wire::JsonView;

constexpr std::string_view kStarts = "agent/start/answered";
constexpr std::string_view kInitializes = "agent/acp/initialize";
constexpr std::string_view kStops = "agent/stop/answered";
constexpr std::string_view kListsModels = "agent/models/answered";

// A name that is missing from the contract stops only the rules that need it.
void require_method(const OraConversation& conversation, std::string_view method) {
  if (conversation.registration().methods.contains(method)) return;
  throw Interrupted{fail(fmt::format("it has no {}", method)), wire::Finding{spec::findings::kAgentContract, ""}};
}

OraConversation& open_agent(Probe& plugin) {
  plugin.open();
  auto& conversation = plugin.conversation<OraConversation>();
  if (!conversation.is_agent(plugin)) throw Interrupted{skip("the plugin has no agent")};
  require_method(conversation, spec::kAgentStart);
  return conversation;
}

Verdict starts(Probe& plugin) {
  const Message& reply = open_agent(plugin).start_agent(plugin);
  if (reply.is_error(spec::kAgentNotInstalled)) return gap("the agent's program is not installed");
  if (reply.is_error(spec::kAgentCannotRun)) return gap("the agent's bundled program cannot run here");
  return expect_answer(reply.result.present(), "agent/start", reply);
}

OraConversation& start(Probe& plugin) {
  OraConversation& conversation = open_agent(plugin);
  plugin.set_up([&] { conversation.warm_up(plugin); });
  return conversation;
}

Verdict initializes(Probe& plugin) {
  OraConversation& conversation = open_agent(plugin);
  plugin.set_up([&] { conversation.start_agent(plugin); });
  wire::Envelope reply;
  try {
    reply = conversation.ask_agent(plugin, {"", "initialize", dialects::acp::initialize_params()}, kAgentPatience);
  } catch (Interrupted& interrupted) {
    for (const Observation& seen : plugin.normal_findings()) {
      if (seen.finding.code != findings::kInnerNotObject) continue;
      interrupted.verdict.message += "; Ora discards what it sent instead: " + seen.finding.message;
      interrupted.verdict.signs.insert(signs::kInnerNotObject);
    }
    throw;
  }
  plugin.check_unbroken();
  if (const auto lack = machine_trouble(reply.error.raw())) return gap(fmt::format("its agent needs {}", *lack));
  return expect(reply.result.present(), "its agent answered initialize with the error " + describe(reply.error));
}

Verdict ends_turn(Probe& plugin) {
  OraConversation& conversation = start(plugin);
  const wire::Envelope created = conversation.ask_agent(
      plugin, {"", "session/new", dialects::acp::new_session_params(plugin.scratch().string())}, kAgentPatience);
  if (created.error.present()) return gap("the agent opens no session: " + describe(created.error));
  const auto prompt = dialects::AgentRequest::prompt(created.result["sessionId"].string(),
                                                     dialects::acp::text_content(wire::json_string(kShortPrompt)));
  conversation.ask_agent(plugin, prompt, kTurnPatience);
  return pass();
}

Verdict stops(Probe& plugin) {
  require_method(start(plugin), spec::kAgentStop);
  plugin.succeed(spec::kAgentStop, "{}");
  return pass();
}

Verdict starts_again(Probe& plugin) {
  stops(plugin);
  const Message& reply = plugin.conversation<OraConversation>().start_agent(plugin);
  return expect_answer(reply.result.present(), "an agent/start after agent/stop", reply);
}

const Message& ask_for_models(Probe& plugin) {
  constexpr int kPatience = 2 * kAgentPatience;
  const OraConversation& conversation = start(plugin);
  const auto& methods = conversation.registration().methods;
  wire::ObjectWriter params;
  params.string("cwd", plugin.scratch().string());
  if (!methods.contains(spec::kAgentDiscover)) {
    if (!methods.contains(spec::kOldAgentListModels)) require_method(conversation, spec::kAgentListModels);
    const std::string_view method =
        methods.contains(spec::kAgentListModels) ? spec::kAgentListModels : spec::kOldAgentListModels;
    return plugin.succeed(method, params.finish(), kPatience);
  }
  const auto deadline = std::chrono::system_clock::now() + kPatience * plugin.options().timeout;
  params.boolean("includeCommands", false)
      .integer("deadline", deadline.time_since_epoch() / std::chrono::milliseconds(1));
  return plugin.succeed(spec::kAgentDiscover, params.finish(), kPatience);
}

Verdict lists_models(Probe& plugin) {
  ask_for_models(plugin);
  return pass();
}

Verdict has_sound_models(Probe& plugin) {
  const Message& reply = ask_for_models(plugin);
  const JsonView models = reply.result["models"];
  if (!models.is_array())
    return fail(R"("models" must be an array, but is )" + describe(models), reply.evidence(reply.result));
  for (const JsonView model : models.elements()) {
    const auto [id, name, is_default] = model.pick("id", "displayName", "default");
    if (id.is_string() && name.is_string() && (!is_default.present() || is_default.is_boolean())) continue;
    return fail("it lists the model " + describe(model), reply.evidence(model));
  }
  return pass();
}

Verdict survives_refusals(Probe& plugin) {
  auto& conversation = plugin.conversation<OraConversation>();
  conversation.refuses_requests = true;
  plugin.open();
  if (conversation.is_agent(plugin)) open_agent(plugin).start_agent(plugin);
  plugin.round_trip();
  return pass();
}

}  // namespace

common::Rules agent_rules() {
  return {
      {.id = spec::findings::kAgentContract,
       .level = Level::must,
       .clause = "Agents",
       .requirement =
           "an agent registers agent/start, agent/stop, and agent/discover or agent/list_models, and emits agent/acp",
       .usual_cause = "the plugin bundles an SDK older than 0.9, which says agent/listModels",
       .fix = "register the missing name",
       .broken_by = "old-contract",
       .after = kRegisters,
       .causes = {{spec::kOldAgentListModels, "the plugin bundles an SDK older than 0.9", "old-contract",
                   "update the SDK"}}},
      {.id = kStarts,
       .level = Level::must,
       .clause = "Agents",
       .requirement = "agent/start is answered with a result",
       .usual_cause = "starting the agent's program fails, or the plugin waits for the agent to speak first",
       .fix = R"(start the program, and answer {"protocol": "acp", "acpVersion": 1} at once)",
       .broken_by = "start-fails",
       .after = kKeepsRunning,
       .check = starts},
      {.id = spec::findings::kAgentStartResult,
       .level = Level::must,
       .clause = "Agents",
       .requirement = R"(the result of agent/start has "protocol": "acp" and an integer acpVersion)",
       .usual_cause = "the handler returns nothing, or the process's details",
       .fix = R"(answer {"protocol": "acp", "acpVersion": 1})",
       .broken_by = "empty-start-result",
       .after = kStarts},
      {.id = spec::findings::kAcpVersion,
       .level = Level::must,
       .clause = "Agents",
       .requirement = "acpVersion is 1, since Ora never retries any other",
       .usual_cause = "it holds the version of an SDK, or of the ACP preview",
       .fix = R"(answer with "acpVersion": 1)",
       .broken_by = "acp-version-2",
       .after = kStarts},
      {.id = kInitializes,
       .level = Level::must,
       .clause = "Agents",
       .requirement = "the ACP request initialize, carried in agent/acp, is answered with a result",
       .usual_cause = "messages are not passed to the agent's stdin with a line end, or its lines are not passed back",
       .fix = "write each params as one line to the agent, and emit each of its lines as agent/acp",
       .broken_by = "agent-never-ready",
       .after = kStarts,
       .check = initializes,
       .causes = {{signs::kInnerNotObject, "the agent's lines are passed on as they are, not as objects",
                   "passes-lines-as-text",
                   "parse each line of the agent's, and send the object as the params of agent/acp"}}},
      {.id = findings::kInnerMalformed,
       .level = Level::must,
       .clause = "Agents",
       .requirement = "what agent/acp carries is a well-formed ACP message",
       .usual_cause = "the agent's message is rebuilt on the way, and loses jsonrpc or another member",
       .fix = "pass the parsed line on whole, as params",
       .broken_by = "inner-without-version",
       .after = kInitializes},
      {.id = findings::kInnerNotObject,
       .level = Level::should,
       .clause = "Agents",
       .requirement = "the params of agent/acp are an object, since Ora discards any other",
       .usual_cause = "the agent's line is passed on as a string",
       .fix = "parse the line first, and log it on stderr if it is not JSON",
       .broken_by = "inner-as-string",
       .after = kStarts,
       .follows_from = {kInitializes},
       .occasion = kCarriedMessage},
      {.id = findings::kInnerTooEarly,
       .level = Level::should,
       .clause = "Agents",
       .requirement = "agent/acp comes only after the answer to agent/start, since Ora discards it until then",
       .cause = "the agent's output is passed on as soon as it starts",
       .fix = "hold it until agent/start has been answered",
       .broken_by = "inner-before-start",
       .after = kStarts},
      {.id = "agent/turn/ends",
       .level = Level::must,
       .clause = "Agents",
       .requirement = "a prompt carried in agent/acp is answered when its turn is over",
       .usual_cause = "a long line of the agent's is cut up, or its requests do not reach the host",
       .fix = "gather whole lines, and carry every message in both directions",
       .broken_by = "endless-turn",
       .after = kInitializes,
       .check = ends_turn,
       .needs = Needs::exercise},
      {.id = kStops,
       .level = Level::should,
       .clause = "Agents",
       .requirement = "agent/stop is answered with a result",
       .usual_cause = "the plugin exits, or waits for an agent that does not",
       .fix = "kill the agent's program, and answer {}",
       .broken_by = "ignores-stop",
       .after = kInitializes,
       .check = stops},
      {.id = "agent/stop/stays-alive",
       .level = Level::should,
       .clause = "Agents",
       .requirement = "after agent/stop the plugin lives on, and can start its agent again",
       .usual_cause = "it exits with its agent, or keeps state from the first start",
       .fix = "exit only on ora/shutdown",
       .broken_by = "starts-once",
       .after = kStops,
       .check = starts_again},
      {.id = kListsModels,
       .level = Level::should,
       .clause = "Agents",
       .requirement = "agent/discover, or agent/list_models, is answered with a result",
       .usual_cause = "asking the agent for its models fails",
       .fix = R"(answer {"models": []} if there is none to offer)",
       .broken_by = "models-fail",
       .after = kInitializes,
       .check = lists_models},
      {.id = "agent/models/shape",
       .level = Level::should,
       .clause = "Agents",
       .requirement = "each model is {id, displayName, default?}",
       .usual_cause = "the models are plain names, or have the agent's own members",
       .fix = "map each to an object with those members",
       .broken_by = "models-as-names",
       .after = kListsModels,
       .check = has_sound_models},
      {.id = "host-error/refused-request",
       .level = Level::should,
       .clause = "Requests to the host",
       .requirement = "the plugin lives on when its requests to the host fail",
       .usual_cause = "a rejected promise is not caught",
       .fix = "catch the error of each request, and fail only the call that needed it",
       .broken_by = "dies-on-refusal",
       .after = common::kUnknownMethodAnswered,
       .check = survives_refusals},
      {.id = findings::kMissingProgramCode,
       .level = Level::should,
       .clause = "Requests to the host",
       .requirement =
           "agent/start fails with -32001 if the agent's program is missing, or -32002 if a bundled one cannot run",
       .usual_cause = "the error of the spawn is passed on as any other, so Ora counts it as a crash and soon gives up",
       .fix = "turn the kind program_not_found into the error -32001",
       .broken_by = "missing-program-as-crash",
       .after = "host-error/refused-request"},
  };
}

}  // namespace plugboard::conformance::ora
