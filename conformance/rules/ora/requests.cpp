#include <algorithm>

#include <fmt/core.h>

#include "plugboard/conformance/rules/common/tool_calls.hpp"
#include "plugboard/conformance/rules/ora/conversation.hpp"
#include "plugboard/conformance/rules/ora/suite.hpp"
#include "plugboard/dialects/ora/storage.hpp"

// The plugin's requests to its host.
namespace plugboard::conformance::ora {
namespace {

// A member that is missing, or of the wrong type, may come from made-up input. One with a foreign name cannot.
bool has_foreign_member(const Message& request) {
  const std::vector<std::string_view> known =
      spec::is_storage_method(request.method.string())
          ? std::vector<std::string_view>{"path", "bytes_base64"}
          : std::vector<std::string_view>{"command", "packageCommand", "args",       "cwd",
                                          "env",     "processId",      "bytesBase64"};
  return request.params.is_array() ||
         std::ranges::any_of(request.params.members(), [&](const wire::JsonMember& member) {
           return std::ranges::count(known, member.key.string()) == 0;
         });
}

std::shared_ptr<spec::ChildProcesses> make_child_processes(Probe& plugin) {
  const dialects::Manifest& manifest = plugin.target().manifest;
  // It tells of no unread bytes, so the children's output is never held back.
  const auto notify = [&plugin](std::string_view method, std::string_view params) -> std::size_t {
    plugin.answer(wire::encode_notification(method, params));
    return 0;
  };
  return std::make_shared<spec::ChildProcesses>(
      spec::ChildProcesses::Owner{.loop = plugin.loop(),
                                  .guardian = plugin.run_context().guardian,
                                  .package = manifest.folder,
                                  .command = [&manifest] { return command_for(manifest); },
                                  .notify = notify,
                                  .when_drained = nullptr});
}

void judge_request(Probe& plugin, const Message& request, wire::JsonView refusal, bool has_real_input) {
  const std::string method = describe(request.method);
  if (refusal["code"].integer() == wire::error_codes::kMethodNotFound) {
    plugin.observe(
        {findings::kUnknownRequest, fmt::format("it called {}, which Ora does not have for its kind", method)}, request,
        request.method);
  } else if (refusal["data"]["kind"].equals("invalid_params") && (has_real_input || has_foreign_member(request))) {
    plugin.observe(
        {findings::kRequestParams, fmt::format("in its call of {}, {}", method, refusal["message"].string())}, request,
        request.params);
  }
}

}  // namespace

std::string OraConversation::answer_to(Probe& plugin, const Message& request) {
  plugin.saw(kHostRequest);
  if (!refuses_requests) {
    if (auto listed = common::listed_answer(plugin, request)) return std::move(*listed);
  }
  const dialects::ReverseAnswer answer = serve(plugin, request);
  lacks_program_ |= wire::JsonView(answer.json)["data"]["kind"].equals("program_not_found");
  if (registration_ && !plugin.is_provoked()) {
    const bool has_real_input = is_agent(plugin) || !plugin.options().exercise;
    judge_request(plugin, request, wire::JsonView(answer.json), has_real_input);
  }
  return answer.to(request.id.raw());
}

dialects::ReverseAnswer OraConversation::serve(Probe& plugin, const Message& request) {
  const std::string method = request.method.string();
  if (refuses_requests)
    return spec::host_error(method == "ora/childprocess/spawn" ? "program_not_found" : "io", "refused by the checker");
  if (spec::is_storage_method(method)) return spec::serve_storage(plugin.scratch(), method, request.params);
  if (!children_ && registration_ && is_agent(plugin)) children_ = make_child_processes(plugin);
  if (children_) {
    if (auto answer = children_->serve(method, request.params)) return std::move(*answer);
  }
  return {.json = wire::method_not_found(method), .is_error = true};
}

common::Rules request_rules() {
  const common::Rules own{
      {.id = findings::kUnknownRequest,
       .level = Level::should,
       .requirement = "each request to the host is one that Ora serves to the plugin's kind",
       .usual_cause = "the name is misspelt, or a workbench asks for a child process",
       .fix = "use ora/storage/list, read, write or remove, and in an agent also ora/childprocess/*",
       .broken_by = "calls-unknown-method",
       .after = kRegisters,
       .occasion = kHostRequest},
      {.id = findings::kRequestParams,
       .level = Level::must,
       .requirement = "a request to the host has the params that its method requires",
       .usual_cause = "storage has bytes_base64, but a child process has bytesBase64",
       .fix = "correct the member named",
       .broken_by = "misnames-reverse-param",
       .after = kRegisters,
       .occasion = kHostRequest}};
  return common::under("Requests to the host", common::joined({own, common::overlap_rules(common::kCallsAnswered)}));
}

}  // namespace plugboard::conformance::ora
