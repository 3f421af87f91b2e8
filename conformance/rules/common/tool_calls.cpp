#include "plugboard/conformance/rules/common/tool_calls.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "plugboard/conformance/dice.hpp"

namespace plugboard::conformance::common {

std::vector<SafeCall> allowed_calls(const CheckOptions& options, wire::JsonView tools) {
  std::vector<SafeCall> calls = options.calls.value_or(std::vector<SafeCall>());
  const std::vector<wire::JsonView> all = tools.elements();
  for (SafeCall& call : calls) {
    if (call.params.empty()) call.params = "{}";
    if (std::ranges::any_of(all, [&](wire::JsonView tool) { return tool["name"].equals(call.method); })) continue;
    throw CannotRun(fmt::format("--calls lists {}, which is none of the plugin's tools", wire::quote(call.method)));
  }
  if (!options.exercise) return calls;
  for (const wire::JsonView tool : all) {
    for (const std::uint32_t size : {0U, 12U}) {
      calls.push_back({tool["name"].string(),
                       Dice(0, static_cast<std::uint32_t>(options.seed), size).value_for(tool["inputSchema"])});
    }
  }
  return calls;
}

}  // namespace plugboard::conformance::common
