#include "plugboard/conformance/rules/acp/conversation.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "plugboard/conformance/rules/acp/negotiation.hpp"
#include "plugboard/conformance/rules/acp/steps.hpp"
#include "plugboard/dialects/acp/protocol.hpp"
#include "plugboard/process/paths.hpp"
#include "plugboard/transcript/json_edit.hpp"
#include "plugboard/wire/json_writer.hpp"

namespace plugboard::conformance::acp {

namespace spec = dialects::acp;
using wire::JsonView;

void AcpConversation::open(Probe& plugin) {
  const std::string params =
      transcript::with_member(JsonView(spec::initialize_params()), "clientCapabilities", client_capabilities);
  require_version_1(plugin, plugin.call("initialize", params, kAgentPatience));
}

void AcpConversation::get_ready_for_work(Probe& plugin) { create_session(plugin, session_params(plugin)); }

void AcpConversation::send_random_message(Probe& plugin, MoveChoices& choices) {
  const dialects::AgentRequest request = moves_.choose(plugin, choices);
  if (request.method == "session/cancel") return plugin.notify(request.method, request.params);
  plugin.request(request.method, request.params);
}

void AcpConversation::on_answer(Probe& plugin, const Message& request, const Message& response) {
  heard.push_back(&response);
  audit_.on_answer(plugin, request, response);
  moves_.on_answer(request.whole, response.result);
  if (request.method.equals("initialize")) initialize_result_ = response.result;
}

void AcpConversation::on_request_or_notification(Probe& plugin, const Message& message) {
  heard.push_back(&message);
  audit_.on_request_or_notification(plugin, message);
  if (message.kind() != wire::MessageKind::request) {
    if (message.method.equals("session/update")) updates.push_back(&message);
    return;
  }
  if (message.method.string().starts_with("terminal/") && audit_.has_offered("terminal")) {
    return plugin.answer(wire::encode_result(message.id.raw(), serve_terminal(message)));
  }
  if (message.method.equals("fs/write_text_file") && audit_.has_offered("fs.writeTextFile"))
    return plugin.answer(wire::encode_result(message.id.raw(), "{}"));
  if (message.method.equals("session/request_permission")) return on_permission_request(plugin, message);
  plugin.answer(refusal_for_agent(message));
}

void AcpConversation::on_permission_request(Probe& plugin, const Message& request) {
  if (permissions == Permissions::left_open) {
    open_permissions.push_back(&request);
    return;
  }
  const bool may_edit = permissions != Permissions::rejected && is_edit_in_scratch(plugin, request.params["toolCall"]);
  if (!may_edit) return plugin.answer(refusal_for_agent(request));
  // An agent may take this for a yes, so it too is given only for an edit that would do no harm.
  if (permissions == Permissions::answered_with_unknown_option) {
    has_risked_edit = true;
    return answer_permission(plugin, request, R"({"outcome":"selected","optionId":"plugboard-no-such-option"})");
  }
  // Never "always", which an agent may remember.
  for (const JsonView option : request.params["options"].elements()) {
    if (!option["kind"].equals("allow_once")) continue;
    has_risked_edit = true;
    return answer_permission(plugin, request, spec::selected_outcome(option));
  }
  answer_permission(plugin, request, dialects::kCancelledOutcome);
}

std::string AcpConversation::serve_terminal(const Message& request) {
  if (request.method.equals("terminal/create")) {
    ++terminals_;
    const std::string id = fmt::format("terminal-{}", terminals_);
    open_terminals.insert(id);
    return wire::ObjectWriter().string("terminalId", id).finish();
  }
  if (request.method.equals("terminal/release")) open_terminals.erase(request.params["terminalId"].string());
  if (request.method.equals("terminal/output")) return R"({"output":"","truncated":false,"exitStatus":{"exitCode":0}})";
  return request.method.equals("terminal/wait_for_exit") ? R"({"exitCode":0})" : "{}";
}

bool AcpConversation::is_edit_in_scratch(Probe& plugin, JsonView tool_call) const {
  // The request may hold only the id of a call that updates have described.
  std::vector<JsonView> descriptions;
  for (const Message* update : updates) {
    if (same_value(update->params["update"]["toolCallId"], tool_call["toolCallId"]))
      descriptions.push_back(update->params["update"]);
  }
  descriptions.push_back(tool_call);
  std::string kind;
  std::vector<std::string> paths;
  for (const JsonView description : descriptions) {
    if (description["kind"].is_string()) kind = description["kind"].string();
    for (const JsonView list : description.pick("locations", "content")) {
      for (const JsonView entry : list.elements()) {
        if (entry["path"].present()) paths.push_back(entry["path"].string());
      }
    }
  }
  const auto is_in_scratch = [&](const std::string& path) {
    std::error_code unreadable;
    return process::weakly_real_path(path, unreadable).string().starts_with((plugin.scratch() / "").string());
  };
  return kind == "edit" && !paths.empty() && std::ranges::all_of(paths, is_in_scratch);
}

void answer_permission(Probe& plugin, const Message& request, std::string_view outcome) {
  plugin.answer(wire::encode_result(request.id.raw(), wire::ObjectWriter().json("outcome", outcome).finish()));
}

}  // namespace plugboard::conformance::acp
