#pragma once

#include "plugboard/conformance/rules/common/common.hpp"
#include "plugboard/conformance/suite.hpp"

namespace plugboard::conformance::mcp {

Suite suite();

inline constexpr std::string_view kStartAnswered = "start/answered";
inline constexpr std::string_view kKeepsServing = "start/keeps-serving";
inline constexpr std::string_view kPingAnswered = "ping/empty-result";
inline constexpr std::string_view kEarlyPing = "ping/during-handshake";
inline constexpr std::string_view kToolsListed = "tools/list/answered";
inline constexpr std::string_view kListsAnswered = "lists/answered";
inline constexpr std::string_view kCallAnswered = "tools/call/answered";
inline constexpr std::string_view kUnknownToolRefused = "tools/call/unknown-tool";
// A fact for the ledger: the server ends, or falls silent, at the call of an unknown tool.
inline constexpr std::string_view kStopsAtUnknownTool = "stops at an unknown tool";

common::Rules start_rules();
common::Rules handshake_rules();
common::Rules modern_rules();
common::Rules message_rules();
common::Rules list_rules();
common::Rules catalogue_rules();
common::Rules portability_rules();
common::Rules call_rules();
common::Rules long_call_rules();
common::Rules change_rules();
common::Rules question_rules();
common::Rules feature_rules();

// A RevisionTraits::find_spoken.
std::vector<std::string_view> find_spoken_revisions(const RunContext& run_context, bool finds_all);
// One call of each tool that has succeeded, and has not taken long.
std::vector<SafeCall> quick_good_calls(const Probe& server);
// The first allowed call of each tool that has not taken long, whether or not it has succeeded.
std::vector<SafeCall> quick_first_calls(Probe& server);

}  // namespace plugboard::conformance::mcp
