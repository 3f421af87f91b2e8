#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "plugboard/rpc/protocol.hpp"
#include "plugboard/wire/json_members.hpp"

namespace plugboard::dialects::mcp {

// Revisions are dates, so they compare as text.
namespace revisions {
inline constexpr std::string_view kFirst = "2024-11-05";
inline constexpr std::string_view kWithBatches = "2025-03-26";
inline constexpr std::string_view kWithStructuredOutput = "2025-06-18";
inline constexpr std::string_view kLastLegacy = "2025-11-25";
inline constexpr std::string_view kModern = "2026-07-28";
inline constexpr std::array kNewestFirst{kModern, kLastLegacy, kWithStructuredOutput, kWithBatches, kFirst};
}  // namespace revisions

// Whether it is one of the revisions that open with a handshake.
bool is_legacy(std::string_view revision);
// The newest of those in a list of revisions.
std::optional<std::string_view> newest_legacy_in(wire::JsonView list);
bool has_modern(wire::JsonView list);
// What a server of them all answers to the offer of a handshake.
std::string_view revision_for_offer(std::string_view offer);
// The error object for a request whose "_meta" has another version than the modern one.
std::string unsupported_version(wire::JsonView requested);

inline constexpr std::string_view kDiscover = "server/discover";
inline constexpr std::string_view kInitialize = "initialize";
inline constexpr std::string_view kInitialized = "notifications/initialized";
inline constexpr std::string_view kPing = "ping";
inline constexpr std::string_view kListTools = "tools/list";
inline constexpr std::string_view kCallTool = "tools/call";
inline constexpr std::string_view kGetPrompt = "prompts/get";
inline constexpr std::string_view kReadResource = "resources/read";
inline constexpr std::string_view kSubscribe = "resources/subscribe";
inline constexpr std::string_view kUnsubscribe = "resources/unsubscribe";
inline constexpr std::string_view kComplete = "completion/complete";
inline constexpr std::string_view kSetLevel = "logging/setLevel";
inline constexpr std::string_view kListen = "subscriptions/listen";
inline constexpr std::string_view kAcknowledged = "notifications/subscriptions/acknowledged";
inline constexpr std::string_view kCancelled = "notifications/cancelled";
inline constexpr std::string_view kProgress = "notifications/progress";
inline constexpr std::string_view kToolsChanged = "notifications/tools/list_changed";
inline constexpr std::string_view kPromptsChanged = "notifications/prompts/list_changed";
inline constexpr std::string_view kResourcesChanged = "notifications/resources/list_changed";
inline constexpr std::string_view kResourceUpdated = "notifications/resources/updated";
inline constexpr std::string_view kLogMessage = "notifications/message";

// From the least severe.
inline constexpr std::array<std::string_view, 8> kLogLevels{"debug", "info",     "notice", "warning",
                                                            "error", "critical", "alert",  "emergency"};

// The keys of "_meta".
namespace meta {
inline constexpr std::string_view kVersion = "io.modelcontextprotocol/protocolVersion";
inline constexpr std::string_view kCapabilities = "io.modelcontextprotocol/clientCapabilities";
inline constexpr std::string_view kClientInfo = "io.modelcontextprotocol/clientInfo";
inline constexpr std::string_view kLogLevel = "io.modelcontextprotocol/logLevel";
inline constexpr std::string_view kServerInfo = "io.modelcontextprotocol/serverInfo";
inline constexpr std::string_view kSubscription = "io.modelcontextprotocol/subscriptionId";
inline constexpr std::string_view kProgressToken = "progressToken";
}  // namespace meta

namespace error_codes {
inline constexpr int kNoSuchResource = -32002;
inline constexpr int kHeaderMismatch = -32020;
inline constexpr int kMissingCapability = -32021;
inline constexpr int kUnsupportedVersion = -32022;
inline constexpr int kUrlElicitationNeeded = -32042;
}  // namespace error_codes

// What a server may ask its client, and the capability that the client declares for it.
struct Question {
  std::string_view method;
  std::string_view capability;
};
inline constexpr std::array<Question, 3> kQuestions{
    {{"roots/list", "roots"}, {"sampling/createMessage", "sampling"}, {"elicitation/create", "elicitation"}}};

// Whether a modern server may answer a request of this method with questions.
bool may_ask_for_input(std::string_view method);

// Plugboard's name and version, as JSON.
const std::string& own_info();

const rpc::Protocol& client_protocol();
const rpc::Protocol& server_protocol();

// `capabilities` is JSON, here and below.
std::string initialize_params(std::string_view revision, std::string_view capabilities);
// The "_meta" that each modern request needs.
std::string modern_meta(std::string_view capabilities, std::string_view revision = revisions::kModern);
// `params`, an object or absent, with those members of `meta` in its "_meta" that it does not have yet.
std::string with_meta(wire::JsonView params, wire::JsonView meta);
std::string members_with_meta(const wire::JsonMembers& params, wire::JsonView meta);
// `id` is JSON.
std::string cancel_params(std::string_view id, std::string_view reason);

namespace findings {
inline constexpr std::string_view kResultNotObject = "jsonrpc/response/result-object";
}  // namespace findings

}  // namespace plugboard::dialects::mcp
