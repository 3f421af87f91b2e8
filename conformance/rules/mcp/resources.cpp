#include <fmt/core.h>

#include "plugboard/conformance/rules/mcp/features.hpp"
#include "plugboard/conformance/rules/mcp/suite.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::conformance::mcp {
namespace {

using wire::JsonView;
using wire::ObjectWriter;

constexpr std::string_view kReadAnswered = "resources/read/answered";

Verdict reads_resources(Probe& server) {
  constexpr double kLargestRead = 1024 * 1024;
  Verdict verdict = skip("it lists no resource");
  for (const JsonView resource : some_of(server, kResources)) {
    if (!resource["uri"].is_string() || resource["size"].number() > kLargestRead) continue;
    const std::string params = ObjectWriter().json("uri", resource["uri"].raw()).finish();
    verdict = finds_method("the read of " + describe(resource["uri"]),
                           opened(server).call_in_rounds(server, spec::kReadResource, params));
    if (verdict.status != Status::pass) break;
  }
  return verdict;
}

Verdict names_resources_by_uri(Probe& server) {
  constexpr std::string_view kSchemeCharacters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+-.";
  Verdict verdict = skip("it lists no resource");
  for (const JsonView resource : opened(server).list(server, kResources)) {
    if (!resource["uri"].is_string()) continue;
    const std::string uri = resource["uri"].string();
    const std::size_t end = uri.find_first_not_of(kSchemeCharacters);
    if (end == 0 || end == std::string::npos || uri[end] != ':')
      return fail(fmt::format("the uri {} has no scheme", describe(resource["uri"])),
                  excerpt(resource.raw(), resource["uri"].raw().data() - resource.raw().data()));
    verdict = pass();
  }
  return verdict;
}

Verdict refuses_missing_resource(Probe& server) {
  server.open();
  server.provoke();
  const Message& reply = server.call(spec::kReadResource, R"({"uri":"plugboard://no-such-resource"})");
  server.discard_provoked_findings();
  const bool has_legacy_code = !is_modern(server) && reply.is_error(spec::error_codes::kNoSuchResource);
  return expect_answer(has_legacy_code || reply.is_error(wire::error_codes::kInvalidParams),
                       "the read of a missing resource", reply);
}

Verdict takes_subscription(Probe& server) {
  if (!opened(server).audit.server_capabilities()["resources"]["subscribe"].is_true())
    return skip("it does not declare resources.subscribe");
  const std::vector<JsonView> resources = some_of(server, kResources);
  if (resources.empty()) return skip("it lists no resource");
  const std::string params = ObjectWriter().json("uri", resources.front()["uri"].raw()).finish();
  Verdict verdict = finds_method(spec::kSubscribe, server.call(spec::kSubscribe, params));
  if (verdict.status != Status::pass) return verdict;
  return finds_method(spec::kUnsubscribe, server.call(spec::kUnsubscribe, params));
}

}  // namespace

common::Rules resource_rules() {
  return {
      {.id = kReadAnswered,
       .level = Level::must,
       .requirement = "the read of a listed resource is answered, and finds its method",
       .usual_cause = "resources are listed, but nothing reads them",
       .fix = "serve resources/read (TypeScript: registerResource; Python: @mcp.resource())",
       .broken_by = "cannot-read",
       .after = kListsAnswered,
       .check = reads_resources,
       .occasion = occasions::kResources},
      {.id = "resources/uri/valid",
       .level = Level::should,
       .requirement = "a resource's uri starts with a scheme, or version 1 of the Python SDK refuses the whole list",
       .usual_cause = "it is a path or a bare name",
       .fix = "write file:///path, or make up a scheme, as in notes://today",
       .broken_by = "path-as-uri",
       .after = kListsAnswered,
       .check = names_resources_by_uri,
       .occasion = occasions::kResources},
      {.id = "resources/read/missing",
       .level = Level::must,
       .requirement = "the read of a missing resource gets the error -32602, or before 2026-07-28 also -32002",
       .usual_cause = "it gets empty contents, or the code of any other exception",
       .fix = "answer with that code (TypeScript: McpServer does; Python: raise McpError in a low-level server, as "
              "FastMCP 1 sends the code 0)",
       .broken_by = "empty-for-missing-resource",
       .after = kKeepsServing,
       .check = refuses_missing_resource,
       .follows_from = {kReadAnswered},
       .occasion = occasions::kResources,
       .must_since = spec::revisions::kModern},
      {.id = "resources/subscribe/answered",
       .level = Level::should,
       .requirement = "a server that declares resources.subscribe serves resources/subscribe and resources/unsubscribe",
       .usual_cause = "the capability was copied from an example",
       .fix = "add the two handlers, which neither official SDK has by itself, or take the flag out",
       .broken_by = "cannot-subscribe",
       .after = kKeepsServing,
       .check = takes_subscription,
       .occasion = occasions::kResources,
       .revisions = kLegacy},
  };
}

}  // namespace plugboard::conformance::mcp
