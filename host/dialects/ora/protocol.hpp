#pragma once

#include <cstdint>
#include <string_view>

#include "plugboard/dialects/reverse_calls.hpp"
#include "plugboard/rpc/protocol.hpp"

namespace plugboard::dialects::ora {

inline constexpr std::string_view kRegister = "ora/register";
inline constexpr std::string_view kShutdown = "ora/shutdown";
inline constexpr std::string_view kAgentStart = "agent/start";
inline constexpr std::string_view kAgentStop = "agent/stop";
inline constexpr std::string_view kAgentDiscover = "agent/discover";
inline constexpr std::string_view kAgentListModels = "agent/list_models";
inline constexpr std::string_view kOldAgentListModels = "agent/listModels";
inline constexpr std::string_view kAgentAcp = "agent/acp";

// Errors of agent/start.
inline constexpr int kAgentNotInstalled = -32001;
inline constexpr int kAgentCannotRun = -32002;

const rpc::Protocol& host_protocol();
const rpc::Protocol& plugin_protocol();

// An error for a plugin's request, with the code that belongs to its `data.kind`.
ReverseAnswer host_error(std::string_view kind, std::string_view message);

}  // namespace plugboard::dialects::ora
