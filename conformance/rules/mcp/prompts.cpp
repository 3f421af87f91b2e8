#include <fmt/core.h>

#include "plugboard/conformance/rules/mcp/features.hpp"
#include "plugboard/conformance/rules/mcp/suite.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::conformance::mcp {
namespace {

using wire::JsonView;
using wire::ObjectWriter;

constexpr std::string_view kGetAnswered = "prompts/get/answered";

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

}  // namespace

common::Rules prompt_rules() {
  return {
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
  };
}

}  // namespace plugboard::conformance::mcp
