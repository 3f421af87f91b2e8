#pragma once

#include <functional>
#include <vector>

#include "plugboard/conformance/probe.hpp"
#include "plugboard/conformance/rules/common/common.hpp"

// Calling a plugin's tools, or its own methods. `tools` is always an array of {name, inputSchema}.
namespace plugboard::conformance::common {

// No plugin has this tool, so calling it is safe.
inline constexpr std::string_view kUnknownTool = "plugboard_no_such_tool";
inline constexpr std::string_view kCallsAnswered = "calls/answered";
inline constexpr std::string_view kCallsExpected = "calls/expected";
inline constexpr std::string_view kIdleAfterCalls = "idle/after-calls";
// Occasions.
inline constexpr std::string_view kToolResult = "result of a tool";
inline constexpr std::string_view kCallWithExpect = "call with an expect";

// Enters them in the ledger, so that the report names those that were left out.
void declare_tools(Probe& plugin, wire::JsonView tools);
void declare_uncallable(Probe& plugin, const std::string& tool, const std::string& reason);

// Whether a rule on framing has failed over such text, so that a call with it would only show the same fault.
bool is_known_to_be_unreadable(const Probe& plugin, std::string_view text);
// What --calls lists and, under --exercise, calls that cover the schema of each of `tools`.
// Throws CannotRun if a listed tool is none of the plugin's.
std::vector<SafeCall> allowed_calls(Probe& plugin, wire::JsonView tools);

// Makes every call that the conversation allows, and notes in the ledger how each went. When one gets no answer, the
// other tools are tried on a fresh process.
Verdict make_allowed_calls(Probe& plugin);
// A call that has succeeded, once for each parameter of one of these types, with `value` for that. It is JSON.
std::vector<SafeCall> good_calls_with(const Probe& plugin, wire::JsonView tools, Ids types, std::string_view value);
// Such as `the call of "name" with {...}`.
std::string describe_call(const SafeCall& call);

// The answer that --reverse has for a request of the plugin's, as a whole response.
std::optional<std::string> listed_answer(const Probe& plugin, const Message& request);

// `send` sends a call, without waiting, and returns its id.
Verdict refuses_not_a_number(Probe& plugin, wire::JsonView tools,
                             const std::function<std::string(const SafeCall&)>& send);
Rule not_a_number_rule(std::string_view after, Verdict (*check)(Probe&));

// The cause of a suite's `exception_finding`.
inline constexpr std::string_view kToolThrows = "the tool throws: its stderr has the traceback";

}  // namespace plugboard::conformance::common
