#include "plugboard/conformance/rules/mcp/question_audit.hpp"

#include <algorithm>

#include <fmt/core.h>

namespace plugboard::conformance::mcp {

using wire::JsonView;

std::string missing_capability(JsonView capabilities, const std::string& method, JsonView params) {
  const auto* const question = std::ranges::find(spec::kQuestions, method, &spec::Question::method);
  if (question == spec::kQuestions.end()) return "";
  const JsonView declared = capabilities[question->capability];
  if (!declared.is_object()) return std::string(question->capability);
  if (params["mode"].equals("url") && !declared["url"].present()) return "elicitation.url";
  if (params["tools"].has_value() && !declared["tools"].present()) return "sampling.tools";
  return "";
}

void audit_question(const Audited& carrier, JsonView capabilities, const std::string& method, JsonView params) {
  carrier.subject.saw(occasions::kQuestion);
  carrier.check_shape(method + " params", params);
  if (const std::string missing = missing_capability(capabilities, method, params); !missing.empty()) {
    carrier.observe(findings::kUndeclaredQuestion,
                    fmt::format("it asks for {}, though the client did not declare {}", method, missing), {});
  }
}

void audit_input_required(const Audited& response, const Message& request) {
  response.subject.saw(occasions::kInputRequired);
  const JsonView result = response.message.result;
  const auto wrong = [&](std::string problem, JsonView part) {
    response.observe(findings::kInputRequired, std::move(problem), part);
  };
  const std::string method = request.method.string();
  if (!spec::may_ask_for_input(method))
    return wrong(fmt::format("it answered {} with input_required", wire::quote(method)), result);
  const auto [questions, state] = result.pick("inputRequests", "requestState");
  if (!questions.present() && !state.present())
    return wrong(R"(its input_required has neither "inputRequests" nor "requestState")", result);
  if (questions.present() && !questions.is_object())
    return wrong(must_be("inputRequests", "an object", questions), questions);
  if (state.present() && !state.is_string()) return wrong(must_be("requestState", "a string", state), state);
  for (const auto& [key, question] : questions.members()) {
    const std::string asked = question["method"].string();
    if (std::ranges::count(spec::kQuestions, asked, &spec::Question::method) == 0)
      return wrong(fmt::format("its input request {} has the method {}", describe(key), describe(question["method"])),
                   question);
    audit_question(response, request.params["_meta"][spec::meta::kCapabilities], asked, question["params"]);
  }
}

}  // namespace plugboard::conformance::mcp
