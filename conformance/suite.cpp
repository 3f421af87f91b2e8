#include "plugboard/conformance/suite.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "plugboard/conformance/probe.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::conformance {

SafeCall Conversation::echo_request(Probe& plugin, std::string_view text) {
  plugin.open();
  if (!plugin.ledger().spare_method().empty())
    return {std::string(plugin.idle_method()), wire::ObjectWriter().string("text", text).finish()};
  // Most plugins name the method that they did not find.
  return {fmt::format("{}-{}", kUnknownMethod, text), "{}"};
}

std::size_t Conversation::largest_request(Probe& plugin) {
  const std::size_t limit = plugin.run_context().suite.traits.largest_request;
  return limit > 0 ? limit : plugin.protocol().max_message_bytes;
}

std::vector<SafeCall> Conversation::allowed_calls(Probe& plugin) {
  return plugin.options().calls.value_or(std::vector<SafeCall>());
}

const Message& Conversation::make_call(Probe& plugin, const SafeCall& call) {
  const Message& reply = plugin.call(call.method, call.params, kAgentPatience);
  if (reply.is_error(wire::error_codes::kMethodNotFound)) throw Interrupted{fail("it has no such method")};
  return reply;
}

bool Conversation::has_succeeded(const Message& reply) const { return reply.result.present(); }

Suite Suite::in_revision(std::string_view chosen) const {
  Suite copy = *this;
  copy.revision = chosen;
  copy.traits = revisions.traits_in(chosen);
  for (Rule& rule : copy.rules) {
    if (chosen < rule.must_since) rule.level = Level::should;
  }
  return copy;
}

std::string Suite::title() const { return revision.empty() ? std::string(name) : fmt::format("{} {}", name, revision); }

const Rule* Suite::find(std::string_view id) const {
  const auto found = std::ranges::find(rules, id, &Rule::id);
  return found == rules.end() ? nullptr : &*found;
}

}  // namespace plugboard::conformance
