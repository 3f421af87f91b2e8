#include "plugboard/conformance/rules/acp/negotiation.hpp"

#include <optional>

#include <fmt/core.h>

#include "plugboard/conformance/rules/acp/findings.hpp"
#include "plugboard/dialects/acp/protocol.hpp"

namespace plugboard::conformance::acp {
namespace {

// A second process is asked, since a connection has one initialize.
std::optional<std::int64_t> highest_version(Probe& plugin) {
  std::optional<std::int64_t> highest;
  plugin.start_over([&](Probe& second) {
    highest = offer_impossible_version(second).result["protocolVersion"].integer();
    return pass();
  });
  return highest;
}

[[noreturn]] void give_up_on_version(const std::string& seen) {
  throw CannotRun(fmt::format(
      "the agent does not speak ACP version 1, the only one that the checker does: {}. If it has a setting or an "
      "earlier release for version 1, check that",
      seen));
}

[[noreturn]] void explain_refusal(Probe& plugin, const Message& reply) {
  const std::string seen = "it answered initialize with " + reply.describe_answer();
  if (reply.is_error(kUnsupportedVersion)) give_up_on_version(seen);
  if (reply.is_error(dialects::acp::kAuthenticationNeeded))
    throw CannotRun(fmt::format("the agent needs a login: {}. Log in with its own tool, and check again", seen));
  // Version 2 requires a member that an offer of 1 does not have.
  if (reply.is_error(wire::error_codes::kInvalidParams)) {
    const std::int64_t highest = highest_version(plugin).value_or(0);
    if (highest > dialects::acp::kProtocolVersion && highest < kImpossibleVersion)
      give_up_on_version(fmt::format("{}, and a higher offer with version {}", seen, highest));
  }
  throw Interrupted{expect_answer(false, R"("initialize")", reply)};
}

}  // namespace

// An agent that also speaks version 2 reads any higher offer as that, so the offer has the members of both.
const Message& offer_impossible_version(Probe& plugin) {
  const std::string params = fmt::format(
      R"({{"protocolVersion":{},"clientCapabilities":{{}},"capabilities":{{}},"info":{{"name":"plugboard","version":"1"}}}})",
      kImpossibleVersion);
  return plugin.call("initialize", params, kAgentPatience);
}

void require_version_1(Probe& plugin, const Message& reply) {
  if (!reply.result.present()) explain_refusal(plugin, reply);
  const wire::JsonView version = reply.result["protocolVersion"];
  const std::int64_t answered = version.integer().value_or(dialects::acp::kProtocolVersion);
  if (answered == dialects::acp::kProtocolVersion) return;
  // An agent that does not speak the version on offer answers with its highest, whatever the offer was.
  const std::string seen = fmt::format("offered version 1, it answered with {}", answered);
  const std::int64_t highest = highest_version(plugin).value_or(answered);
  if (highest == answered) give_up_on_version(seen);
  const wire::Finding finding{findings::kVersion,
                              fmt::format("{}; offered {}, it answered with {}", seen, kImpossibleVersion, highest)};
  plugin.observe(finding, reply, version);
  throw Interrupted{fail(finding.message), finding};
}

}  // namespace plugboard::conformance::acp
