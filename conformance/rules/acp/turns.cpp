#include <algorithm>

#include <fmt/core.h>

#include "plugboard/conformance/rules/acp/steps.hpp"
#include "plugboard/conformance/rules/acp/suite.hpp"
#include "plugboard/process/paths.hpp"
#include "plugboard/transcript/json_edit.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::conformance::acp {
namespace {

using transcript::with_member;
using wire::JsonView;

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
  return wire::json_string(process::file_uri(plugin.write_file("note.txt", "A note.\n")));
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

Verdict takes_meta(Probe& plugin) {
  const std::string params = prompt_params(new_session(plugin), kShortPrompt);
  const std::string_view meta = R"({"traceparent":"00-0123456789abcdef0123456789abcdef-0123456789abcdef-00"})";
  return accepts(plugin, plugin.request("session/prompt", with_member(JsonView(params), "_meta", meta)),
                 "a prompt with _meta");
}

Verdict overlaps_sessions(Probe& plugin) {
  const std::string one = new_session(plugin);
  const std::string other = new_session(plugin);
  const std::string first = prompt(plugin, one, kShortPrompt);
  plugin.reply_to(prompt(plugin, other, kShortPrompt), kTurnPatience);
  plugin.reply_to(first, kTurnPatience);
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
  if (!has_released()) close_session(plugin, session);
  return expect(plugin.happens_within(has_released, plugin.exit_patience()),
                "it never released a terminal whose command had exited");
}

}  // namespace

common::Rules turn_rules() {
  return {
      {.id = kTurnEnds,
       .level = Level::must,
       .clause = "Turns",
       .requirement = "a prompt of text is answered when its turn is over",
       .usual_cause = "the answer is never sent, or the agent waits on a request while it reads no input",
       .fix = R"(answer each prompt at the end of its turn, as with {"stopReason": "end_turn"})",
       .broken_by = "endless-turn",
       .after = kSessionCreated,
       .check = ends_turn,
       .needs = Needs::exercise},
      {.id = findings::kStopReason,
       .level = Level::must,
       .clause = "Turns",
       .requirement = "the result of a prompt has one of the five stop reasons",
       .usual_cause = "the model's own finish reason is passed on",
       .fix = R"(answer with end_turn, max_tokens, max_turn_requests, refusal or cancelled as "stopReason")",
       .broken_by = "model-stop-reason",
       .after = kTurnEnds},
      {.id = "prompt/resource-link",
       .level = Level::must,
       .clause = "Turns",
       .requirement = "a prompt may hold a resource_link, which every agent must accept",
       .usual_cause = "only text blocks are parsed",
       .fix = "accept the block, if only by passing its URI to the model as text",
       .broken_by = "text-only",
       .after = kTurnEnds,
       .check = takes_link},
      {.id = "prompt/advertised-content",
       .level = Level::must,
       .clause = "Turns",
       .requirement = "a prompt may hold each kind of content that the agent advertises",
       .usual_cause = "the capability was set without the code behind it",
       .fix = "accept the block, or stop advertising it",
       .broken_by = "refuses-images",
       .after = kTurnEnds,
       .check = takes_advertised_content},
      {.id = "prompt/meta",
       .level = Level::should,
       .clause = "Extensions",
       .requirement = "a prompt may have _meta",
       .usual_cause = "the params are parsed strictly",
       .fix = "accept _meta in any object",
       .broken_by = "refuses-meta",
       .after = kTurnEnds,
       .check = takes_meta},
      {.id = "prompt/concurrent-sessions",
       .level = Level::must,
       .clause = "Turns",
       .requirement = "turns of two sessions that overlap are both answered",
       .usual_cause = "one variable holds the current turn, and the second overwrites it",
       .fix = "answer every prompt, also one that comes during the turn of another session",
       .broken_by = "one-turn-at-a-time",
       .after = kTurnEnds,
       .check = overlaps_sessions},
      {.id = "terminal/released",
       .level = Level::must,
       .clause = "Turns",
       .requirement = "each terminal that the agent creates is released",
       .usual_cause = "only the paths that kill a command release it",
       .fix = "send terminal/release once you have the output",
       .broken_by = "keeps-terminals",
       .after = kTurnEnds,
       .check = releases_terminals},
  };
}

}  // namespace plugboard::conformance::acp
