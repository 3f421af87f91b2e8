#pragma once

#include <string>
#include <string_view>

#include "plugboard/rpc/protocol.hpp"

namespace plugboard::dialects::acp {

inline constexpr int kProtocolVersion = 1;
inline constexpr int kAuthenticationNeeded = -32000;
inline constexpr int kResourceNotFound = -32002;

inline constexpr std::string_view kInitialize = "initialize";
inline constexpr std::string_view kAuthenticate = "authenticate";
inline constexpr std::string_view kNewSession = "session/new";
inline constexpr std::string_view kLoadSession = "session/load";
inline constexpr std::string_view kPrompt = "session/prompt";
inline constexpr std::string_view kCancel = "session/cancel";
inline constexpr std::string_view kUpdate = "session/update";
inline constexpr std::string_view kRequestPermission = "session/request_permission";

inline bool is_turn_method(std::string_view method) { return method == kPrompt || method == kLoadSession; }

// The same for a client and for an agent.
const rpc::Protocol& protocol();

// With no capabilities, and with these.
std::string initialize_params();
std::string initialize_params_with(std::string_view capabilities);
std::string new_session_params(std::string_view cwd);
// The content blocks of a prompt that is only text. `text_json` is a JSON string.
std::string text_content(std::string_view text_json);

enum class Decision { allow, reject };
// The outcome that carries out `decision` on the options of a permission request: once rather than always, and
// "cancelled" if nothing of the kind is on offer. Ids and order differ between agents, so only kinds are read.
std::string choose_outcome(wire::JsonView permission, Decision decision);
std::string selected_outcome(wire::JsonView option);
// What is wrong with a client's answer to a permission request, if anything.
std::optional<std::string> check_outcome(wire::JsonView outcome, wire::JsonView permission);

}  // namespace plugboard::dialects::acp
