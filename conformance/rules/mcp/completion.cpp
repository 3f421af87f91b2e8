#include <algorithm>

#include "plugboard/conformance/rules/mcp/features.hpp"
#include "plugboard/conformance/rules/mcp/suite.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::conformance::mcp {
namespace {

using wire::JsonView;
using wire::ObjectWriter;

constexpr std::string_view kCompletionAnswered = "completion/answered";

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
    if (server.run_context().suite.revision >= spec::revisions::kWithBatches)
      server.observe({findings::kExtrasDeclared, R"(it completes arguments, but does not declare "completions")"},
                     reply);
    return pass();
  }
  return is_declared ? pass() : skip("it does not declare completions");
}

}  // namespace

common::Rules completion_rules() {
  return {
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
  };
}

}  // namespace plugboard::conformance::mcp
