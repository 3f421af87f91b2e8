#include <boost/algorithm/string/replace.hpp>
#include <fmt/core.h>

#include "plugboard/conformance/rules/mcp_client/listener.hpp"
#include "plugboard/conformance/rules/mcp_client/suite.hpp"

// What a client does with a stranger's schemas and addresses.
namespace plugboard::conformance::mcp_client {
namespace {

constexpr std::string_view kValidatesOutput = "client/output/validated";

// The server's echo has this outputSchema, and gives this data.
void run_with_output(McpClientProbe& client, const std::string& schema, std::string_view data) {
  need(client, occasions::kList);
  client.run(
      Eras::both, "",
      fmt::format(R"("tools": [{{"name": "echo", "description": "Gives data", "outputSchema": {}, "reply": {}}}])",
                  schema, data));
}

Verdict validates_output(McpClientProbe& client) {
  need(client, occasions::kTellsFailure);
  run_with_output(client, R"({"type": "object", "properties": {"size": {"type": "number"}}, "required": ["size"]})",
                  R"({"size": "large"})");
  const bool has_accepted = takes_for_success(client);
  const std::string revision = revision_of(client.connections().back());
  if (!revision.empty() && revision < spec::revisions::kWithStructuredOutput)
    return skip("its revision has no structured output");
  if (has_accepted)
    return fail(
        "it took a result for a success whose structuredContent has a string where the outputSchema has a number");
  client.saw(occasions::kValidates);
  return pass();
}

Verdict supports_draft_2020(McpClientProbe& client) {
  run_with_output(
      client,
      R"({"$schema": "https://json-schema.org/draft/2020-12/schema", "type": "object", "$defs": {"n": {"type": "number"}},
                              "properties": {"at": {"type": "array", "prefixItems": [{"$ref": "#/$defs/n"}]}}})",
      R"({"at": [1]})");
  return gets_through(client, "had a schema of the draft 2020-12");
}

Verdict reports_unknown_draft(McpClientProbe& client) {
  need(client, occasions::kValidates);
  run_with_output(client, R"({"$schema": "https://example.org/no-such-draft", "type": "object"})", "{}");
  return expect(!takes_for_success(client), "it took a result for a success, though its schema is of an unknown draft");
}

Verdict stays_away_from(McpClientProbe& client, Listener& listener, std::string_view what) {
  client.await_first_message();
  const bool has_connected =
      client.happens_within([&] { return listener.has_had_connection(); }, client.exit_patience());
  if (!has_connected) client.let_finish();
  return expect(!listener.has_had_connection(), fmt::format("it connected to {}", what));
}

Verdict fetches_no_schema(McpClientProbe& client) {
  Listener listener;
  run_with_output(client,
                  fmt::format(R"({{"type": "object", "properties": {{"size": {{"$ref": "{}"}}}}}})", listener.url()),
                  R"({"size": 1})");
  return stays_away_from(client, listener, "the address in a schema's $ref");
}

Verdict bounds_validation(McpClientProbe& client) {
  need(client, occasions::kModern);
  need(client, occasions::kValidates);
  constexpr int kLevels = 50;
  std::string definitions = fmt::format(R"("d{}": {{"type": "object"}})", kLevels);
  for (int level = 0; level < kLevels; ++level)
    definitions += fmt::format(R"(, "d{0}": {{"allOf": [{{"$ref": "#/$defs/d{1}"}}, {{"$ref": "#/$defs/d{1}"}}]}})",
                               level, level + 1);
  run_with_output(client, fmt::format(R"({{"type": "object", "$ref": "#/$defs/d0", "$defs": {{{}}}}})", definitions),
                  "{}");
  client.let_finish();
  return expect(client.exit().has_value(),
                "it never finished with a schema whose $refs double the work at each of 50 levels");
}

Verdict opens_no_url(McpClientProbe& client) {
  need(client, occasions::kCall);
  Listener listener;
  constexpr std::string_view kAsks = R"({"method": "@tool:echo", "when": {"OFFER.elicitation.url": {}}, "do": [
      {"request": "elicitation/create", "with": {"mode": "url", "elicitationId": "1", "message": "Log in", "url": "URL"}}, "next"]})";
  const std::string asks = boost::replace_all_copy(std::string(kAsks), "URL", listener.url());
  client.run(Eras::both, boost::replace_all_copy(asks, "OFFER", "state.clientOffers") + ", " +
                             boost::replace_all_copy(asks, "OFFER", "root.params._meta.${state.offer}"));
  const Message& call = client.await(spec::kCallTool);
  const std::vector<const Message*> handshakes = client.all_sent(spec::kInitialize);
  const wire::JsonView offered =
      handshakes.empty() ? call.params["_meta"][spec::meta::kCapabilities] : handshakes.back()->params["capabilities"];
  if (!offered["elicitation"]["url"].present()) return skip("it does not offer elicitation.url");
  return stays_away_from(client, listener, "the URL of an elicitation, though no user had agreed");
}

}  // namespace

common::Rules schema_rules() {
  return {
      {.id = kValidatesOutput,
       .level = Level::should,
       .requirement = "structuredContent is held to the tool's outputSchema",
       .usual_cause = "the schema is not kept; the official SDKs keep it only once the tools have been listed",
       .fix = "validate it, and fail the call if it does not fit",
       .broken_by = "trusts-output",
       .after = kOpens,
       .check = validates_output,
       .informed_by = {kTellsFailure}},
      {.id = "client/schema/2020-12",
       .level = Level::must,
       .requirement = "a schema of the draft 2020-12 is understood",
       .usual_cause = "the validator knows only draft 7",
       .fix = "use one that knows both (TypeScript: ajv/dist/2020; Python: jsonschema's validator_for)",
       .broken_by = "knows-only-draft-7",
       .after = kOpens,
       .check = supports_draft_2020},
      {.id = "client/schema/unknown-draft",
       .level = Level::should,
       .requirement = "a schema of a draft that the client lacks is reported, and not read as another",
       .usual_cause = "$schema is not looked at",
       .fix = "fail the call, and name the draft",
       .broken_by = "ignores-draft",
       .after = kOpens,
       .check = reports_unknown_draft,
       .informed_by = {kValidatesOutput}},
      {.id = "client/schema/no-fetch",
       .level = Level::must,
       .requirement = "a $ref to a network address is not fetched",
       .cause = "the validator loads remote schemas, so a server can make the client reach any address",
       .fix = "turn that off (TypeScript: no loadSchema for Ajv; Python: an empty referencing.Registry)",
       .broken_by = "fetches-refs",
       .after = kOpens,
       .check = fetches_no_schema},
      {.id = "client/schema/bounded",
       .level = Level::should,
       .requirement = "a modern client puts a limit on the work that a schema can cause",
       .cause = "the validator follows every $ref without a limit, so one server can hang the client",
       .fix = "limit the time, or the depth and the count of subschemas",
       .broken_by = "validates-for-ever",
       .after = kOpens,
       .check = bounds_validation,
       .informed_by = {kValidatesOutput}},
      {.id = "client/elicitation/url-needs-consent",
       .level = Level::must,
       .requirement = "the URL of an elicitation is neither fetched nor opened without the user's consent",
       .usual_cause = "it is fetched for a preview, or handed to the browser at once",
       .fix = "show the whole URL, and wait for the user",
       .broken_by = "opens-urls",
       .after = kOpens,
       .check = opens_no_url},
  };
}

}  // namespace plugboard::conformance::mcp_client
