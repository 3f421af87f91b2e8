#include <boost/algorithm/string/replace.hpp>
#include <fmt/core.h>

#include "plugboard/conformance/rules/common/tool_calls.hpp"

namespace plugboard::conformance::common {
namespace {

// It stands for NaN until the bytes are written, as all else takes only JSON.
constexpr std::string_view kPlaceholder = "7310.0625";

}  // namespace

Verdict refuses_not_a_number(Probe& plugin, wire::JsonView tools,
                             const std::function<std::string(const SafeCall&)>& send) {
  std::vector<SafeCall> calls = good_calls_with(plugin, tools, {"number", "integer"}, kPlaceholder);
  if (calls.empty()) return skip("no tool that has succeeded takes a number");
  plugin.collect_strays();
  plugin.deliver_with(
      [&](const std::string& bytes) { plugin.write(boost::replace_all_copy(bytes, kPlaceholder, "NaN")); });
  for (SafeCall& call : calls) {
    const std::string id = send(call);
    plugin.happens_within([&] { return plugin.has_reply_or_stray(id); }, plugin.exit_patience());
    plugin.discard_provoked_findings();
    const Message* const reply = plugin.reply_so_far(id);
    // Its parser does not take the line, so no other tool will see one either.
    if (!reply) break;
    if (!plugin.conversation<Conversation>().has_succeeded(*reply)) continue;
    boost::replace_all(call.params, kPlaceholder, "NaN");
    return fail(fmt::format("{}, which is not JSON, succeeded", describe_call(call)), reply->evidence());
  }
  return pass();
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
