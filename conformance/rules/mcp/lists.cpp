#include <algorithm>

#include <fmt/format.h>

#include "plugboard/conformance/rules/mcp/conversation.hpp"
#include "plugboard/conformance/rules/mcp/suite.hpp"

namespace plugboard::conformance::mcp {
namespace {

using Names = std::vector<std::string>;

constexpr std::string_view kSameLists = "lists/same-each-time";

Verdict lists_tools(Probe& server) {
  server.conversation<McpConversation>().audit.audits_tools = true;
  opened(server).tools(server);
  return pass();
}

Verdict answers_other_lists(Probe& server) {
  McpConversation& client = opened(server);
  if (!client.declares("prompts") && !client.declares("resources"))
    return skip("it declares neither prompts nor resources");
  try {
    for (const List* const which : {&kPrompts, &kResources, &kTemplates}) {
      if (client.declares(which->feature)) client.list(server, *which);
    }
  } catch (Interrupted& interrupted) {
    interrupted.verdict.has_workaround = interrupted.verdict.ending == Ending::none;
    throw;
  }
  return pass();
}

Verdict declares_what_it_offers(Probe& server) {
  McpConversation& client = opened(server);
  for (const List* const which : {&kTools, &kPrompts, &kResources}) {
    if (client.declares(which->feature)) continue;
    server.provoke();
    const std::string id = server.request(which->method, "{}");
    // How it takes a method that it lacks is another rule's matter.
    const bool is_answered = server.answers_within(id, server.exit_patience());
    server.discard_provoked_findings();
    if (!is_answered) continue;
    const Message& reply = *server.reply_so_far(id);
    const std::size_t count = reply.result[which->member].elements().size();
    if (count == 0) continue;
    return about(reply, fail(fmt::format(R"({} lists {}, but its capabilities lack "{}")", which->method, count,
                                         which->feature)));
  }
  return pass();
}

Verdict refuses_bad_cursor(Probe& server) {
  return refuses_params(server, spec::kListTools, R"({"cursor":"plugboard-no-such-cursor"})",
                        "tools/list with a cursor that it never gave");
}

// Resources are left out, as they may be files that come and go.
Names names_offered(Probe& server) {
  McpConversation& client = opened(server);
  Names names;
  for (const List* const which : {&kTools, &kPrompts}) {
    if (!client.declares(which->feature)) continue;
    for (const wire::JsonView item : client.list(server, *which)) names.push_back(item["name"].string());
  }
  return names;
}

// Lists twice in this process, and once in another.
Verdict compare_lists(Probe& server, const std::function<Verdict(Names, Names)>& compare) {
  const Names first = names_offered(server);
  if (first.empty()) return skip("it has no tools and no prompts");
  Verdict verdict = compare(first, names_offered(server));
  if (verdict.status != Status::pass) return verdict;
  return server.start_over([&](Probe& fresh) { return compare(first, names_offered(fresh)); });
}

Verdict lists_the_same(Probe& server) {
  return compare_lists(server, [](Names first, Names second) {
    std::ranges::sort(first);
    std::ranges::sort(second);
    Names odd;
    std::ranges::set_symmetric_difference(first, second, std::back_inserter(odd));
    return odd.empty() ? pass() : fail(fmt::format("of two lists, only one has {}", wire::quote(odd.front())));
  });
}

Verdict lists_in_one_order(Probe& server) {
  return compare_lists(server, [](const Names& first, const Names& second) {
    const auto [one, other] = std::ranges::mismatch(first, second);
    if (one == first.end() || other == second.end()) return pass();
    return fail(fmt::format("one list has {} where another has {}", wire::quote(*one), wire::quote(*other)));
  });
}

}  // namespace

common::Rules list_rules() {
  return common::under(
      "Lists",
      {{.id = kToolsListed,
        .level = Level::must,
        .requirement = "a server that declares tools answers tools/list, and its pages end",
        .usual_cause = "a schema cannot be made from a tool's types, or the cursor is not read",
        .fix = "answer with the tools, and leave nextCursor out of the last page (TypeScript: registerTool; Python: "
               "@mcp.tool())",
        .broken_by = "endless-pages",
        .after = kKeepsServing,
        .check = lists_tools,
        .occasion = occasions::kTools,
        .in_each_revision = true},
       {.id = kListsAnswered,
        .level = Level::must,
        .requirement =
            "a server that declares prompts or resources answers their lists, that of templates too, and the pages end",
        .usual_cause = "the capability is declared, but has no handler",
        .fix = "answer with an empty list, or do not declare it (TypeScript's McpServer and Python's FastMCP keep the "
               "two in step)",
        .broken_by = "no-templates",
        .after = kKeepsServing,
        .check = answers_other_lists,
        .must_since = spec::revisions::kModern},
       {.id = "capabilities/declared",
        .level = Level::must,
        .requirement = "the tools, prompts and resources that the server has are declared in its capabilities",
        .cause = "the handler is there, but not the capability, so clients never ask",
        .fix = R"(add it, as in "capabilities": {"tools": {}} (TypeScript: the second argument of new Server; Python: )"
               "create_initialization_options())",
        .broken_by = "undeclared-tools",
        .after = kKeepsServing,
        .check = declares_what_it_offers},
       {.id = findings::kExtrasDeclared,
        .level = Level::should,
        .requirement = "log messages, notifications of changes and completions are declared in the capabilities",
        .usual_cause = "it is sent through a helper that does not declare it, such as ctx.info() in Python",
        .fix =
            R"(declare it (TypeScript: capabilities: {logging: {}}; Python: a set_logging_level handler, and NotificationOptions), or )"
            "log on stderr",
        .broken_by = "undeclared-logging",
        .after = kKeepsServing},
       {.id = "lists/bad-cursor",
        .level = Level::should,
        .requirement = "a cursor that the server never gave gets the error -32602",
        .usual_cause = "there is only one page, and the cursor is not read, as in both official SDKs",
        .fix =
            "refuse any cursor that is not yours (TypeScript: throw an error with that code; Python: raise McpError)",
        .broken_by = "ignores-cursor",
        .after = kToolsListed,
        .check = refuses_bad_cursor},
       {.id = kSameLists,
        .level = Level::must,
        .requirement = "the tools and prompts are the same on each connection, and each time that they are listed",
        .usual_cause = "a name holds a process id or a time, or tools are added after the start",
        .fix = "register them all before you serve, under fixed names, since clients cache the list",
        .broken_by = "names-its-process",
        .after = kToolsListed,
        .check = lists_the_same,
        .follows_from = {kListsAnswered},
        .revisions = kModern},
       {.id = "lists/stable-order",
        .level = Level::should,
        .requirement = "the tools and prompts always come in the same order, on which a model's prompt cache depends",
        .usual_cause = "they come out of a hash table",
        .fix = "sort them by name",
        .broken_by = "shuffles-tools",
        .after = kSameLists,
        .check = lists_in_one_order,
        .revisions = kModern}});
}

}  // namespace plugboard::conformance::mcp
