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
constexpr std::string_view kMissingCode = "invoke/missing-argument/code";
constexpr std::string_view kWrongTypeAnswered = "invoke/wrong-type/answered";

struct CorruptedCall {
  SafeCall call;
  const Message* reply;
};
using Corrupter = std::vector<std::string> (*)(JsonView arguments);

// Calls each tool that needs an argument, with all that `corrupt` makes of arguments that the tool has answered.
std::vector<CorruptedCall> invoke_corrupted(Probe& plugin, Corrupter corrupt) {
  std::set<std::string> demanding;
  for (const JsonView tool : described(plugin).tools().elements()) {
    if (!tool["inputSchema"]["required"].elements().empty()) demanding.insert(tool["name"].string());
  }
  std::vector<SafeCall> calls = one_call_of_each(plugin);
  std::erase_if(calls, [&](const SafeCall& call) { return !demanding.contains(call.method); });
  if (calls.empty()) throw Interrupted{skip("no tool that answers has a required parameter")};
  plugin.provoke();
  std::vector<CorruptedCall> made;
  for (const SafeCall& sound : calls) {
    for (std::string& arguments : corrupt(JsonView(sound.params))) {
      SafeCall call = sound;
      call.params = std::move(arguments);
      made.push_back({call, &invoke(plugin, call)});
    }
  }
  plugin.discard_provoked_findings();
  return made;
}

std::vector<std::string> no_arguments(JsonView /*arguments*/) { return {"{}"}; }

// A string can pass for an array, so an array gets a number, and then an element of another type.
std::vector<std::string> values_unlike(JsonView value) {
  if (value.is_number() || value.is_boolean()) return {R"("seven")"};
  if (value.elements().empty()) return {"7"};
  return {"7", "[" + values_unlike(value.elements().front()).front() + "]"};
}

// One at a time, as the first that is refused would hide the rest.
std::vector<std::string> of_other_types(JsonView arguments) {
  std::vector<std::string> all;
  for (const auto& [corrupted, sound] : arguments.members()) {
    for (const std::string& wrong : values_unlike(sound)) {
      wire::ObjectWriter object;
      for (const auto& [name, value] : arguments.members())
        object.json(name.string(), same_value(name, corrupted) ? wrong : value.raw());
      all.push_back(object.finish());
    }
  }
  return all;
}

Verdict answers_missing_argument(Probe& plugin) {
  invoke_corrupted(plugin, no_arguments);
  return pass();
}

Verdict refuses_missing_argument(Probe& plugin) {
  Verdict verdict = pass();
  for (const auto& [call, reply] : invoke_corrupted(plugin, no_arguments)) {
    if (reply->is_error(wire::error_codes::kInvalidParams)) continue;
    verdict = expect_answer(false, common::describe_call(call) + ", which lacks a required argument,", *reply);
    // A tool that lacks a service leaves only a gap, and the next may show more.
    if (!verdict.is_gap) break;
  }
  return verdict;
}

Verdict answers_wrong_types(Probe& plugin) {
  invoke_corrupted(plugin, of_other_types);
  return pass();
}

Verdict finds_tool_despite_wrong_types(Probe& plugin) {
  for (const auto& [call, reply] : invoke_corrupted(plugin, of_other_types)) {
    if (reply->is_error(wire::error_codes::kMethodNotFound))
      return expect_answer(false, common::describe_call(call), *reply);
  }
  return pass();
}

Verdict keeps_not_a_number_out(Probe& plugin) {
  return common::refuses_not_a_number(plugin, described(plugin).tools(),
                                      [&](const SafeCall& call) { return described(plugin).send_call(plugin, call); });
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
      {.id = kMissingCode,
       .level = Level::should,
       .clause = "Invoke",
       .requirement = "a call that lacks a required argument gets the error -32602",
       .usual_cause = "the tool runs with a blank value, or fails in its own way",
       .fix = "check the arguments first, and answer with the error -32602",
       .broken_by = "runs-without-argument",
       .after = kMissingAnswered,
       .check = refuses_missing_argument,
       .follows_from = {findings::kListedToolMissing}},
      {.id = kWrongTypeAnswered,
       .level = Level::should,
       .clause = "Invoke",
       .requirement =
           "a call whose arguments have other types than those declared is answered, as a model may send one",
       .usual_cause = "an argument is used before the block that catches the handler's errors",
       .fix = "check the arguments first, and answer with the error -32602",
       .broken_by = "hangs-on-wrong-type",
       .after = kMissingAnswered,
       .check = answers_wrong_types},
      {.id = "invoke/wrong-type/code",
       .level = Level::should,
       .clause = "Invoke",
       .requirement =
           "a call with an argument of the wrong type does not get -32601, which says that there is no such tool",
       .usual_cause = "the dispatcher gives one code for whatever a handler throws",
       .fix = "answer -32602 for a bad argument, and -32603 for an exception",
       .broken_by = "wrong-type-as-unknown-tool",
       .after = kWrongTypeAnswered,
       .check = finds_tool_despite_wrong_types,
       .follows_from = {findings::kListedToolMissing}},
      common::not_a_number_rule(kInvokeAnswered, keeps_not_a_number_out),
  };
}

}  // namespace plugboard::conformance::executa
