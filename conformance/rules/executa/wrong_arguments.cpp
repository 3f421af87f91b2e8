#include <set>

#include "plugboard/conformance/rules/common/tool_calls.hpp"
#include "plugboard/conformance/rules/executa/conversation.hpp"
#include "plugboard/conformance/rules/executa/suite.hpp"
#include "plugboard/wire/json_writer.hpp"

// The host passes on a model's arguments unchecked.
namespace plugboard::conformance::executa {
namespace {

using wire::JsonView;

constexpr std::string_view kMissingAnswered = "invoke/missing-argument/answered";

// Makes a call of each tool that needs an argument, with what `spoil` makes of arguments that the tool has answered.
std::vector<const Message*> invoke_spoilt(Probe& plugin, std::string (*spoil)(JsonView arguments)) {
  std::set<std::string> demanding;
  for (const JsonView tool : described(plugin).tools().elements()) {
    if (!tool["inputSchema"]["required"].elements().empty()) demanding.insert(tool["name"].string());
  }
  std::vector<SafeCall> calls = one_call_of_each(plugin);
  std::erase_if(calls, [&](const SafeCall& call) { return !demanding.contains(call.method); });
  if (calls.empty()) throw Interrupted{skip("no tool that answers has a required parameter")};
  plugin.provoke();
  std::vector<const Message*> replies;
  for (SafeCall& call : calls) {
    call.params = spoil(JsonView(call.params));
    replies.push_back(&invoke(plugin, call));
  }
  plugin.forgive_provoked_findings();
  return replies;
}

std::string no_arguments(JsonView /*arguments*/) { return "{}"; }

std::string of_other_types(JsonView arguments) {
  wire::ObjectWriter spoilt;
  for (const auto& [name, value] : arguments.members())
    spoilt.json(name.string(), value.is_string() ? "7" : R"("seven")");
  return spoilt.finish();
}

Verdict answers_missing_argument(Probe& plugin) {
  invoke_spoilt(plugin, no_arguments);
  return pass();
}

Verdict refuses_missing_argument(Probe& plugin) {
  for (const Message* reply : invoke_spoilt(plugin, no_arguments)) {
    if (!reply->is_error(wire::error_codes::kInvalidParams))
      return expect_answer(false, "a call that lacks a required argument", *reply);
  }
  return pass();
}

Verdict answers_wrong_types(Probe& plugin) {
  invoke_spoilt(plugin, of_other_types);
  return pass();
}

Verdict keeps_not_a_number_out(Probe& plugin) {
  return common::refuses_not_a_number(plugin, described(plugin).tools(),
                                      [&](const SafeCall& call) { return send_invoke(plugin, call); });
}

}  // namespace

common::Rules wrong_argument_rules() {
  return {
      {.id = kMissingAnswered,
       .level = Level::must,
       .clause = "Invoke",
       .requirement = "a call that lacks a required argument is answered, since the host does not check",
       .usual_cause = "the arguments are unpacked into the handler outside the block that catches its errors",
       .fix = "check the arguments first, and answer with the error -32602",
       .broken_by = "hangs-on-missing-argument",
       .after = kInvokeAnswered,
       .check = answers_missing_argument,
       .needs = Needs::made_up_calls},
      {.id = "invoke/missing-argument/code",
       .level = Level::should,
       .clause = "Invoke",
       .requirement = "a call that lacks a required argument gets the error -32602",
       .usual_cause = "the tool runs with a blank value, or fails in its own way",
       .fix = "check the arguments first, and answer with the error -32602",
       .broken_by = "runs-without-argument",
       .after = kMissingAnswered,
       .check = refuses_missing_argument,
       .follows_from = {findings::kListedToolMissing}},
      {.id = "invoke/wrong-type/answered",
       .level = Level::should,
       .clause = "Invoke",
       .requirement =
           "a call whose arguments have other types than those declared is answered, as a model may send one",
       .usual_cause = "an argument is used before the block that catches the handler's errors",
       .fix = "check the arguments first, and answer with the error -32602",
       .broken_by = "hangs-on-wrong-type",
       .after = kMissingAnswered,
       .check = answers_wrong_types},
      common::not_a_number_rule(kInvokeAnswered, keeps_not_a_number_out),
  };
}

}  // namespace plugboard::conformance::executa
