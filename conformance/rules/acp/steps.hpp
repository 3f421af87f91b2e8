#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include "plugboard/conformance/rules/acp/conversation.hpp"

// What the rules have in common. All of these throw Interrupted.
namespace plugboard::conformance::acp {

inline constexpr std::string_view kNoSuchSession = "00000000-0000-4000-8000-000000000000";
inline constexpr std::string_view kLongPrompt = "Count from 1 to 200 in words, and use no tools.";
// Work that is winding down gives no sign of when it is over, so it is listened to for this long.
inline constexpr auto kAfterwards = std::chrono::milliseconds(100);

AcpConversation& open(Probe& plugin);
// Skips the rule unless the agent has the capability.
AcpConversation& open_with(Probe& plugin, std::string_view capability);
// Ends the rule with this verdict, unless it is a pass.
void require_pass(Verdict verdict);

// The params of session/new, session/load and session/resume. `session` may be empty.
std::string session_params(Probe& plugin, std::string_view session = {});
std::string only_session(std::string_view session);
// These leave the rule untested if the agent needs a login or a back end.
const Message& create_session(Probe& plugin, const std::string& params);
std::string new_session(Probe& plugin);
// Does nothing if the agent cannot.
void close_session(Probe& plugin, const std::string& session);

// `more_blocks` is JSON: content blocks, each after a comma.
std::string prompt_params(std::string_view session, std::string_view text, std::string_view more_blocks = {});
// Returns the request's id.
std::string prompt(Probe& plugin, const std::string& session, std::string_view text, std::string_view more_blocks = {});
// Waits for the end of a turn. It is untested if the agent's model fails.
Verdict accepts(Probe& plugin, const std::string& prompt_id, std::string_view what);
// A turn that the rule cannot do without.
void run_turn(Probe& plugin, const std::string& session, std::string_view text = kShortPrompt);
// Until the session has had a turn's content since the update with this index, the turn has ended, or one timeout.
void await_first_words(Probe& plugin, const std::string& session, const std::string& prompt_id, std::size_t since);
// Reads all that the agent has sent, and what it sends for kAfterwards.
void listen_a_moment(Probe& plugin);
// After collect_strays and a notification: reads the agent's output to its end, and fails if that has an answer to it.
Verdict sends_no_stray_response(Probe& plugin, std::string otherwise);
bool is_cancelled(const Message& reply);

}  // namespace plugboard::conformance::acp
