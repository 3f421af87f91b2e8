#include <algorithm>

#include <fmt/core.h>

#include "plugboard/conformance/rules/acp/conversation.hpp"
#include "plugboard/conformance/rules/acp/suite.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::conformance::acp {
namespace {

using wire::JsonView;

// An error other than these two is how agents report a failure of their model.
Verdict accepts(Probe& plugin, const std::string& prompt_id, std::string_view what) {
  const Message& reply = plugin.reply_to(prompt_id, kTurnPatience);
  plugin.catch_up();
  if (reply.result.present()) return pass();
  if (reply.is_error(wire::error_codes::kInvalidParams) || reply.is_error(wire::error_codes::kMethodNotFound))
    return expect_answer(false, what, reply);
  return gap(fmt::format("{} ends with {}", what, reply.describe_answer()));
}

Verdict ends_turn(Probe& plugin) {
  return accepts(plugin, prompt(plugin, new_session(plugin), kShortPrompt), "a prompt");
}

// It is not the model that fails, if the blocks fail both before and after a plain prompt that does not.
Verdict accepts_blocks(Probe& plugin, std::string_view blocks, std::string_view what) {
  const auto try_blocks = [&] {
    return accepts(plugin, prompt(plugin, new_session(plugin), kShortPrompt, blocks), what);
  };
  Verdict verdict = try_blocks();
  if (!verdict.is_gap || ends_turn(plugin).status != Status::pass) return verdict;
  verdict = try_blocks();
  return verdict.is_gap ? fail(verdict.message + ", though a prompt of plain text succeeds") : verdict;
}

std::string note_uri(Probe& plugin) {
  return wire::json_string("file://" + plugin.write_file("note.txt", "A note.\n"));
}

Verdict takes_link(Probe& plugin) {
  const std::string link = fmt::format(R"(,{{"type":"resource_link","name":"note.txt","uri":{}}})", note_uri(plugin));
  return accepts_blocks(plugin, link, "a prompt with a resource_link");
}

Verdict takes_advertised_content(Probe& plugin) {
  const AcpConversation& agent = open(plugin);
  std::string blocks;
  // One pixel, and a moment of silence.
  if (agent.agent_has("promptCapabilities.image"))
    blocks += R"(,{"type":"image","mimeType":"image/png","data":")"
              "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGP4DwABAQEAsTj2FAAAAABJRU5ErkJggg==\"}";
  if (agent.agent_has("promptCapabilities.audio"))
    blocks += R"(,{"type":"audio","mimeType":"audio/wav","data":")"
              "UklGRiYAAABXQVZFZm10IBAAAAABAAEAQB8AAIA+AAACABAAZGF0YQIAAAAAAA==\"}";
  if (agent.agent_has("promptCapabilities.embeddedContext"))
    blocks += fmt::format(R"(,{{"type":"resource","resource":{{"uri":{},"text":"A note."}}}})", note_uri(plugin));
  if (blocks.empty()) return skip("the agent advertises no further kind of content");
  return accepts_blocks(plugin, blocks, "a prompt with the content that it advertises");
}

Verdict overlaps_sessions(Probe& plugin) {
  const std::string one = new_session(plugin);
  const std::string other = new_session(plugin);
  const std::string first = prompt(plugin, one, kShortPrompt);
  plugin.reply_to(prompt(plugin, other, kShortPrompt), kTurnPatience);
  plugin.reply_to(first, kTurnPatience);
  return pass();
}

Verdict ends_turn_that_edits(Probe& plugin, AcpConversation::Permissions permissions) {
  plugin.conversation<AcpConversation>().permissions = permissions;
  plugin.reply_to(prompt(plugin, new_session(plugin), edit_prompt(plugin)), kTurnPatience);
  plugin.catch_up();
  return pass();
}

Verdict releases_terminals(Probe& plugin) {
  auto& agent = plugin.conversation<AcpConversation>();
  agent.client_capabilities = R"({"terminal":true})";
  const std::string session = new_session(plugin);
  plugin.reply_to(prompt(plugin, session, "Run the command true in a terminal, and do nothing else."), kTurnPatience);
  const auto creates = [](const Message* request) { return request->method.equals("terminal/create"); };
  if (std::ranges::none_of(plugin.requests_received(), creates))
    return skip("the agent did not use the client's terminal");
  // It may keep one for as long as its session.
  const auto has_released = [&] { return agent.open_terminals.empty(); };
  if (!has_released() && agent.agent_has("sessionCapabilities.close"))
    plugin.call("session/close", only_session(session), kAgentPatience);
  return expect(plugin.happens_within(has_released, plugin.exit_patience()),
                "it never released a terminal whose command had exited");
}

// Whether the user and the agent have spoken, in the updates up to the message of this number.
struct Voices {
  bool user = false;
  bool agent = false;
};
Voices take_voices(AcpConversation& agent, std::size_t before) {
  Voices voices;
  for (const Message* update : std::exchange(agent.updates, {})) {
    const JsonView kind = update->params["update"]["sessionUpdate"];
    voices.user |= update->number < before && kind.equals("user_message_chunk");
    voices.agent |= update->number < before && kind.equals("agent_message_chunk");
  }
  return voices;
}

// Who spoke in a turn, and who before the answer to `method` for that turn's session.
std::pair<Voices, Voices> reopen(Probe& plugin, std::string_view method, std::string_view capability) {
  AcpConversation& agent = open_with(plugin, capability);
  const std::string session = new_session(plugin);
  if (Verdict turn = accepts(plugin, prompt(plugin, session, kShortPrompt), "a prompt"); turn.status != Status::pass)
    throw Interrupted{std::move(turn)};
  // ACP does not say that a session can be opened while it is open.
  if (agent.agent_has("sessionCapabilities.close")) plugin.call("session/close", only_session(session), kAgentPatience);
  const Voices live = take_voices(agent, SIZE_MAX);
  return {live, take_voices(agent, plugin.succeed(method, session_params(plugin, session), kAgentPatience).number)};
}

Verdict load_replays(Probe& plugin) {
  const auto [live, replayed] = reopen(plugin, "session/load", "loadSession");
  return expect(replayed.user && (replayed.agent || !live.agent),
                fmt::format("it answered session/load before it had replayed the {}'s message",
                            replayed.user ? "agent" : "user"));
}

Verdict resume_does_not_replay(Probe& plugin) {
  const Voices replayed = reopen(plugin, "session/resume", "sessionCapabilities.resume").second;
  return expect(!replayed.user && !replayed.agent, "it replayed the conversation for session/resume");
}

}  // namespace

common::Rules turn_rules() {
  using enum AcpConversation::Permissions;
  return {
      {.id = kTurnEnds,
       .level = Level::must,
       .clause = "Turns",
       .requirement = "a prompt of text is answered when its turn is over",
       .cause = "the answer is never sent, or the agent waits on a request while it reads no input",
       .fix = R"(answer {"stopReason": "end_turn"}, and keep reading stdin during a turn)",
       .broken_by = "endless-turn",
       .after = kSessionCreated,
       .check = ends_turn,
       .needs = Needs::exercise},
      {.id = findings::kStopReason,
       .level = Level::must,
       .clause = "Turns",
       .requirement = "the result of a prompt has one of the five stop reasons",
       .cause = "the model's own finish reason is passed on",
       .fix = "map it to end_turn, max_tokens, max_turn_requests, refusal or cancelled",
       .broken_by = "model-stop-reason",
       .after = kTurnEnds},
      {.id = "prompt/resource-link",
       .level = Level::must,
       .clause = "Turns",
       .requirement = "a prompt may hold a resource_link, which every agent must accept",
       .cause = "only text blocks are parsed",
       .fix = "accept the block, if only by passing its URI to the model as text",
       .broken_by = "text-only",
       .after = kTurnEnds,
       .check = takes_link},
      {.id = "prompt/advertised-content",
       .level = Level::must,
       .clause = "Turns",
       .requirement = "a prompt may hold each kind of content that the agent advertises",
       .cause = "the capability was set without the code behind it",
       .fix = "accept the block, or stop advertising it",
       .broken_by = "refuses-images",
       .after = kTurnEnds,
       .check = takes_advertised_content},
      {.id = "prompt/concurrent-sessions",
       .level = Level::must,
       .clause = "Turns",
       .requirement = "turns of two sessions that overlap are both answered",
       .cause = "one variable holds the current turn, and the second overwrites it",
       .fix = "keep the open turns in a map by session id",
       .broken_by = "one-turn-at-a-time",
       .after = kTurnEnds,
       .check = overlaps_sessions},
      {.id = "permission/rejected-turn-ends",
       .level = Level::must,
       .clause = "Turns",
       .requirement = "a turn ends even if its request for permission is rejected",
       .cause = "only an approval wakes the waiting tool",
       .fix = "mark the tool call as failed, and go on or end the turn",
       .broken_by = "hangs-if-rejected",
       .after = kTurnEnds,
       .check = [](Probe& plugin) { return ends_turn_that_edits(plugin, rejected); }},
      {.id = "permission/allowed-turn-ends",
       .level = Level::must,
       .clause = "Turns",
       .requirement = "a turn ends after its edit is allowed",
       .cause = R"(the answer is read as {outcome, optionId}, though ACP nests that under "outcome")",
       .fix = "read result.outcome.outcome and result.outcome.optionId",
       .broken_by = "hangs-if-allowed",
       .after = kTurnEnds,
       .check = [](Probe& plugin) { return ends_turn_that_edits(plugin, edits_in_scratch_allowed); }},
      {.id = "terminal/released",
       .level = Level::must,
       .clause = "Turns",
       .requirement = "each terminal that the agent creates is released",
       .cause = "only the paths that kill a command release it",
       .fix = "send terminal/release once you have the output",
       .broken_by = "keeps-terminals",
       .after = kTurnEnds,
       .check = releases_terminals},
      {.id = "session/load/replays",
       .level = Level::must,
       .clause = "Sessions",
       .requirement = "session/load replays the conversation as updates, before its answer",
       .cause = "the session is restored in silence, or the updates follow the answer",
       .fix = "send each message as user_message_chunk or agent_message_chunk first",
       .broken_by = "silent-load",
       .after = kTurnEnds,
       .check = load_replays},
      {.id = "session/resume/does-not-replay",
       .level = Level::must,
       .clause = "Sessions",
       .requirement = "session/resume replays nothing",
       .cause = "it shares its code with session/load",
       .fix = "restore the session and answer, with no updates for its history",
       .broken_by = "resume-replays",
       .after = kTurnEnds,
       .check = resume_does_not_replay},
  };
}

}  // namespace plugboard::conformance::acp
