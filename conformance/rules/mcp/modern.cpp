#include <fmt/core.h>

#include "plugboard/conformance/rules/mcp/conversation.hpp"
#include "plugboard/conformance/rules/mcp/suite.hpp"
#include "plugboard/wire/json_writer.hpp"

// The modern era's own rules.
namespace plugboard::conformance::mcp {
namespace {

constexpr std::string_view kRefusesVersion = "version/unsupported";

// A request that the server has, other than the probe.
std::string_view plain_method(const Probe& server) {
  if (server.ledger().has(occasions::kTools)) return spec::kListTools;
  if (server.ledger().has(occasions::kPrompts)) return kPrompts.method;
  return server.ledger().has(occasions::kResources) ? kResources.method : spec::kDiscover;
}

Verdict refuses_future_revision(Probe& server, std::string_view method) {
  const Message& reply = server.call(method, modern_params(kFutureRevision), kStartPatience);
  server.discard_provoked_findings();
  const bool is_refused =
      reply.is_error(spec::error_codes::kUnsupportedVersion) && spec::has_modern(reply.error["data"]["supported"]);
  return expect_answer(is_refused, fmt::format("{} of the revision {}", method, kFutureRevision), reply);
}

Verdict refuses_first_request_of_future(Probe& server) {
  server.provoke();
  Verdict probed = refuses_future_revision(server, spec::kDiscover);
  if (probed.status != Status::pass) return probed;
  return refuses_future_revision(server, plain_method(server));
}

Verdict refuses_later_request_of_future(Probe& server) {
  server.open();
  server.provoke();
  return refuses_future_revision(server, plain_method(server));
}

Verdict demands_meta(Probe& server) {
  server.open();
  server.provoke();
  const std::string_view method = plain_method(server);
  const auto with_only = [](std::string_view key, const std::string& json) {
    return wire::ObjectWriter().json("_meta", wire::ObjectWriter().json(key, json).finish()).finish();
  };
  const std::pair<std::string_view, std::string> incomplete[] = {
      {"clientCapabilities", with_only(spec::meta::kVersion, wire::json_string(spec::revisions::kModern))},
      {"protocolVersion", with_only(spec::meta::kCapabilities, "{}")}};
  for (const auto& [missing, params] : incomplete) {
    const Message& reply = server.call(method, params);
    server.discard_provoked_findings();
    // With no version, a server of both eras may take it for a legacy request.
    const bool may_be_legacy = missing == "protocolVersion" && !reply.result["resultType"].present();
    if (!reply.is_error(wire::error_codes::kInvalidParams) && !may_be_legacy)
      return expect_answer(false, fmt::format("{} with no {} in its _meta", method, missing), reply);
  }
  return pass();
}

Verdict names_its_revisions(Probe& server) {
  server.provoke();
  const Message& reply =
      server.call(spec::kInitialize, spec::initialize_params(spec::revisions::kLastLegacy, "{}"), kStartPatience);
  server.discard_provoked_findings();
  const bool names_them = reply.error.raw().find(spec::revisions::kModern) != std::string_view::npos;
  return expect_answer(reply.result.present() || names_them, "initialize", reply);
}

}  // namespace

common::Rules modern_rules() {
  common::Rules rules{
      {.id = kRefusesVersion,
       .level = Level::must,
       .requirement = "a first request of an unknown revision gets the error -32022, with the server's revisions in "
                      "data.supported",
       .usual_cause = "the protocolVersion in _meta is not looked at",
       .fix =
           R"(answer {"code": -32022, "message": "...", "data": {"supported": ["2026-07-28"], "requested": ...}} (TypeScript: serveStdio does))",
       .broken_by = "serves-any-revision",
       .after = kStartAnswered,
       .check = refuses_first_request_of_future},
      {.id = "version/unsupported-later",
       .level = Level::should,
       .requirement = "a later request of an unknown revision gets the error -32022 too; no client changes its "
                      "revision on the way",
       .usual_cause = "the revision is fixed at the first request, as version 2 of the TypeScript SDK does",
       .fix = "look at the protocolVersion of each request",
       .broken_by = "checks-revision-once",
       .after = kRefusesVersion,
       .check = refuses_later_request_of_future},
      {.id = "version/meta-required",
       .level = Level::must,
       .requirement = "a request whose _meta lacks the protocolVersion or the clientCapabilities gets the error -32602",
       .usual_cause = "they have defaults, or are remembered from an earlier request",
       .fix = "take both from each request, and refuse one that lacks either (TypeScript: serveStdio does)",
       .broken_by = "needs-no-capabilities",
       .after = kKeepsServing,
       .check = demands_meta},
      {.id = "version/named-to-legacy-client",
       .level = Level::should,
       .requirement = "a server that refuses initialize names its revisions in the error, which is all that an older "
                      "client can show",
       .usual_cause = "initialize is an unknown method like any other",
       .fix = "answer it with -32022 and data.supported, or serve both eras (TypeScript: serveStdio does)",
       .broken_by = "does-not-know-initialize",
       .after = kStartAnswered,
       .check = names_its_revisions},
      {.id = findings::kResultType,
       .level = Level::must,
       .requirement = R"(each result has a resultType, which is "complete" or "input_required")",
       .usual_cause = "the results are those of an earlier revision",
       .fix = R"(add "resultType": "complete" where results are written (version 2 of each official SDK does))",
       .broken_by = "no-result-type",
       .after = kStartAnswered},
      {.id = findings::kCacheFields,
       .level = Level::must,
       .requirement = "the results of server/discover, the lists and resources/read have ttlMs and cacheScope, one "
                      "scope for all pages",
       .usual_cause = "the results are those of an earlier revision",
       .fix =
           R"(add "ttlMs": 0 and "cacheScope": "private", which turn caching off (version 2 of each official SDK does))",
       .broken_by = "no-cache-fields",
       .after = kStartAnswered},
      {.id = findings::kServerInfo,
       .level = Level::should,
       .requirement = "each result names the server in its _meta",
       .usual_cause = "with the handshake, the one place for serverInfo has gone",
       .fix = R"(add "_meta": {"io.modelcontextprotocol/serverInfo": {"name": ..., "version": ...}})",
       .broken_by = "anonymous-results",
       .after = kStartAnswered},
      {.id = findings::kRetiredCode,
       .level = Level::must,
       .requirement = "no error has the code -32002, or one from -32099 to -32023",
       .usual_cause =
           "a code of an earlier revision is still in use, or one of the server's own lies in the reserved range",
       .fix = "use -32602 for a missing resource, and codes outside -32768 to -32000 for errors of your own",
       .broken_by = "reserved-error-code",
       .after = kKeepsServing}};
  for (Rule& rule : rules) rule.revisions = kModern;
  return common::under("Stateless requests", std::move(rules));
}

}  // namespace plugboard::conformance::mcp
