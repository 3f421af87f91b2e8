#include "plugboard/conformance/rules/acp/steps.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "plugboard/dialects/acp/protocol.hpp"
#include "plugboard/transcript/json_edit.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::conformance::acp {
namespace {

using dialects::acp::kAuthenticationNeeded;

// An adapter starts its back end only now, and a slow start is no fault.
const Message& ask_for_session(Probe& plugin, const std::string& params) {
  try {
    return plugin.call("session/new", params, kAgentPatience);
  } catch (const Interrupted& interrupted) {
    if (interrupted.verdict.ending != Ending::silence || !plugin.is_busy()) throw;
    throw Interrupted{gap("the agent was still at work on session/new; give it more time with --timeout")};
  }
}

// A login changes the user's own settings, so the checker makes only one that --calls lists.
const Message& log_in_and_create(Probe& plugin, const std::string& params) {
  const std::vector<SafeCall> calls = plugin.options().calls.value_or(std::vector<SafeCall>());
  const auto login = std::ranges::find(calls, "authenticate", &SafeCall::method);
  if (login == calls.end()) {
    const std::string_view way_out = open(plugin).names_a_login() ? "; log in, or list authenticate with --calls"
                                                                  : " and lists no authMethods; use its own tool";
    throw Interrupted{gap(fmt::format("the agent needs a login before it opens a session{}", way_out))};
  }
  const Message& answer = plugin.call(login->method, login->params, kAgentPatience);
  if (answer.error.present()) throw Interrupted{gap("the login of --calls ends with " + answer.describe_answer())};
  const Message& reply = plugin.call("session/new", params, kAgentPatience);
  if (reply.is_error(kAuthenticationNeeded))
    throw Interrupted{fail("after a login that succeeded, it answered session/new with " + reply.describe_answer())};
  return reply;
}

}  // namespace

AcpConversation& open(Probe& plugin) {
  plugin.open();
  return plugin.conversation<AcpConversation>();
}

AcpConversation& open_with(Probe& plugin, std::string_view capability) {
  if (!open(plugin).agent_has(capability))
    throw Interrupted{skip(fmt::format("the agent does not advertise {}", capability))};
  return open(plugin);
}

void require_pass(Verdict verdict) {
  if (verdict.status != Status::pass) throw Interrupted{std::move(verdict)};
}

std::string session_params(Probe& plugin, std::string_view session) {
  return transcript::with_member(wire::JsonView(dialects::acp::new_session_params(plugin.scratch().string())),
                                 "sessionId", session.empty() ? "" : wire::json_string(session));
}

std::string only_session(std::string_view session) {
  return wire::ObjectWriter().string("sessionId", session).finish();
}

const Message& create_session(Probe& plugin, const std::string& params) {
  plugin.open();
  const Message& first = ask_for_session(plugin, params);
  const Message& reply = first.is_error(kAuthenticationNeeded) ? log_in_and_create(plugin, params) : first;
  const wire::JsonView id = reply.result["sessionId"];
  if (!id.string().empty()) return reply;
  Interrupted interrupted{expect_answer(false, "session/new", reply)};
  if (reply.result.present() && !id.is_string()) interrupted.finding = {findings::kSessionShape, ""};
  throw Interrupted(interrupted);
}

std::string new_session(Probe& plugin) {
  plugin.open();
  std::string id;
  plugin.set_up([&] { id = create_session(plugin, session_params(plugin)).result["sessionId"].string(); });
  return id;
}

void close_session(Probe& plugin, const std::string& session) {
  if (open(plugin).agent_has("sessionCapabilities.close"))
    plugin.call("session/close", only_session(session), kAgentPatience);
}

std::string prompt_params(std::string_view session, std::string_view text, std::string_view more_blocks) {
  std::string blocks = dialects::acp::text_content(wire::json_string(text));
  blocks.insert(blocks.size() - 1, more_blocks);
  return dialects::AgentRequest::prompt(std::string(session), blocks).params;
}

std::string prompt(Probe& plugin, const std::string& session, std::string_view text, std::string_view more_blocks) {
  return plugin.request("session/prompt", prompt_params(session, text, more_blocks));
}

// An error other than these two is how agents report a failure of their model.
Verdict accepts(Probe& plugin, const std::string& prompt_id, std::string_view what) {
  const Message& reply = plugin.reply_to(prompt_id, kTurnPatience);
  plugin.catch_up();
  if (reply.result.present()) return pass();
  if (reply.is_error(wire::error_codes::kInvalidParams) || reply.is_error(wire::error_codes::kMethodNotFound))
    return expect_answer(false, what, reply);
  if (reply.is_error(kAuthenticationNeeded))
    return gap("the agent needs a login before it takes a prompt; log in with its own tool");
  return gap(fmt::format("{} ends with {}", what, reply.describe_answer()));
}

void run_turn(Probe& plugin, const std::string& session, std::string_view text) {
  require_pass(accepts(plugin, prompt(plugin, session, text), "a prompt"));
}

void await_first_words(Probe& plugin, const std::string& session, const std::string& prompt_id, std::size_t since) {
  const auto& updates = open(plugin).updates;
  const auto has_spoken = [&] {
    for (; since < updates.size(); ++since) {
      const auto [named, update] = updates[since]->params.pick("sessionId", "update");
      if (named.equals(session) && is_turn_content(update)) return true;
    }
    return false;
  };
  plugin.happens_within([&] { return plugin.reply_so_far(prompt_id) || has_spoken(); }, plugin.options().timeout);
}

void listen_a_moment(Probe& plugin) {
  plugin.catch_up();
  plugin.happens_within([] { return false; }, kAfterwards);
}

Verdict sends_no_stray_response(Probe& plugin, std::string otherwise) {
  plugin.round_trip();
  plugin.finish();
  plugin.discard_provoked_findings();
  if (plugin.strays().empty()) return pass();
  return fail(std::move(otherwise), plugin.strays().front()->evidence());
}

bool is_cancelled(const Message& reply) { return reply.result["stopReason"].equals("cancelled"); }

}  // namespace plugboard::conformance::acp
