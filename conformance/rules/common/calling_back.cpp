#include "plugboard/conformance/rules/common/calling_back.hpp"

namespace plugboard::conformance::common {

Verdict CallingBack::no_reverse_call(Probe& /*plugin*/) {
  return skip("none of the allowed calls makes a reverse call");
}

std::vector<SafeCall> calls_that_call_back(Probe& plugin) {
  std::vector<SafeCall> calls;
  for (const auto& [name, tool] : plugin.ledger().tools()) {
    if (tool.calling_back && !tool.is_broken) calls.push_back(*tool.calling_back);
  }
  if (calls.empty()) throw Interrupted{plugin.conversation<CallingBack>().no_reverse_call(plugin)};
  plugin.open();
  // So that none of the calls has an id that the plugin may give to its own.
  plugin.skip_ids(1'000'000);
  return calls;
}

std::optional<WaitingCall> start_waiting(Probe& plugin, const SafeCall& call) {
  auto& conversation = plugin.conversation<CallingBack>();
  const std::string id = conversation.send_call(plugin, call);
  const std::size_t asked = plugin.requests_received().size();
  const auto has_asked = [&] { return plugin.requests_received().size() > asked; };
  conversation.leaves_next_open = true;
  plugin.wait_until([&] { return plugin.reply_so_far(id) || has_asked(); }, "answering",
                    conversation.patience_for(call.method));
  conversation.leaves_next_open = false;
  return has_asked() ? std::optional(WaitingCall{call, id, plugin.requests_received()[asked]}) : std::nullopt;
}

}  // namespace plugboard::conformance::common
