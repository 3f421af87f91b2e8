#include <fmt/core.h>

#include "plugboard/conformance/rules/mcp/conversation.hpp"
#include "plugboard/conformance/rules/mcp/suite.hpp"
#include "plugboard/wire/json_writer.hpp"

// Resources, prompts, completion and logging. None of their requests changes anything, so they need no permission.
namespace plugboard::conformance::mcp {
namespace {

using wire::JsonView;
using wire::ObjectWriter;

constexpr std::size_t kMostTried = 10;
constexpr std::string_view kReadAnswered = "resources/read/answered";
constexpr std::string_view kGetAnswered = "prompts/get/answered";
constexpr std::string_view kCompletionAnswered = "completion/answered";
constexpr std::string_view kLevelAccepted = "logging/level-accepted";

// The first few of a list.
std::vector<JsonView> some_of(Probe& server, const List& which) {
  McpConversation& client = opened(server);
  if (!client.declares(which.feature)) return {};
  const Message& page = server.call(which.method, "{}", kStartPatience);
  std::vector<JsonView> items = page.result[which.member].elements();
  items.resize(std::min(items.size(), kMostTried));
  return items;
}

// It may fail for want of something, or for arguments that make no sense to it, but not of the method.
Verdict finds_method(std::string_view what, const Message& reply) {
  return expect_answer(!reply.is_error(wire::error_codes::kMethodNotFound), what, reply);
}

Verdict refuses_params(Probe& server, std::string_view method, const std::string& params, std::string_view what) {
  server.open();
  server.provoke();
  const Message& reply = server.call(method, params);
  server.discard_provoked_findings();
  return expect_answer(reply.is_error(wire::error_codes::kInvalidParams), what, reply);
}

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
  return verdict.status == Status::pass ? finds_method(spec::kUnsubscribe, server.call(spec::kUnsubscribe, params))
                                        : verdict;
}

std::vector<std::string> required_arguments(JsonView prompt) {
  std::vector<std::string> names;
  for (const JsonView argument : prompt["arguments"].elements()) {
    if (argument["required"].is_true()) names.push_back(argument["name"].string());
  }
  return names;
}

Verdict gives_prompts(Probe& server) {
  Verdict verdict = skip("it lists no prompt");
  for (const JsonView prompt : some_of(server, kPrompts)) {
    ObjectWriter arguments;
    // It passes for a number too.
    for (const std::string& name : required_arguments(prompt)) arguments.string(name, "1");
    const std::string params =
        ObjectWriter().json("name", prompt["name"].raw()).json("arguments", arguments.finish()).finish();
    verdict = finds_method("prompts/get of " + describe(prompt["name"]),
                           opened(server).call_in_rounds(server, spec::kGetPrompt, params));
    if (verdict.status != Status::pass) break;
  }
  return verdict;
}

Verdict refuses_missing_argument(Probe& server) {
  for (const JsonView prompt : some_of(server, kPrompts)) {
    if (required_arguments(prompt).empty()) continue;
    return refuses_params(server, spec::kGetPrompt,
                          ObjectWriter().json("name", prompt["name"].raw()).json("arguments", "{}").finish(),
                          fmt::format("prompts/get of {} with no arguments", describe(prompt["name"])));
  }
  return skip("no prompt requires an argument");
}

// The params of a completion for each argument of a prompt, and for the first variable of each template.
std::vector<std::string> completions_to_try(Probe& server) {
  std::vector<std::string> all;
  const auto add = [&](ObjectWriter& reference, const std::string& name) {
    const std::string argument = ObjectWriter().string("name", name).string("value", "").finish();
    all.push_back(ObjectWriter().json("ref", reference.finish()).json("argument", argument).finish());
  };
  for (const JsonView prompt : some_of(server, kPrompts)) {
    for (const JsonView argument : prompt["arguments"].elements())
      add(ObjectWriter().string("type", "ref/prompt").json("name", prompt["name"].raw()), argument["name"].string());
  }
  for (const JsonView resource : some_of(server, kTemplates)) {
    const std::string uri = resource["uriTemplate"].string();
    const std::size_t start = uri.find_first_not_of("{+#./;?&", uri.find('{'));
    if (start == std::string::npos) continue;
    add(ObjectWriter().string("type", "ref/resource").string("uri", uri),
        uri.substr(start, uri.find_first_of(",*:}", start) - start));
  }
  all.resize(std::min(all.size(), 2 * kMostTried));
  return all;
}

Verdict completes_arguments(Probe& server) {
  const std::vector<std::string> requests = completions_to_try(server);
  if (requests.empty()) return skip("no prompt or template has an argument");
  const bool is_declared = opened(server).declares("completions");
  for (const std::string& params : requests) {
    const std::string id = server.request(spec::kComplete, params);
    // How it takes a method that it lacks is another rule's matter.
    if (!is_declared && !server.answers_within(id, server.exit_patience())) break;
    const Message& reply = server.reply_to(id);
    if (is_declared && reply.is_error(wire::error_codes::kMethodNotFound)) return finds_method(spec::kComplete, reply);
    if (is_declared || reply.result["completion"]["values"].elements().empty()) continue;
    if (server.bench().suite.revision >= spec::revisions::kWithBatches)
      server.observe({findings::kExtrasDeclared, R"(it completes arguments, but does not declare "completions")"},
                     reply);
    return pass();
  }
  return is_declared ? pass() : skip("it does not declare completions");
}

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

common::Rules feature_rules() {
  return common::under(
      "Other features",
      {{.id = kReadAnswered,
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
        .requirement =
            "a server that declares resources.subscribe serves resources/subscribe and resources/unsubscribe",
        .usual_cause = "the capability was copied from an example",
        .fix = "add the two handlers, which neither official SDK has by itself, or take the flag out",
        .broken_by = "cannot-subscribe",
        .after = kKeepsServing,
        .check = takes_subscription,
        .occasion = occasions::kResources,
        .revisions = kLegacy},
       {.id = kGetAnswered,
        .level = Level::must,
        .requirement = "prompts/get of a listed prompt is answered, and finds its method",
        .usual_cause = "prompts are listed, but nothing gives them",
        .fix = "serve prompts/get (TypeScript: registerPrompt; Python: @mcp.prompt())",
        .broken_by = "cannot-give-prompt",
        .after = kListsAnswered,
        .check = gives_prompts,
        .occasion = occasions::kPrompts},
       {.id = "prompts/get/unknown",
        .level = Level::should,
        .requirement = "an unknown prompt gets the error -32602",
        .usual_cause = "all exceptions share one code",
        .fix = "answer with that code (TypeScript: McpServer does; Python: raise McpError in a low-level server)",
        .broken_by = "unknown-prompt-as-internal-error",
        .after = kGetAnswered,
        .check =
            [](Probe& server) {
              return refuses_params(server, spec::kGetPrompt, R"({"name":"plugboard_no_such_prompt"})",
                                    "an unknown prompt");
            }},
       {.id = "prompts/get/missing-argument",
        .level = Level::should,
        .requirement = "a prompt that lacks a required argument gets the error -32602",
        .usual_cause = "the gap is left in the text, or the exception has another code",
        .fix = "check the arguments first (TypeScript: argsSchema in registerPrompt; Python: raise McpError in a "
               "low-level server)",
        .broken_by = "prompt-with-gap",
        .after = kGetAnswered,
        .check = refuses_missing_argument},
       {.id = kCompletionAnswered,
        .level = Level::should,
        .requirement = "a server that declares completions serves completion/complete",
        .usual_cause = "the capability is declared, but has no handler",
        .fix = "add one (TypeScript: completable(); Python: @mcp.completion()), or take the capability out",
        .broken_by = "cannot-complete",
        .after = kListsAnswered,
        .check = completes_arguments},
       {.id = findings::kLongCompletion,
        .level = Level::must,
        .requirement = "a completion has at most 100 values",
        .cause = "all matches are sent",
        .fix = R"(send the first 100, with "hasMore": true (TypeScript: completable() does; Python: slice the list))",
        .broken_by = "long-completion",
        .after = kCompletionAnswered},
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
        .revisions = kModern}});
}

}  // namespace plugboard::conformance::mcp
