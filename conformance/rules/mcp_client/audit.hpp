#pragma once

#include "plugboard/conformance/rules/mcp/findings.hpp"
#include "plugboard/conformance/rules/mcp_client/client_probe.hpp"

namespace plugboard::conformance::mcp_client {

namespace spec = dialects::mcp;

// The ids of the rules that watch.
namespace findings {
inline constexpr std::string_view kBadMessage = "client/messages/valid";
inline constexpr std::string_view kShape = "client/messages/shape";
inline constexpr std::string_view kIdReused = "client/id/fresh";
inline constexpr std::string_view kUnasked = "client/responses/only-to-requests";
inline constexpr std::string_view kNotFirst = "client/initialize/comes-first";
inline constexpr std::string_view kTooEarly = "client/initialize/awaited";
inline constexpr std::string_view kNotInitialized = "client/initialize/confirmed";
inline constexpr std::string_view kMeta = "client/meta/complete";
inline constexpr std::string_view kNoInfo = "client/meta/client-info";
inline constexpr std::string_view kNoProbe = "client/probe/comes-first";
inline constexpr std::string_view kTokenReused = "client/progress/fresh-token";
inline constexpr std::string_view kBadCancel = "client/cancel/own-request";
inline constexpr std::string_view kLateCancel = "client/cancel/only-while-open";
}  // namespace findings

// What the client's command has shown that it does. Each reads well in "no ... came up".
namespace occasions {
inline constexpr std::string_view kModern = "modern request";
inline constexpr std::string_view kProbe = "server/discover";
inline constexpr std::string_view kHandshake = "initialize";
inline constexpr std::string_view kList = "tools/list";
inline constexpr std::string_view kCall = "tools/call";
inline constexpr std::string_view kListen = "subscriptions/listen";
inline constexpr std::string_view kToken = "progress token";
inline constexpr std::string_view kCancel = "cancel";
inline constexpr std::string_view kEndsWell = "exit with 0";
inline constexpr std::string_view kTellsFailure = "exit status that tells a failed call from a good one";
inline constexpr std::string_view kValidates = "check of a tool's output";
}  // namespace occasions

// Of its handshake. Empty if it has had none.
std::string revision_of(const McpClientProbe::Connection& connection);
// Holds a message of the client's to what has come before it.
void audit(McpClientProbe& client, const McpClientProbe::Connection& connection, const Message& message);

}  // namespace plugboard::conformance::mcp_client
