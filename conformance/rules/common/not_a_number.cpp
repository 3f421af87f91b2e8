#include <boost/algorithm/string/replace.hpp>
#include <fmt/core.h>

#include "plugboard/conformance/rules/common/tool_calls.hpp"

namespace plugboard::conformance::common {
namespace {

// It stands for NaN until the bytes are written, as all else takes only JSON.
constexpr std::string_view kPlaceholder = "7310.0625";

// A call that has succeeded, with the placeholder for one of its numbers.
std::optional<SafeCall> call_with_placeholder(const Ledger& ledger, wire::JsonView tools) {
  const std::map<std::string, ToolRecord> records = ledger.tools();
  for (const wire::JsonView tool : tools.elements()) {
    const auto record = records.find(tool["name"].string());
    if (record == records.end() || !record->second.good_call) continue;
    for (const auto& [name, schema] : tool["inputSchema"]["properties"].members()) {
      if (schema["type"].equals("number") || schema["type"].equals("integer"))
        return with_argument(*record->second.good_call, name, kPlaceholder);
    }
  }
  return std::nullopt;
}

}  // namespace

Verdict refuses_not_a_number(Probe& plugin, wire::JsonView tools,
                             const std::function<std::string(const SafeCall&)>& send) {
  std::optional<SafeCall> call = call_with_placeholder(plugin.ledger(), tools);
  if (!call) return skip("no tool that has succeeded takes a number");
  plugin.collect_strays();
  plugin.deliver_with(
      [&](const std::string& bytes) { plugin.write(boost::replace_all_copy(bytes, kPlaceholder, "NaN")); });
  const std::string id = send(*call);
  plugin.happens_within([&] { return plugin.reply_so_far(id) || !plugin.strays().empty(); }, plugin.exit_patience());
  plugin.forgive_provoked_findings();
  const Message* const reply = plugin.reply_so_far(id);
  if (!reply || !plugin.conversation<Conversation>().has_succeeded(*reply)) return pass();
  boost::replace_all(call->params, kPlaceholder, "NaN");
  return fail(fmt::format("{}, which is not JSON, succeeded", describe_call(*call)), reply->evidence());
}

Rule not_a_number_rule(std::string_view after, Verdict (*check)(Probe&)) {
  return {.id = "host-error/not-a-number",
          .level = Level::should,
          .clause = "Lines",
          .requirement = "a bare NaN, which is not JSON and passes every range check, does not reach a tool",
          .cause = "the JSON parser takes NaN for a number, as Python's does by default",
          .fix = "make the parser refuse it (Python: json.loads(..., parse_constant=f), where f raises ValueError)",
          .broken_by = "accepts-nan",
          .after = after,
          .check = check,
          .needs = Needs::made_up_calls};
}

}  // namespace plugboard::conformance::common
