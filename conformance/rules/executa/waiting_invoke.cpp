#include "plugboard/conformance/rules/executa/waiting_invoke.hpp"

#include <fmt/core.h>

namespace plugboard::conformance::executa {

Verdict no_reverse_call(Probe& plugin) {
  const std::string_view capability = described(plugin).first_capability();
  if (capability.empty()) return skip("none of the allowed calls makes a reverse call");
  return gap(
      fmt::format(R"(it declares "{}", but no call made a reverse call; list one that does in --calls)", capability));
}

std::vector<SafeCall> calls_that_call_back(Probe& plugin) {
  std::vector<SafeCall> calls;
  for (const auto& [name, tool] : plugin.ledger().tools()) {
    if (tool.calling_back && !tool.is_broken) calls.push_back(*tool.calling_back);
  }
  if (calls.empty()) throw Interrupted{no_reverse_call(plugin)};
  return calls;
}

WaitingInvoke start_waiting_invoke(Probe& plugin) {
  const std::vector<SafeCall> calls = calls_that_call_back(plugin);
  ExecutaConversation& conversation = described(plugin);
  // So that the invoke's id is none that the plugin may give to its own call.
  plugin.skip_ids(1'000'000);
  for (const SafeCall& call : calls) {
    const std::size_t asked = plugin.requests_received().size();
    conversation.reverse_calls = ExecutaConversation::ReverseCalls::next_left_open;
    const std::string id = send_invoke(plugin, call);
    plugin.wait_until([&] { return plugin.reply_so_far(id) || plugin.requests_received().size() > asked; },
                      "answering invoke", conversation.patience_for(call.method));
    if (plugin.requests_received().size() > asked) return {id, call.method, plugin.requests_received()[asked]};
  }
  throw Interrupted{no_reverse_call(plugin)};
}

}  // namespace plugboard::conformance::executa
