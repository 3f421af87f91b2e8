#include <fmt/core.h>

#include "plugboard/conformance/rules/mcp/features.hpp"
#include "plugboard/conformance/rules/mcp/suite.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::conformance::mcp {
namespace {

using wire::JsonView;
using wire::ObjectWriter;

constexpr std::string_view kLevelAccepted = "logging/level-accepted";

// In the modern era the level is part of any request.
std::pair<std::string_view, std::string> request_with_level(const Probe& server, std::string_view level) {
  if (!is_modern(server)) return {spec::kSetLevel, ObjectWriter().string("level", level).finish()};
  const std::string meta = ObjectWriter().string(spec::meta::kLogLevel, level).finish();
  return {server.ledger().has(occasions::kTools) ? spec::kListTools : spec::kDiscover,
          spec::with_meta(JsonView(modern_params()), JsonView(meta))};
}

Verdict accepts_log_level(Probe& server) {
  server.open();
  const auto [method, params] = request_with_level(server, "debug");
  const Message& reply = server.call(method, params);
  return expect_answer(reply.result.present(), fmt::format("{} with the level debug", method), reply);
}

Verdict refuses_bad_log_level(Probe& server) {
  const auto [method, params] = request_with_level(server, "loud");
  return refuses_params(server, method, params, fmt::format("{} with the level loud", method));
}

}  // namespace

common::Rules logging_rules() {
  return {
      {.id = kLevelAccepted,
       .level = Level::should,
       .requirement = "a server that declares logging lets the client choose the level",
       .usual_cause = "the capability is declared, but logging/setLevel has no handler",
       .fix = "serve it (TypeScript: upgrade the SDK; Python: @server.set_logging_level())",
       .broken_by = "cannot-set-level",
       .after = kKeepsServing,
       .check = accepts_log_level,
       .occasion = occasions::kLogging},
      {.id = "logging/bad-level",
       .level = Level::should,
       .requirement = "an unknown log level gets the error -32602",
       .usual_cause = "it is not checked, or fails as an internal error, as in version 1 of the TypeScript SDK",
       .fix = "compare it with the eight levels, from debug to emergency",
       .broken_by = "accepts-any-level",
       .after = kLevelAccepted,
       .check = refuses_bad_log_level},
      {.id = findings::kUnaskedLog,
       .level = Level::must,
       .requirement = "a log message is sent only for a request that has a logLevel in its _meta",
       .usual_cause = "it is sent unasked, as in earlier revisions",
       .fix = "log on stderr, which this revision prefers (TypeScript: console.error; Python: the logging module)",
       .broken_by = "logs-unasked",
       .after = kKeepsServing,
       .revisions = kModern},
  };
}

}  // namespace plugboard::conformance::mcp
